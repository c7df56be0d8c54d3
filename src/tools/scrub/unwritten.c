#include "report/verdict.h"
#include "tools/derive/result_places.h"
#include "tools/scrub/steps.h"

enum { FIRST_ZEROED_FORMAT = 4 };

struct unwritten {
    struct clr_device_results *clean, *dirty;
    GHashTable *places;
    bool is_zeroed; /* All results so far are those of a replay on zeros. */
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

static int edit_result(struct unwritten *unwritten, struct clr_copy_step *step,
                       const struct clr_result_place *place, struct clr_error *err)
{
    bool is_digest = step->record.kind == CLR_DIGEST;
    unsigned char *bytes = clr_copy_edit_payload(step, err);
    g_autofree void *clean = clr_device_results_bytes(unwritten->clean, place->number, place->size);
    g_autofree void *dirty = clr_device_results_bytes(unwritten->dirty, place->number, place->size);

    if (!bytes)
        return -1;
    if (clean && dirty && !is_digest)
        clear_unwritten(place, clean, dirty, bytes);
    unwritten->is_zeroed &= clean && clr_is_recorded(clean, place->size, bytes, is_digest);
    return 0;
}

static int edit_record(void *context, struct clr_copy_step *step, struct clr_error *err)
{
    struct unwritten *unwritten = context;
    const struct clr_result_place *place =
        g_hash_table_lookup(unwritten->places, GSIZE_TO_POINTER(step->number));

    if (step->record.kind == CLR_CONTEXT)
        step->record.context.zeroed = unwritten->is_zeroed;
    return place ? edit_result(unwritten, step, place, err) : 0;
}

static bool is_old_and_on_its_driver(const struct clr_scrub *scrub)
{
    struct clr_error unreadable;
    struct clr_reader *reader = clr_reader_open(scrub->trace, &unreadable);
    const struct clr_header *header = reader ? clr_reader_header(reader) : NULL;
    const struct clr_found_device *device = scrub->workspace->device;
    bool is_so =
        header && device && header->format < FIRST_ZEROED_FORMAT &&
        clr_describe_device(header->device, header->platform, header->driver) ==
            clr_describe_device(device->facts.name, device->facts.platform, device->facts.driver);

    clr_reader_close(reader);
    return is_so;
}

/* The header is written first, so a trace that proves not to be as if zeroed is written again. */
static int write_copy(struct clr_scrub *scrub, struct unwritten *unwritten, struct clr_error *err)
{
    g_autoptr(GHashTable) places = clr_result_places(scrub->trace, NULL, err);
    struct clr_copy_options options = {.edit = edit_record, .context = unwritten};

    unwritten->places = places;
    if (!places || clr_scrub_copy(scrub, options, err) < 0)
        return -1;
    return unwritten->is_zeroed ? 0 : clr_scrub_copy(scrub, options, err);
}

int clr_scrub_unwritten(struct clr_scrub *scrub, struct clr_error *err)
{
    struct unwritten unwritten = {.is_zeroed = true};
    int status = 0;

    if (scrub->level != CLR_SCRUB_CHECKED || !is_old_and_on_its_driver(scrub))
        return 0;
    unwritten.clean = clr_workspace_replay(scrub->workspace, scrub->trace, CLR_OBSERVE_READS, err);
    if (unwritten.clean)
        unwritten.dirty =
            clr_workspace_replay(scrub->workspace, scrub->trace, CLR_OBSERVE_DIRTY, err);
    if (unwritten.dirty)
        status = write_copy(scrub, &unwritten, err);
    else if (clr_was_stopped(err))
        status = -1;
    clr_device_results_free(unwritten.clean);
    clr_device_results_free(unwritten.dirty);
    return status;
}
