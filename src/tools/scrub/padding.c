#include "tools/scrub/padding.h"

#include "tools/derive/copy_trace.h"
#include "tools/derive/result_places.h"
#include "tools/scrub/copy_check.h"
#include "tools/scrub/padding_survey.h"

enum { MAX_NAMED = 4 };

struct scrub {
    struct clr_padding_survey survey;
    struct clr_copy_check check;
    struct clr_device_results
        *cleared;        /* of the trace with the chosen groups cleared; may be NULL */
    GHashTable *results; /* see clr_result_places; NULL while inputs are tried */
};

static int write_launch(const struct scrub *scrub, struct clr_copy_step *step,
                        struct clr_error *err)
{
    const struct clr_launch_record *launch = &step->record.launch;
    const struct clr_kernel *kernel =
        clr_resolver_find(step->resolver, launch->kernel, CLR_OBJECT_KERNEL);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; kernel && kernel->program && i < launch->args.count; i++) {
        struct clr_arg *arg = &launch->args.items[i];
        unsigned char *bytes;

        if (arg->form != CLR_ARG_BYTES)
            continue;
        arg->bytes = bytes = g_memdup2(arg->bytes, arg->number);
        g_ptr_array_add(values, bytes);
        clr_padding_clear_value(&scrub->survey, kernel, i, bytes, arg->number);
    }
    return clr_copy_record(step, err);
}

static int write_upload(const struct scrub *scrub, struct clr_copy_step *step,
                        struct clr_error *err)
{
    struct clr_payload *data = clr_record_payload(&step->record);
    g_autofree unsigned char *bytes = clr_reader_load(step->reader, data, err);

    if (!bytes)
        return -1;
    clr_padding_uploads_clear(scrub->survey.uploads, &step->record, step->number, bytes,
                              data->size);
    *data = (struct clr_payload){.size = data->size, .bytes = bytes};
    return clr_copy_record(step, err);
}

/* A result that this device reproduces becomes what it gives for the cleared inputs, which differs
 * only in padding that has come along. */
static int write_result(const struct scrub *scrub, struct clr_copy_step *step,
                        const struct clr_result_place *place, struct clr_error *err)
{
    struct clr_payload *data = clr_record_payload(&step->record);
    bool is_digest = step->record.kind == CLR_DIGEST;
    g_autofree unsigned char *bytes = clr_reader_load(step->reader, data, err);
    g_autofree unsigned char *before =
        clr_device_results_bytes(scrub->check.first, place->number, place->size);
    g_autofree unsigned char *after =
        clr_device_results_bytes(scrub->cleared, place->number, place->size);

    if (!bytes)
        return -1;
    if (before && after &&

        clr_is_recorded(before, place->size, bytes, is_digest)) {
        if (is_digest)
            clr_digest_output(after, place->size, bytes);
        else
            memcpy(bytes, after, place->size);
    }
    if (!is_digest)
        clr_comparator_clear_padding(&place->comparator, bytes, place->size);
    *data = (struct clr_payload){.size = data->size, .bytes = bytes};
    return clr_copy_record(step, err);
}

static int write_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    const struct scrub *scrub = context;
    const struct clr_result_place *place =
        scrub->results ? g_hash_table_lookup(scrub->results, GSIZE_TO_POINTER(step->number)) : NULL;

    if (step->record.kind == CLR_LAUNCH)
        return write_launch(scrub, step, err);
    if (clr_padding_uploads_have(scrub->survey.uploads, &step->record, step->number))
        return write_upload(scrub, step, err);
    return place ? write_result(scrub, step, place, err) : clr_copy_record(step, err);
}

static char *write_copy(struct scrub *scrub, struct clr_error *err)
{
    g_autofree char *path = clr_workspace_path(scrub->check.workspace);

    return clr_copy_trace(scrub->check.trace, path,
                          (struct clr_copy_options){.write = write_record, .context = scrub},
                          err) < 0
               ? NULL
               : g_steal_pointer(&path);
}

static struct clr_padding_group *group_at(const struct scrub *scrub, size_t index)
{
    return scrub->survey.groups->pdata[index];
}

/* Padding that is copied to an output would change its digest, which only a replay can renew. */
static void choose_by_text(const struct scrub *scrub, enum clr_scrub_level level)
{
    enum clr_padding_use most =
        level == CLR_SCRUB_ARGUMENTS || scrub->survey.has_digests ? CLR_USE_MEMBERS : CLR_USE_WHOLE;

    for (guint i = 0; i < scrub->survey.groups->len; i++)
        group_at(scrub, i)->is_chosen = group_at(scrub, i)->use <= most;
}

/* Returns whether a kernel may read one of these groups as another type. */
static bool set_chosen(const struct scrub *scrub, size_t first, size_t count, bool is_chosen)
{
    bool is_mixed = false;

    for (size_t i = first; i < first + count; i++) {
        group_at(scrub, i)->is_chosen = is_chosen;
        is_mixed |= group_at(scrub, i)->use == CLR_USE_MIXED;
    }
    return is_mixed;
}

/* Adds all of these groups to the chosen ones if that changes nothing, or else each half. */
static int choose_by_replay(struct scrub *scrub, size_t first, size_t count, struct clr_error *err)
{
    bool is_mixed = set_chosen(scrub, first, count, true);
    char *copy = write_copy(scrub, err);
    enum clr_copy_outcome outcome =
        copy ? clr_check_copy(&scrub->check, copy, err) : CLR_COPY_STOPPED;

    clr_workspace_discard(copy);
    if (outcome == CLR_COPY_STOPPED)
        return -1;
    if (outcome == CLR_COPY_UNKNOWN) {
        choose_by_text(scrub, CLR_SCRUB_UNCHECKED);
        return 0;
    }
    if (outcome == CLR_COPY_SAME || (outcome == CLR_COPY_SAME_IF_STABLE && !is_mixed)) {
        clr_device_results_free(scrub->cleared);
        scrub->cleared = g_steal_pointer(&scrub->check.copy);
        return 0;
    }
    set_chosen(scrub, first, count, false);
    if (count == 1)
        return 0;
    return choose_by_replay(scrub, first, count / 2, err) < 0
               ? -1
               : choose_by_replay(scrub, first + count / 2, count - count / 2, err);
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
static bool list_kept(const struct scrub *scrub, GPtrArray *kept)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    g_autofree char *unknown = some_of(scrub->survey.unknown);
    g_autofree char *names = NULL;

    for (guint i = 0; i < scrub->survey.groups->len; i++)
        if (!group_at(scrub, i)->is_chosen)
            g_ptr_array_add(needed, (void *)group_at(scrub, i)->name);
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
    return needed->len < scrub->survey.groups->len;
}

static int scrub_surveyed(struct scrub *scrub, enum clr_scrub_level level, char **copy,
                          GPtrArray *kept, struct clr_error *err)
{
    struct clr_workspace *workspace = scrub->check.workspace;
    guint count = scrub->survey.groups->len;

    if (level != CLR_SCRUB_CHECKED)
        choose_by_text(scrub, level);
    else if (count && choose_by_replay(scrub, 0, count, err) < 0)
        return -1;
    if (!list_kept(scrub, kept) && !scrub->survey.has_results)
        return 0;
    if (level != CLR_SCRUB_ARGUMENTS &&
        !(scrub->results = clr_result_places(scrub->check.trace, workspace->probes, err)))
        return -1;
    if (clr_workspace_check(workspace, err) < 0)
        return -1;
    *copy = write_copy(scrub, err);
    return *copy ? 0 : -1;
}

int clr_scrub_padding(struct clr_workspace *workspace, const char *trace,
                      enum clr_scrub_level level, char **copy, GPtrArray *kept,
                      struct clr_error *err)
{
    struct scrub scrub = {.survey = {.only_values = level == CLR_SCRUB_ARGUMENTS},
                          .check = {.workspace = workspace, .trace = trace}};
    struct clr_reader *reader = clr_reader_open(trace, err);
    int status = -1;

    *copy = NULL;
    if (reader && clr_padding_survey_read(&scrub.survey, reader, workspace->probes, err) == 0 &&
        clr_workspace_check(workspace, err) == 0)
        status = scrub_surveyed(&scrub, level, copy, kept, err);
    if (status == 0 && !workspace->probes && scrub.survey.needs_device)
        status =
            clr_fail(err, CLR_CANNOT_RUN,
                     "the padding in %s cannot be cleared without an OpenCL device to tell its "
                     "layout; install a driver, such as pocl-opencl-icd",
                     scrub.survey.needs_device);
    g_clear_pointer(&scrub.results, g_hash_table_unref);
    clr_device_results_free(scrub.cleared);
    clr_copy_check_clear(&scrub.check);
    clr_padding_survey_clear(&scrub.survey);
    clr_reader_close(reader);
    return status;
}
