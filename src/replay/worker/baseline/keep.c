/* Serves KEEP: it looks at the memory after each command, as the leader of a lockstep would. */
#include "baseline/evidence.h"
#include "baseline/tracks.h"
#include "baseline/writer.h"
#include "replay/engine/playback.h"
#include "replay/worker/baseline/budget.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/lockstep.h"

/* An entry takes about so many bytes of the file, without its samples. */
enum { ENTRY_SIZE = 11 };

struct track {
    struct clr_track track;
    unsigned char *latest; /* It is NULL before the first look. */
    uint64_t entry;        /* This one describes the latest bytes. */
    bool lacks_values;     /* That entry has none. */
    size_t unkept;         /* So many bytes have changed since values were kept. */
    GByteArray *marks;     /* They say which. */
    uint64_t listed;       /* It was among the inputs of this step. */
};

struct keeper {
    struct clr_server *server;
    struct clr_baseline_writer *writer;
    struct clr_digester digester;
    struct clr_object_table *origins;
    struct clr_tracks *tracks;
    struct clr_budget budget;
    GArray *changes;
    uint64_t step;
};

static void note_kept(struct track *track)
{
    track->lacks_values = false;
    track->unkept = 0;
    g_clear_pointer(&track->marks, g_byte_array_unref);
}

static void forget(void *track)
{
    note_kept(track);
    g_clear_pointer(&((struct track *)track)->latest, g_free);
}

static int keep_values(struct keeper *keeper, struct track *track, struct clr_error *err)
{
    unsigned char *kept;
    size_t size;

    if (!track->lacks_values)
        return 0;
    kept = clr_track_kept_bytes(keeper->tracks, &track->track, err);
    if (!kept)
        return -1;
    size = clr_baseline_write_change(keeper->writer, CLR_STORED_VALUES, track->entry, kept,
                                     track->latest, track->track.size);
    if (size)
        memcpy(kept, track->latest, track->track.size);
    keeper->budget.spent += size;
    note_kept(track);
    return 0;
}

/* The samples are of the words in `changes`. Returns the entry's number. */
static uint64_t write_entry(struct keeper *keeper, struct clr_stored_entry entry,
                            const struct clr_output *view, const unsigned char *bytes,
                            enum clr_keeping keeping)
{
    struct clr_comparator plain = clr_plain_comparator(keeper->server->probes, view);
    g_autoptr(GByteArray) samples = g_byte_array_new();

    entry.step = keeper->step;
    entry.size = view->size;
    entry.digest = clr_stored_digest(bytes, entry.size);
    entry.plain_digest = clr_plain_digest(&plain, bytes, entry.size, entry.digest);
    if (keeping != CLR_KEEP_VALUES)
        clr_take_samples(&entry, samples, &plain, bytes, keeper->changes,
                         keeping == CLR_KEEP_MANY_SAMPLES);
    keeper->budget.spent += ENTRY_SIZE + entry.samples.size;
    if (entry.plain_digest != entry.digest)
        keeper->budget.spent += sizeof entry.plain_digest;
    return clr_baseline_write_entry(keeper->writer, entry);
}

struct look {
    struct keeper *keeper;
    struct track *track;
    size_t changed;
};

static void take_changes(void *pointer, const void *bytes, size_t size)
{
    struct look *look = pointer;

    look->changed = clr_take_changes(look->track->latest, bytes, size, look->keeper->changes);
}

/* Writes an entry if the memory is new or has changed, and adds the changed bytes to *changed. */
static int look_at(struct keeper *keeper, const struct clr_op *op,
                   const struct clr_written_memory *written, enum clr_keeping keeping,
                   size_t *changed, struct clr_error *err)
{
    struct track *track = clr_track_of(keeper->tracks, written->memory);
    struct look look = {.keeper = keeper, .track = track};
    bool is_new = !track->latest;
    struct clr_output view;

    if (is_new && !(track->latest = clr_track_first_bytes(keeper->tracks, &track->track, err)))
        return -1;
    if (clr_executor_view(keeper->digester.executor, written->memory, take_changes, &look, err) < 0)
        return -1;
    /* Another run of a kernel that varies may change it, and then needs an entry for its variant.
     */
    if (!is_new && !look.changed && !clr_budget_varies(&keeper->budget, op))
        return 0;
    view = clr_view_of_written(keeper->origins, op, written->memory, written->index);
    track->entry = write_entry(keeper, (struct clr_stored_entry){.memory = track->track.id}, &view,
                               track->latest, keeping);
    track->lacks_values = true;
    if (!track->marks)
        track->marks = g_byte_array_new();
    track->unkept += clr_mark_changes(track->marks, keeper->changes);
    *changed += look.changed;
    return 0;
}

static void add_input(struct keeper *keeper, struct clr_memory *memory, GPtrArray *inputs)
{
    const struct clr_track *own = clr_track_of(keeper->tracks, memory);
    struct track *track;

    for (size_t cursor = 0; (track = clr_next_overlapping(keeper->tracks, own, &cursor));) {
        if (track->listed != keeper->step && track->lacks_values)
            g_ptr_array_add(inputs, track);
        track->listed = keeper->step;
    }
}

/* A command can be judged exactly only if the candidate can start it from the same bytes. So one
 * that is kept also gives values to the entries that have last changed its inputs. */
static int keep_inputs(struct keeper *keeper, const struct clr_op *op, const GArray *list,
                       enum clr_keeping *keeping, struct clr_error *err)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    struct clr_memory *memory;
    size_t unkept = 0;

    CLR_EACH_MEMORY (op, memory)
        add_input(keeper, memory, inputs);
    for (guint i = 0; i < list->len; i++)
        add_input(keeper, g_array_index(list, struct clr_written_memory, i).memory, inputs);
    for (guint i = 0; i < inputs->len; i++)
        unkept += ((const struct track *)inputs->pdata[i])->unkept;
    *keeping = clr_budget_choose(&keeper->budget, op, keeper->step, unkept);
    for (guint i = 0; *keeping == CLR_KEEP_VALUES && i < inputs->len; i++)
        if (keep_values(keeper, inputs->pdata[i], err) < 0)
            return -1;
    return 0;
}

/* The trace has the values of an upload of all of a memory. */
static int keep_command(struct keeper *keeper, const struct clr_op *op, const GArray *list,
                        bool is_whole_upload, struct clr_error *err)
{
    enum clr_keeping keeping = CLR_KEEP_VALUES;
    size_t changed = 0;

    if (!is_whole_upload && keep_inputs(keeper, op, list, &keeping, err) < 0)
        return -1;
    for (guint i = 0; i < list->len; i++) {
        const struct clr_written_memory *written =
            &g_array_index(list, struct clr_written_memory, i);
        struct track *track = clr_track_of(keeper->tracks, written->memory);

        if (look_at(keeper, op, written, keeping, &changed, err) < 0)
            return -1;
        if (is_whole_upload)
            note_kept(track);
        if ((keeping == CLR_KEEP_VALUES || !track->unkept) && keep_values(keeper, track, err) < 0)
            return -1;
    }
    if (!is_whole_upload)
        clr_budget_note_change(&keeper->budget, op, changed);
    if (clr_launch_of(op) && keeping == CLR_KEEP_VALUES)
        keeper->server->report->kept_launches++;
    return 0;
}

/* An output that is the recorded one needs no values, as the trace has them. */
static int keep_output(struct keeper *keeper, const struct clr_op *op, struct clr_error *err)
{
    const struct clr_output *output = op->transfer.output;
    const struct clr_payload *data = op->transfer.is_digest ? NULL : &op->transfer.data;
    g_autoptr(GBytes) result = clr_executor_result(keeper->digester.executor, output);
    const unsigned char *bytes = g_bytes_get_data(result, NULL);
    g_autofree unsigned char *recorded =
        clr_first_bytes(keeper->server->reader, data, output->size, err);
    enum clr_keeping keeping = CLR_KEEP_VALUES;
    g_autofree unsigned char *copy = NULL;
    size_t changed;
    uint64_t entry;

    if (!recorded)
        return -1;
    copy = g_memdup2(recorded, output->size);
    changed = clr_take_changes(copy, bytes, output->size, keeper->changes);
    if (changed)
        keeping = clr_budget_choose(&keeper->budget, op, keeper->step, changed);
    entry = write_entry(keeper, (struct clr_stored_entry){.output = output->number}, output, bytes,
                        keeping);
    if (changed && keeping == CLR_KEEP_VALUES)
        keeper->budget.spent += clr_baseline_write_change(keeper->writer, CLR_STORED_VALUES, entry,
                                                          recorded, bytes, output->size);
    return 0;
}

static int after_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct keeper *keeper = context;
    g_autoptr(GArray) list = NULL;
    struct clr_written written;
    bool is_whole_upload;

    clr_digester_follow(&keeper->digester, op);
    clr_origins_follow(keeper->origins, op);
    keeper->step += clr_is_step(op);
    is_whole_upload = clr_tracks_follow(keeper->tracks, op, keeper->step);
    if (!clr_is_step(op))
        return 0;
    if (clr_result_of(op))
        return keep_output(keeper, op, err);
    clr_written_init(&written);
    clr_written_add(&written, op);
    list = clr_digester_list(&keeper->digester, &written);
    clr_written_clear(&written);
    return keep_command(keeper, op, list, is_whole_upload, err);
}

int clr_serve_keep(struct clr_server *server, const struct clr_keep_message *request,
                   struct clr_error *err)
{
    struct keeper keeper = {.server = server,
                            .writer = clr_baseline_writer_new(request->output, err)};
    struct clr_playback playback = {.ops = server->ops, .after = after_op, .context = &keeper};
    int status;

    if (!keeper.writer)
        return -1;
    playback.executor = clr_executor_new(server->device, server->reader, 0);
    clr_digester_init(&keeper.digester, playback.executor);
    clr_budget_init(&keeper.budget, request);
    keeper.origins = clr_origins_new();
    keeper.tracks = clr_tracks_new(server->reader, sizeof(struct track), forget);
    keeper.changes = clr_changes_new();
    clr_channel_silence_kernels();
    clr_executor_be_careful(playback.executor, true);
    status = clr_play(&playback, err);
    if (status == 0)
        status = clr_baseline_commit(keeper.writer, err);
    server->report->changed_bytes = keeper.budget.changed;
    g_array_unref(keeper.changes);
    clr_tracks_free(keeper.tracks);
    clr_object_table_free(keeper.origins);
    clr_budget_clear(&keeper.budget);
    clr_digester_clear(&keeper.digester);
    clr_executor_free(playback.executor);
    clr_baseline_writer_free(keeper.writer);
    return status;
}
