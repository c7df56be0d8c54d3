#include "tools/derive/result_places.h"
#include "tools/scrub/copy_check.h"
#include "tools/scrub/padding_survey.h"
#include "tools/scrub/steps.h"

enum { MAX_NAMED = 4 };

struct padding {
    struct clr_scrub *scrub;
    struct clr_padding_survey survey;
    struct clr_copy_check check;
    struct clr_device_results *cleared; /* They are for the chosen groups so far, or NULL. */
    GHashTable *places;                 /* It is NULL while inputs are tried. */
};

static void edit_launch(const struct padding *padding, struct clr_copy_step *step)
{
    const struct clr_launch_record *launch = &step->record.launch;
    const struct clr_kernel *kernel =
        clr_resolver_find(step->resolver, launch->kernel, CLR_OBJECT_KERNEL);

    for (size_t i = 0; kernel && kernel->program && i < launch->args.count; i++) {
        struct clr_arg *arg = &launch->args.items[i];
        unsigned char *bytes;

        if (arg->form != CLR_ARG_BYTES)
            continue;
        arg->bytes = bytes = clr_copy_keep(step, g_memdup2(arg->bytes, arg->number));
        clr_padding_clear_value(&padding->survey, kernel, i, bytes, arg->number);
    }
}

static void clear_value(void *survey, const struct clr_kernel *kernel, size_t index,
                        unsigned char *bytes, size_t size)
{
    clr_padding_clear_value(survey, kernel, index, bytes, size);
}

/* A call has its own copy of an argument's value, and of a fill's pattern. */
static void edit_call(struct clr_padding_survey *survey, struct clr_copy_step *step)
{
    const struct clr_record *record = &step->record;
    int index = clr_arguments_index(&record->call);
    struct clr_call_value *value;
    unsigned char *bytes;

    if (index >= 0) {
        value = &clr_copy_edit_values(step)[index];
        clr_copy_keep(
            step, clr_visit_arguments(&survey->objects, &record->call, value, clear_value, survey));
    } else if (clr_padding_uploads_have(survey->uploads, record, step->number)) {
        value = &clr_copy_edit_values(step)[clr_pattern_index(&record->call)];
        value->bytes = bytes = clr_copy_keep(step, g_memdup2(value->bytes, value->number));
        clr_padding_uploads_clear(survey->uploads, record, step->number, bytes, value->number);
    }
}

/* A result that this device reproduces becomes what it gives for the cleared inputs, which differs
 * only in padding that has come along. */
static void edit_result(const struct padding *padding, const struct clr_result_place *place,
                        unsigned char *bytes, bool is_digest)
{
    g_autofree void *before =
        clr_device_results_bytes(padding->check.first, place->number, place->size);
    g_autofree void *after = clr_device_results_bytes(padding->cleared, place->number, place->size);

    if (before && after && clr_is_recorded(before, place->size, bytes, is_digest)) {
        if (is_digest)
            clr_digest_output(after, place->size, bytes);
        else
            memcpy(bytes, after, place->size);
    }
    if (!is_digest)
        clr_comparator_clear_padding(&place->comparator, bytes, place->size);
}

static int edit_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct padding *padding = context;
    struct clr_record *record = &step->record;
    const struct clr_result_place *place =
        padding->places ? g_hash_table_lookup(padding->places, GSIZE_TO_POINTER(step->number))
                        : NULL;
    bool is_upload = clr_padding_uploads_have(padding->survey.uploads, record, step->number);
    unsigned char *bytes;

    if (record->kind == CLR_LAUNCH)
        edit_launch(padding, step);
    if (record->kind == CLR_CALL)
        edit_call(&padding->survey, step);
    if (!clr_record_payload(record) || (!is_upload && !place))
        return 0;
    bytes = clr_copy_edit_payload(step, err);
    if (!bytes)
        return -1;
    if (is_upload)
        clr_padding_uploads_clear(padding->survey.uploads, record, step->number, bytes,
                                  clr_record_payload(record)->size);
    else
        edit_result(padding, place, bytes, record->kind == CLR_DIGEST);
    return 0;
}

static int write_copy(struct padding *padding, struct clr_error *err)
{
    return clr_scrub_copy(padding->scrub,
                          (struct clr_copy_options){.edit = edit_record, .context = padding}, err);
}

static struct clr_padding_group *group_at(const struct padding *padding, size_t index)
{
    return padding->survey.groups->pdata[index];
}

/* Padding that is copied to an output would change its digest, which only a replay can renew. */
static void choose_by_text(const struct padding *padding, enum clr_scrub_level level)
{
    enum clr_padding_use most = level == CLR_SCRUB_ARGUMENTS || padding->survey.has_digests
                                    ? CLR_USE_MEMBERS
                                    : CLR_USE_WHOLE;

    for (guint i = 0; i < padding->survey.groups->len; i++)
        group_at(padding, i)->is_chosen = group_at(padding, i)->use <= most;
}

/* Returns whether a kernel may read one of these groups as another type. */
static bool set_chosen(const struct padding *padding, size_t first, size_t count, bool is_chosen)
{
    bool is_mixed = false;

    for (size_t i = first; i < first + count; i++) {
        group_at(padding, i)->is_chosen = is_chosen;
        is_mixed |= group_at(padding, i)->use == CLR_USE_MIXED;
    }
    return is_mixed;
}

/* Adds all of these groups to the chosen ones if that changes nothing, or else each half. */
static int choose_by_replay(struct padding *padding, size_t first, size_t count,
                            struct clr_error *err)
{
    bool is_mixed = set_chosen(padding, first, count, true);
    enum clr_copy_outcome outcome;

    if (write_copy(padding, err) < 0)
        return -1;
    outcome = clr_check_copy(&padding->check, padding->scrub->copy, err);
    g_clear_pointer(&padding->scrub->copy, clr_workspace_discard);
    if (outcome == CLR_COPY_STOPPED)
        return -1;
    if (outcome == CLR_COPY_UNKNOWN) {
        choose_by_text(padding, CLR_SCRUB_UNCHECKED);
        return 0;
    }
    if (outcome == CLR_COPY_SAME || (outcome == CLR_COPY_SAME_IF_STABLE && !is_mixed)) {
        clr_device_results_free(padding->cleared);
        padding->cleared = g_steal_pointer(&padding->check.copy);
        return 0;
    }
    set_chosen(padding, first, count, false);
    if (count == 1)
        return 0;
    if (choose_by_replay(padding, first, count / 2, err) < 0)
        return -1;
    return choose_by_replay(padding, first + count / 2, count - count / 2, err);
}

static char *some_of(const GPtrArray *names)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < MIN(names->len, MAX_NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    if (names->len > MAX_NAMED)
        g_string_append_printf(text, " and %u more", names->len - MAX_NAMED);
    return g_string_free(text, false);
}

/* Returns whether any group is chosen. */
static bool list_kept(const struct padding *padding, GPtrArray *kept)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_autofree char *unknown = some_of(padding->survey.unknown);
    g_autofree char *names = NULL;

    for (guint i = 0; i < padding->survey.groups->len; i++)
        if (!group_at(padding, i)->is_chosen)
            g_ptr_array_add(needed, (void *)group_at(padding, i)->name);
    names = some_of(needed);
    if (*names)
        g_ptr_array_add(kept, g_strdup_printf("the padding in %s stays, as a kernel may read it as "
                                              "another type",
                                              names));
    if (*unknown)
        g_ptr_array_add(kept,
                        g_strdup_printf("any padding in %s stays, as no source that builds tells "
                                        "the layout",
                                        unknown));
    return needed->len < padding->survey.groups->len;
}

static int clear_surveyed(struct padding *padding, struct clr_error *err)
{
    const struct clr_scrub *scrub = padding->scrub;
    guint count = padding->survey.groups->len;

    if (!scrub->workspace->probes && padding->survey.needs_device)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "the padding in %s cannot be cleared without an OpenCL device to tell its "
                        "layout; install a driver, such as pocl-opencl-icd",
                        padding->survey.needs_device);
    if (scrub->level != CLR_SCRUB_CHECKED)
        choose_by_text(padding, scrub->level);
    else if (count && choose_by_replay(padding, 0, count, err) < 0)
        return -1;
    if (!list_kept(padding, scrub->kept) && !padding->survey.has_results)
        return 0;
    if (scrub->level != CLR_SCRUB_ARGUMENTS &&
        !(padding->places = clr_result_places(scrub->trace, scrub->workspace->probes, err)))
        return -1;
    return clr_workspace_check(scrub->workspace, err) < 0 ? -1 : write_copy(padding, err);
}

int clr_scrub_padding(struct clr_scrub *scrub, struct clr_error *err)
{
    struct padding padding = {.scrub = scrub,
                              .survey = {.only_values = scrub->level == CLR_SCRUB_ARGUMENTS},
                              .check = {.workspace = scrub->workspace, .trace = scrub->trace}};
    struct clr_reader *reader = clr_reader_open(scrub->trace, err);
    int status = -1;

    if (reader &&
        clr_padding_survey_read(&padding.survey, reader, scrub->workspace->probes, err) == 0 &&
        clr_workspace_check(scrub->workspace, err) == 0)
        status = clear_surveyed(&padding, err);
    g_clear_pointer(&padding.places, g_hash_table_unref);
    clr_device_results_free(padding.cleared);
    clr_copy_check_clear(&padding.check);
    clr_padding_survey_clear(&padding.survey);
    clr_reader_close(reader);
    return status;
}
