#include "replay/worker/compare/examine_job.h"

#include "replay/engine/playback.h"
#include "replay/engine/programs.h"
#include "replay/worker/channel.h"
#include "replay/worker/compare/examination.h"
#include "replay/worker/compare/lockstep.h"
#include "replay/worker/compare/snapshot.h"

enum {
    /* Once a kernel has been wrong so often, its further launches cannot clear it. */
    MAX_CONFIRMED = 4,
    /* What is examined at once has no more bytes than this, unless it is one array. */
    MAX_HELD_BYTES = 256 << 20,
};

struct job {
    struct clr_server *server;
    const struct clr_compare_message *request;
    struct clr_history history;
    struct clr_experimenter experimenter;
    struct clr_examination examination;
    struct clr_patches *patches;
    struct clr_executor *executor;
    uint64_t step, last_step; /* These count as the places in the history do. */
    GHashTable *confirmed;    /* It counts for each kernel's name. */
    size_t held;

    /* These are for single launches. */
    struct clr_digester digester;
    const struct clr_op *launch;
    struct clr_snapshot *before;
};

static struct clr_subject *subject_at(const struct job *job, guint index)
{
    return &g_array_index(job->examination.subjects, struct clr_subject, index);
}

/* Returns NULL unless the location is in doubt. */
static struct clr_subject *add_subject(struct job *job, struct clr_location location, size_t size)
{
    GArray *subjects = job->examination.subjects;
    struct clr_subject subject = {.location = location};

    if (job->held > MAX_HELD_BYTES ||
        !clr_examined_load(&subject.examined, &job->history, location, size))
        return NULL;
    if (subject.examined.doubt.is_examined) {
        clr_examined_clear(&subject.examined);
        return NULL;
    }
    subject.examined.doubt.is_examined = true;
    job->held += size;
    g_array_append_val(subjects, subject);
    return subject_at(job, subjects->len - 1);
}

static void store_subjects(struct job *job)
{
    for (guint i = 0; i < job->examination.subjects->len; i++)
        clr_examined_store(&subject_at(job, i)->examined, &job->history,
                           subject_at(job, i)->location);
}

/* Returns how many of the subjects are wrong for certain. */
static size_t confirm_subjects(const struct job *job, uint64_t record)
{
    size_t confirmed = 0;

    for (guint i = 0; i < job->examination.subjects->len; i++) {
        const struct clr_subject *subject = subject_at(job, i);

        if (!clr_is_confirmed_wrong(subject))
            continue;
        confirmed++;
        clr_channel_send(
            &(struct clr_message){.kind = CLR_MESSAGE_DIFFERENCE,
                                  .difference = {.record = record, .argument = subject->argument}});
    }
    return confirmed;
}

static int run_launch(void *context, struct clr_error *err)
{
    struct job *job = context;

    if (clr_snapshot_restore(job->before, err) < 0 ||
        clr_experimenter_execute(&job->experimenter, job->executor, job->launch, err) < 0)
        return -1;
    for (guint i = 0; i < job->examination.subjects->len; i++) {
        struct clr_subject *subject = subject_at(job, i);
        void *bytes = clr_executor_fetch_as_recorded(job->executor, subject->memory, err);

        if (!bytes)
            return -1;
        g_bytes_unref(subject->latest);
        subject->latest = g_bytes_new_take(bytes, clr_whole_size(subject->memory));
        subject->examined.doubt.freedom = (uint8_t)job->experimenter.latest_freedom;
    }
    return 0;
}

/* Neither a pipe nor a program's variables can be restored. */
static bool can_run_again(const struct job *job, const struct clr_op *op)
{
    struct clr_program *program = op->launch.kernel->program;
    struct clr_error ignored; /* The launch meets it again. */
    struct clr_build *build =
        program ? clr_program_build(job->server->device, program, &ignored) : NULL;
    struct clr_memory *memory;

    CLR_EACH_MEMORY (op, memory)
        if (memory->pipe.id)
            return false;
    return build && !clr_has_variables(build) &&
           !clr_program_may_keep_state(job->server->device, program);
}

/* Returns all that the launch or the nudges may change, as struct clr_written_memory. */
static GArray *list_memory(const struct job *job, const struct clr_op *op)
{
    struct clr_written written;
    struct clr_memory *memory;
    GArray *list;

    clr_written_init(&written);
    clr_written_add(&written, op);
    list = clr_digester_list(&job->digester, &written);
    CLR_EACH_MEMORY (op, memory)
        if (!clr_memory_is_allocation(memory) && g_hash_table_add(written.known, memory))
            g_array_append_vals(list, &(struct clr_written_memory){memory, SIZE_MAX}, 1);
    clr_written_clear(&written);
    return list;
}

static void find_subjects(struct job *job, const struct clr_kernel *kernel, const GArray *list)
{
    g_array_set_size(job->examination.subjects, 0);
    job->held = 0;
    for (guint i = 0; i < list->len; i++) {
        struct clr_written_memory written = g_array_index(list, struct clr_written_memory, i);
        struct clr_subject *subject =
            add_subject(job, (struct clr_location){job->step, written.memory->object.id},
                        clr_whole_size(written.memory));

        if (!subject)
            continue;
        subject->memory = written.memory;
        subject->argument =
            written.index == SIZE_MAX ? NULL : clr_argument_name(kernel, written.index);
    }
}

static int experiment_on(struct job *job, const struct clr_op *op, GArray *list,
                         struct clr_error *err)
{
    int status;

    job->launch = op;
    job->before = clr_snapshot_take(job->executor, list, err);
    if (!job->before)
        return -1;
    status = clr_examine(&job->examination, err) < 0 ? -1 : clr_snapshot_restore(job->before, err);
    g_clear_pointer(&job->before, clr_snapshot_free);
    return status;
}

/* A doubt that gets no experiments is closed too, so that the host does not ask again. */
static int examine_launch(struct job *job, const struct clr_op *op, struct clr_error *err)
{
    void *name = (void *)op->launch.kernel->name;
    size_t confirmed = GPOINTER_TO_SIZE(g_hash_table_lookup(job->confirmed, name));
    g_autoptr(GArray) list = list_memory(job, op);

    for (size_t i = 0; i < job->request->suspects.count; i++)
        if (job->request->suspects.items[i] == op->record)
            confirmed = MAX_CONFIRMED;
    find_subjects(job, op->launch.kernel, list);
    if (job->examination.subjects->len && confirmed < MAX_CONFIRMED &&
        !clr_history_is_full(&job->history) && can_run_again(job, op) &&
        experiment_on(job, op, list, err) < 0)
        return -1;
    store_subjects(job);
    g_hash_table_insert(job->confirmed, name,
                        GSIZE_TO_POINTER(confirmed + confirm_subjects(job, op->record)));
    return 0;
}

static enum clr_op_choice before_launch(void *context, const struct clr_op *op,
                                        struct clr_error *err)
{
    struct job *job = context;

    job->step += clr_is_step(op);
    if (job->step > job->last_step)
        return CLR_SKIP_OP;
    return clr_launch_of(op) && examine_launch(job, op, err) < 0 ? CLR_ABORT_PLAY : CLR_RUN_OP;
}

static int follow_allocations(void *context, const struct clr_op *op, struct clr_error *err)
{
    (void)err;
    clr_digester_follow(&((struct job *)context)->digester, op);
    return 0;
}

static int replay(struct job *job, struct clr_playback playback, struct clr_error *err)
{
    int status;

    job->executor = clr_executor_new(job->server->device, job->server->reader, 0);
    playback.executor = job->executor;
    playback.ops = job->server->ops;
    playback.patches = clr_patches_start(job->patches);
    playback.context = job;
    clr_executor_be_careful(job->executor, true);
    clr_digester_init(&job->digester, job->executor);
    status = clr_play(&playback, err);
    clr_digester_clear(&job->digester);
    g_clear_pointer(&job->executor, clr_executor_free);
    return status;
}

static void take_output(struct job *job, const struct clr_output *output)
{
    g_autoptr(GBytes) bytes = clr_executor_result(job->executor, output);
    struct clr_subject *subject = NULL;

    for (guint i = 0; i < job->examination.subjects->len && !subject; i++)
        if (subject_at(job, i)->location.step == output->number)
            subject = subject_at(job, i);
    /* `step` counts the whole replays, and only the first finds subjects. */
    if (!subject && job->step == 1)
        subject = add_subject(job, (struct clr_location){.step = output->number}, output->size);
    if (!subject)
        return;
    g_bytes_unref(subject->latest);
    subject->latest = g_bytes_new(g_bytes_get_data(bytes, NULL), output->size);
    subject->examined.doubt.freedom = (uint8_t)clr_freedom_of_output(&job->experimenter, output);
}

static enum clr_op_choice run_in_experiment(void *context, const struct clr_op *op,
                                            struct clr_error *err)
{
    struct job *job = context;

    if (clr_experimenter_execute(&job->experimenter, job->executor, op, err) < 0)
        return CLR_ABORT_PLAY;
    if (clr_result_of(op))
        take_output(job, op->transfer.output);
    return CLR_SKIP_OP;
}

static int run_replay(void *context, struct clr_error *err)
{
    struct job *job = context;

    job->step++;
    return replay(job, (struct clr_playback){.before = run_in_experiment}, err);
}

static int examine_all(struct job *job, struct clr_error *err)
{
    struct clr_examination *examination = &job->examination;

    job->patches = clr_server_patches(job->server, job->request->sets, err);
    if (job->patches && job->request->skips_idle_patches)
        clr_patches_skip_idle(job->patches);
    if (!job->patches || clr_patches_ready(job->patches, err) < 0)
        return -1;
    if (job->request->part == CLR_COMPARE_EXAMINE) {
        examination->run = run_launch;
        job->last_step = clr_history_last_doubt(&job->history);
        return replay(
            job, (struct clr_playback){.before = before_launch, .after = follow_allocations}, err);
    }
    examination->run = run_replay;
    if (clr_examine(examination, err) < 0)
        return -1;
    store_subjects(job);
    return 0;
}

int clr_serve_examination(struct clr_server *server, const struct clr_compare_message *request,
                          struct clr_error *err)
{
    struct job job = {
        .server = server, .request = request, .confirmed = g_hash_table_new(NULL, NULL)};
    int status = clr_history_load(&job.history, request->history, err);

    job.examination = (struct clr_examination){.experimenter = &job.experimenter,
                                               .subjects = clr_subjects_new(),
                                               .has_witness = request->has_witness,
                                               .context = &job};
    clr_experimenter_init(&job.experimenter, server->device, server->probes);
    clr_device_keep_builds(server->device);
    if (status == 0)
        status = examine_all(&job, err);
    if (status == 0)
        status = clr_history_save(&job.history, request->history, err);
    g_array_unref(job.examination.subjects);
    clr_experimenter_clear(&job.experimenter);
    clr_patches_free(job.patches);
    clr_history_clear(&job.history);
    g_hash_table_unref(job.confirmed);
    return status;
}
