#include "replay/worker/compare/stored.h"

#include "baseline/evidence.h"
#include "baseline/tracks.h"
#include "baseline/writer.h"
#include "replay/engine/programs.h"
#include "replay/worker/compare/stored_evidence.h"

/* Memory of this size is not worth a look while it is known to be wrong and cannot be put right. */
enum { LARGE = 64 << 10 };

struct track {
    struct clr_track track;
    struct clr_stray stray;
    /* The latest ruling was on bytes with this digest, against this entry. */
    const struct clr_entry *judged;
    uint64_t judged_digest;
};

struct clr_stored {
    struct clr_reader *reader;
    struct clr_digester *digester;
    struct clr_blame *blame;
    struct clr_baseline_file *file;
    struct clr_baseline_index index;
    struct clr_tracks *tracks;
    struct clr_stored_judge judge;
    GHashTable *stray_reads; /* By an output's number, it has the state of what that has read. */
    struct clr_stray hidden; /* This is the state of the pipes and of the programs' variables. */
    struct clr_baseline_writer *variants;
};

void clr_stored_close(struct clr_stored *stored)
{
    if (!stored)
        return;
    clr_baseline_writer_free(stored->variants);
    g_hash_table_unref(stored->stray_reads);
    clr_stored_judge_clear(&stored->judge);
    clr_tracks_free(stored->tracks);
    clr_baseline_index_clear(&stored->index);
    clr_baseline_close(stored->file);
    g_free(stored);
}

struct clr_stored *clr_stored_open(struct clr_reader *reader, struct clr_digester *digester,
                                   struct clr_blame *blame, struct clr_error *err)
{
    struct clr_stored *stored = g_new(struct clr_stored, 1);
    const struct clr_compare_message *job = blame->job;

    *stored = (struct clr_stored){.reader = reader,
                                  .digester = digester,
                                  .blame = blame,
                                  .file = clr_baseline_open(job->stored, err),
                                  .tracks = clr_tracks_new(reader, sizeof(struct track), NULL),
                                  .stray_reads = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    if (!stored->file || clr_baseline_index_read(&stored->index, stored->file, err) < 0 ||
        (*job->variants && !(stored->variants = clr_baseline_writer_new(job->variants, err)))) {
        clr_stored_close(stored);
        return NULL;
    }
    clr_stored_judge_init(&stored->judge, blame, stored->file, &stored->index);
    return stored;
}

int clr_stored_finish(struct clr_stored *stored, struct clr_report_message *report,
                      struct clr_error *err)
{
    report->sampled = stored->judge.sampled;
    return stored->variants ? clr_baseline_commit(stored->variants, err) : 0;
}

static struct clr_stray join(struct clr_stray one, struct clr_stray other)
{
    if (one.state != other.state)
        return one.state > other.state ? one : other;
    return one.launch < other.launch ? one : other;
}

static struct clr_stray stray_of(struct clr_stored *stored, struct clr_memory *memory)
{
    const struct clr_track *own = clr_track_of(stored->tracks, memory);
    struct clr_stray stray = {CLR_IN_STEP};
    const struct track *track;

    for (size_t cursor = 0; (track = clr_next_overlapping(stored->tracks, own, &cursor));)
        stray = join(stray, track->stray);
    return stray;
}

bool clr_stored_is_in_step(struct clr_stored *stored, struct clr_memory *memory)
{
    return stray_of(stored, memory).state == CLR_IN_STEP;
}

static struct clr_stray stray_of_read(const struct clr_stored *stored,
                                      const struct clr_output *output)
{
    const struct clr_stray *stray =
        g_hash_table_lookup(stored->stray_reads, GSIZE_TO_POINTER(output->number));

    return stray ? *stray : (struct clr_stray){CLR_IN_STEP};
}

/* Memory that is in step again takes the views inside it along. */
static void set_stray(struct clr_stored *stored, struct track *track, struct clr_stray stray)
{
    struct track *view;

    track->stray = stray;
    track->track.lingers = stray.state != CLR_IN_STEP;
    for (size_t cursor = 0; stray.state == CLR_IN_STEP &&
                            (view = clr_next_overlapping(stored->tracks, &track->track, &cursor));)
        if (clr_span_covers(track->track.span, view->track.span))
            view->stray = stray;
}

void clr_stored_follow(struct clr_stored *stored, const struct clr_op *op, uint64_t step)
{
    const struct clr_output *output = clr_read_of(op);
    struct clr_stray stray;

    clr_tracks_follow(stored->tracks, op, step);
    if (clr_launch_of(op))
        stored->judge.launch = op->launch.number;
    if (!output || stored->blame->job->outputs_only)
        return;
    stray = stray_of(stored, op->transfer.from.memory);
    if (stray.state != CLR_IN_STEP)
        g_hash_table_insert(stored->stray_reads, GSIZE_TO_POINTER(output->number),
                            g_memdup2(&stray, sizeof stray));
}

static bool has_values(const struct track *track, const struct clr_entry *entry)
{
    return entry->values || entry->facts.step <= track->track.step;
}

/* Brings the kept bytes up to the entry, and gives them if they are that entry's. They are not if a
 * patch has changed the upload that they start from. */
static int load_values(struct clr_stored *stored, struct track *track,
                       const struct clr_entry *entry, const unsigned char **values,
                       struct clr_error *err)
{
    struct clr_track *base = &track->track;
    const struct clr_entry *const *entries;
    size_t next = clr_entries_until(&stored->index, base->id, base->step, &entries);
    size_t end = clr_entries_until(&stored->index, base->id, entry->facts.step, &entries);
    unsigned char *kept = clr_track_kept_bytes(stored->tracks, base, err);

    if (!kept)
        return -1;
    for (; next < end; next++)
        if (entries[next]->values && !clr_apply_change(entries[next]->values, kept, base->size))
            return clr_baseline_fail_damaged(stored->file->path, err);
    base->step = MAX(base->step, entry->facts.step);
    *values = clr_stored_digest(kept, base->size) == entry->facts.digest ? kept : NULL;
    return 0;
}

static void write_variant(const struct clr_stored *stored, const struct clr_stored_case *found)
{
    if (stored->variants && found->expected && found->inputs.state == CLR_IN_STEP &&
        found->entry->facts.step == stored->blame->step)
        clr_baseline_write_change(stored->variants, CLR_STORED_VARIANT, found->entry->number,
                                  found->expected, found->bytes, found->entry->facts.size);
}

static void digest_view(void *digest, const void *bytes, size_t size)
{
    *(uint64_t *)digest = clr_stored_digest(bytes, size);
}

/* Returns NULL if a patch has brought this memory in, or has changed its size. */
static const struct clr_entry *entry_of(const struct clr_stored *stored, const struct track *track,
                                        uint64_t step)
{
    const struct clr_entry *entry = clr_entry_of_memory(&stored->index, track->track.id, step);

    return entry && entry->facts.size == track->track.size ? entry : NULL;
}

static bool is_settled(const struct track *track, const struct clr_entry *entry, uint64_t digest)
{
    return digest == entry->facts.digest ||
           (track->judged == entry && track->judged_digest == digest);
}

static int judge_memory(struct clr_stored *stored, struct track *track,
                        struct clr_stored_case *found, struct clr_error *err)
{
    struct clr_executor *executor = stored->digester->executor;
    g_autofree void *bytes = clr_executor_fetch_as_recorded(executor, found->memory, err);

    if (!bytes || (has_values(track, found->entry) &&
                   load_values(stored, track, found->entry, &found->expected, err) < 0))
        return -1;
    if (found->expected && clr_executor_store(executor, found->memory, found->expected, err) < 0)
        return -1;
    found->bytes = bytes;
    write_variant(stored, found);
    set_stray(stored, track, clr_judge_stored(&stored->judge, found));
    track->judged = found->expected ? NULL : found->entry;
    track->judged_digest = found->digest;
    return 0;
}

static int compare_one(struct clr_stored *stored, struct clr_stored_case found, bool *differs,
                       struct clr_error *err)
{
    struct track *track = clr_track_of(stored->tracks, found.memory);

    found.entry = entry_of(stored, track, stored->blame->step);
    if (!found.entry)
        return 0;
    if (track->stray.state == CLR_ASTRAY_NAMED && track->track.size >= LARGE &&
        !has_values(track, found.entry)) {
        clr_stored_count_unjudged(&stored->judge);
        *differs = true;
        return 0;
    }
    if (clr_executor_view(stored->digester->executor, found.memory, digest_view, &found.digest,
                          err) < 0)
        return -1;
    if (found.digest == found.entry->facts.digest)
        set_stray(stored, track, (struct clr_stray){CLR_IN_STEP});
    if (is_settled(track, found.entry, found.digest))
        return 0;
    *differs = true;
    return judge_memory(stored, track, &found, err);
}

static bool has_hidden_state(const struct clr_stored *stored, const struct clr_op *op)
{
    struct clr_device *device = clr_executor_device(stored->digester->executor);
    struct clr_memory *memory;
    struct clr_build *build;

    if (!clr_launch_of(op))
        return false;
    CLR_EACH_MEMORY (op, memory)
        if (memory->pipe.id)
            return true;
    build = clr_program_build(device, op->launch.kernel->program, &(struct clr_error){0});
    return !build || clr_has_variables(build) ||
           clr_program_may_keep_state(device, op->launch.kernel->program);
}

/* What a command may write is among its inputs, since it may leave some of that as it was. */
int clr_stored_compare_memory(struct clr_stored *stored, const struct clr_op *op,
                              const struct clr_written *written, bool *differs,
                              struct clr_error *err)
{
    g_autoptr(GArray) list = clr_digester_list(stored->digester, written);
    const struct clr_written_memory *items = (void *)list->data;
    struct clr_stored_case found = {.op = op};
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        found.inputs = join(found.inputs, stray_of(stored, memory));
    for (guint i = 0; i < list->len; i++)
        found.inputs = join(found.inputs, stray_of(stored, items[i].memory));
    if (op->kind == CLR_OP_WRITE && op->transfer.output)
        found.inputs = join(found.inputs, stray_of_read(stored, op->transfer.output));
    /* No values can put a pipe or a variable right again. */
    if (join(found.inputs, stored->hidden).state != CLR_IN_STEP && has_hidden_state(stored, op))
        found.inputs = stored->hidden = join(found.inputs, stored->hidden);
    for (guint i = 0; i < list->len; i++) {
        found.memory = items[i].memory;
        found.index = items[i].index;
        if (compare_one(stored, found, differs, err) < 0)
            return -1;
    }
    return 0;
}

int clr_stored_has_memory(struct clr_stored *stored, const struct clr_written *written,
                          uint64_t steps, bool *agrees, struct clr_error *err)
{
    g_autoptr(GArray) list = clr_digester_list(stored->digester, written);
    g_autoptr(GPtrArray) equal = g_ptr_array_new();

    for (guint i = 0; *agrees && i < list->len; i++) {
        struct clr_memory *memory = g_array_index(list, struct clr_written_memory, i).memory;
        struct track *track = clr_track_of(stored->tracks, memory);
        const struct clr_entry *entry = entry_of(stored, track, stored->blame->step + steps);
        uint64_t digest = 0;

        if (!entry)
            continue;
        if (clr_executor_view(stored->digester->executor, memory, digest_view, &digest, err) < 0)
            return -1;
        *agrees = is_settled(track, entry, digest);
        if (digest == entry->facts.digest)
            g_ptr_array_add(equal, track);
    }
    for (guint i = 0; *agrees && i < equal->len; i++)
        set_stray(stored, equal->pdata[i], (struct clr_stray){CLR_IN_STEP});
    return 0;
}

/* A patch may have changed the output's size. */
bool clr_stored_has_output(const struct clr_stored *stored, const struct clr_output *output,
                           const void *bytes)
{
    const struct clr_entry *entry = clr_entry_of_output(&stored->index, output->number);

    return !entry || entry->facts.size != output->size ||
           entry->facts.digest == clr_stored_digest(bytes, output->size);
}

int clr_stored_compare_output(struct clr_stored *stored, const struct clr_output *output,
                              const void *bytes, const struct clr_payload *recorded, bool *differs,
                              struct clr_error *err)
{
    struct clr_stored_case found = {.entry = clr_entry_of_output(&stored->index, output->number),
                                    .output = output,
                                    .bytes = bytes,
                                    .inputs = stray_of_read(stored, output)};
    g_autofree unsigned char *values = NULL;

    *differs = !clr_stored_has_output(stored, output, bytes);
    if (!*differs)
        return 0;
    values = clr_first_bytes(stored->reader, recorded, output->size, err);
    if (!values)
        return -1;
    if (found.entry->values && !clr_apply_change(found.entry->values, values, output->size))
        return clr_baseline_fail_damaged(stored->file->path, err);
    if (clr_stored_digest(values, output->size) == found.entry->facts.digest)
        found.expected = values;
    found.digest = clr_stored_digest(bytes, output->size);
    write_variant(stored, &found);
    clr_judge_stored(&stored->judge, &found);
    return 0;
}
