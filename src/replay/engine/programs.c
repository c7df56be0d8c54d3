#include "replay/engine/programs.h"

#include "graph/source/source.h"
#include "replay/engine/build_faults.h"

enum { MAX_EARLY_BUILDS = 256 };

/* What the device knows of one program. */
struct entry {
    struct clr_build *build;
    char *failure_log;
    unsigned serial; /* Unless it is 0, this number makes the text of the next build unique. */
    bool text_is_read, build_is_tried; /* These tell how far the search for variables has got. */
};

static void clear_entry(void *entry)
{
    g_clear_pointer(&((struct entry *)entry)->build, clr_build_release);
    g_clear_pointer(&((struct entry *)entry)->failure_log, g_free);
}

static struct entry *entry_of(struct clr_device *device, const struct clr_program *program)
{
    if (!device->programs)
        device->programs =
            clr_object_table_new(CLR_OBJECT_PROGRAM, sizeof(struct entry), clear_entry);
    return clr_entry_of(device->programs, program);
}

const struct clr_build *clr_program_find_build(const struct clr_device *device,
                                               const struct clr_program *program)
{
    const struct entry *entry = clr_find_entry(device->programs, program);

    return entry ? entry->build : NULL;
}

const char *clr_program_failure_log(const struct clr_device *device,
                                    const struct clr_program *program)
{
    const struct entry *entry = clr_find_entry(device->programs, program);

    return entry ? entry->failure_log : NULL;
}

static bool is_shared(struct clr_device *device, const struct clr_program *program)
{
    return device->kept_builds && !program->state && !program->constants &&
           !entry_of(device, program)->serial;
}

static struct clr_build *new_build(struct clr_device *device, const struct clr_program *program,
                                   struct clr_error *err)
{
    unsigned serial = entry_of(device, program)->serial;
    struct clr_build *build;

    if (clr_check_form(device, program, err) < 0)
        return NULL;
    build = clr_build_new(device, program);
    for (guint i = 0; i < clr_input_count(program); i++) {
        const struct clr_build *input = clr_program_build(device, program->inputs->pdata[i], err);

        if (!input) {
            clr_build_release(build);
            return NULL;
        }
        build->inputs[i] = input->handle;
    }
    if (serial && program->form == CLR_FORM_SOURCE) {
        g_free(build->program->guards);
        build->program->guards = g_strdup_printf("\n\n__constant int clr_build_%u = 0;", serial);
    }
    return build;
}

/* The early build may be of another trace, or of the same record with other patches. */
static struct clr_build *take_early_build(struct clr_device *device,
                                          const struct clr_program *program)
{
    void *record = GSIZE_TO_POINTER(program->record);
    struct clr_build *build =
        device->early_builds ? g_hash_table_lookup(device->early_builds, record) : NULL;

    if (!build || build->has_run || entry_of(device, program)->serial ||
        !clr_same_code(build->program, program))
        return NULL;
    g_hash_table_steal(device->early_builds, record);
    return build;
}

/* Returns a build to release, or NULL if none can be started. */
static struct clr_build *find_build(struct clr_device *device, const struct clr_program *program,
                                    struct clr_error *err)
{
    bool shared = is_shared(device, program);
    struct clr_build *build = shared ? clr_find_kept_build(device, program) : NULL;

    if (!build)
        build = take_early_build(device, program);
    if (!build)
        build = new_build(device, program, err);
    if (build && shared)
        clr_keep_build(build);
    return build;
}

struct clr_build *clr_program_build(struct clr_device *device, struct clr_program *program,
                                    struct clr_error *err)
{
    struct entry *entry = entry_of(device, program);
    struct clr_build *build;

    if (entry->build && entry->build->has_run && clr_has_variables(entry->build))
        clr_program_reset_state(device, program);
    if (entry->build)
        return entry->build;
    clear_entry(entry);
    build = find_build(device, program, err);
    if (!build)
        return NULL;
    clr_build_finish(build);
    if (build->status != CL_SUCCESS) {
        device->progress->build_failed = true;
        entry->failure_log = clr_explain_build(device, program, build->handle, build->status, err);
        clr_because(err, CLR_CAUSE_BUILD_FAILED);
        clr_build_release(build);
        return NULL;
    }
    entry->build = build;
    if (device->kept_builds && !program->state && program->step != CLR_STEP_COMPILE &&
        clr_has_variables(build)) {
        clr_program_give_state(program);
        clr_forget_build(build);
    }
    return build;
}

int clr_program_build_early(struct clr_device *device, struct clr_program *program,
                            struct clr_error *err)
{
    struct clr_build *build;

    if (!device->early_builds)
        device->early_builds = g_hash_table_new_full(NULL, NULL, NULL, clr_build_release);
    if (clr_program_find_build(device, program) ||
        g_hash_table_size(device->early_builds) == MAX_EARLY_BUILDS)
        return 0;
    build = clr_program_build(device, program, err);
    if (build && program->record)
        g_hash_table_insert(device->early_builds, GSIZE_TO_POINTER(program->record),
                            g_rc_box_acquire(build));
    return build ? 0 : -1;
}

/* A link is quick, and needs its inputs done. A failure shows when the program is used. */
void clr_program_build_ahead(struct clr_device *device, struct clr_program *program)
{
    struct clr_error ignored;
    struct clr_build *build;

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < clr_input_count(program); i++)
        clr_program_build_ahead(device, program->inputs->pdata[i]);
    if (program->form == CLR_FORM_LINKED || !is_shared(device, program))
        return;
    build = find_build(device, program, &ignored);
    if (build) {
        clr_build_start(build);
        clr_build_release(build);
    }
}

/* A failure shows when the program is used. */
static void look_for_variables(struct clr_device *device, struct clr_program *program)
{
    bool build_failed = device->progress->build_failed;
    struct clr_error ignored;
    struct clr_build *build = clr_program_build(device, program, &ignored);

    entry_of(device, program)->build_is_tried = true;
    if (build && clr_has_variables(build))
        clr_program_give_state(program);
    device->progress->build_failed = build_failed;
    clr_progress_tick(device->progress, true);
}

void clr_program_settle_state(struct clr_device *device, struct clr_program *program, bool insist)
{
    struct entry *entry = entry_of(device, program);

    if (program->state || entry->build_is_tried || (entry->text_is_read && !insist))
        return;
    entry->text_is_read = true;
    if (insist || clr_program_variables(program) != CLR_NO_VARIABLES)
        look_for_variables(device, program);
}

bool clr_builds_reveal_state(struct clr_device *device, const GPtrArray *ops)
{
    for (guint i = 0; i < ops->len; i++) {
        const struct clr_launch *launch = clr_launch_of(ops->pdata[i]);
        struct clr_program *program = launch ? launch->kernel->program : NULL;

        if (!program || program->state || entry_of(device, program)->build_is_tried)
            continue;
        look_for_variables(device, program);
        if (program->state)
            return true;
    }
    return false;
}

/* PoCL 3.1 keeps the code of an equal program loaded, variables and all. So on such a driver each
 * build gets a text of its own. */
static void make_unique(struct clr_device *device, const struct clr_program *program)
{
    static unsigned serial;
    struct entry *entry = entry_of(device, program);

    for (guint i = 0; program->form == CLR_FORM_LINKED && i < clr_input_count(program); i++)
        make_unique(device, program->inputs->pdata[i]);
    clear_entry(entry);
    entry->serial = ++serial;
}

void clr_program_reset_state(struct clr_device *device, const struct clr_program *program)
{
    if (clr_program_find_build(device, program) && !clr_supports_variables(device))
        make_unique(device, program);
    clear_entry(entry_of(device, program));
}
