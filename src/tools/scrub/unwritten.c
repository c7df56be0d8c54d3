#include "tools/scrub/unwritten.h"

#include "tools/derive/copy_trace.h"
#include "tools/derive/result_places.h"

enum { FIRST_ZEROED_FORMAT = 4 };

struct scrub {
    struct clr_device_results *clean, *dirty;
    GHashTable *results;
    bool is_zeroed; /* all results so far are those of a replay on zeros */
};

/* That a kernel has written none of its output is more likely a fault than the program's way. */
static void clear_unwritten(const struct clr_result_place *place, const unsigned char *clean,
                            const unsigned char *dirty, unsigned char *bytes)
{
    bool is_all_unwritten = true;

    for (size_t i = 0; i < place->size; i++)
        is_all_unwritten &= !clean[i] && dirty[i] == CLR_POISON;
    for (size_t i = 0; i < place->size && !(is_all_unwritten && place->has_writer); i++)
        if (!clean[i] && dirty[i] == CLR_POISON)
            bytes[i] = 0;
}

static int write_result(struct scrub *scrub, struct clr_copy_step *step,
                        const struct clr_result_place *place, struct clr_error *err)
{
    struct clr_payload *data = clr_record_payload(&step->record);
    bool is_digest = step->record.kind == CLR_DIGEST;
    g_autofree unsigned char *bytes = clr_reader_load(step->reader, data, err);
    g_autofree unsigned char *clean =
        clr_device_results_bytes(scrub->clean, place->number, place->size);
    g_autofree unsigned char *dirty =
        clr_device_results_bytes(scrub->dirty, place->number, place->size);

    if (!bytes)
        return -1;
    if (clean && dirty && !is_digest)
        clear_unwritten(place, clean, dirty, bytes);
    scrub->is_zeroed &= clean && clr_is_recorded(clean, place->size, bytes, is_digest);
    *data = (struct clr_payload){.size = data->size, .bytes = bytes};
    return clr_copy_record(step, err);
}

static int write_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct scrub *scrub = context;
    const struct clr_result_place *place =
        g_hash_table_lookup(scrub->results, GSIZE_TO_POINTER(step->number));

    if (step->record.kind == CLR_CONTEXT)
        step->record.context.zeroed = scrub->is_zeroed;
    return place ? write_result(scrub, step, place, err) : clr_copy_record(step, err);
}

static bool is_old_and_on_its_driver(const struct clr_workspace *workspace, const char *trace)
{
    struct clr_error unreadable;
    struct clr_reader *reader = clr_reader_open(trace, &unreadable);
    const struct clr_header *header = reader ? clr_reader_header(reader) : NULL;
    const struct clr_device_message *device = workspace->device ? &workspace->device->facts : NULL;
    bool is_so = header && device && header->format < FIRST_ZEROED_FORMAT &&
                 strcmp(header->platform, device->platform) == 0 &&
                 strcmp(header->device, device->name) == 0 &&
                 strcmp(header->driver, device->driver) == 0;

    clr_reader_close(reader);
    return is_so;
}

/* The header is written first, so a trace that proves not to be as if zeroed is written again. */
static char *write_copy(struct scrub *scrub, struct clr_workspace *workspace, const char *trace,
                        struct clr_error *err)
{
    g_autoptr(GHashTable) results = clr_result_places(trace, NULL, err);
    g_autofree char *path = clr_workspace_path(workspace);
    struct clr_copy_options options = {.write = write_record, .context = scrub};

    scrub->results = results;
    scrub->is_zeroed = true;
    if (!results || clr_copy_trace(trace, path, options, err) < 0 ||
        (!scrub->is_zeroed && clr_copy_trace(trace, path, options, err) < 0))
        return NULL;
    return g_steal_pointer(&path);
}

int clr_scrub_unwritten(struct clr_workspace *workspace, const char *trace, char **copy,
                        struct clr_error *err)
{
    struct clr_session *session = workspace->session;
    struct scrub scrub = {0};
    bool has_failed;

    *copy = NULL;
    if (!is_old_and_on_its_driver(workspace, trace))
        return 0;
    scrub.clean = clr_workspace_observe(workspace, session, trace, CLR_OBSERVE_READS, 0, err);
    if (scrub.clean)
        scrub.dirty = clr_workspace_observe(workspace, session, trace, CLR_OBSERVE_DIRTY, 0, err);
    if (scrub.dirty)
        *copy = write_copy(&scrub, workspace, trace, err);
    has_failed = scrub.dirty ? !*copy : clr_was_stopped(err);
    clr_device_results_free(scrub.clean);
    clr_device_results_free(scrub.dirty);
    return has_failed ? -1 : 0;
}
