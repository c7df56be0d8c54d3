#include "replay/worker/compare/lockstep.h"

#include "base/files.h"
#include "graph/access.h"
#include "replay/worker/compare/blame.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

struct clr_lockstep {
    struct clr_executor *executor; /* It is NULL if the calls are replayed. */
    struct clr_progress *progress;
    FILE *pipe;
    bool leads;
    struct clr_blame blame;
    uint64_t compared; /* It counts buffers and reads. */
};

/* Comes before each memory's bytes. A size of 0 ends the command. */
struct head {
    uint64_t id, size;
};

/* Some memory that a command may have written. */
struct target {
    struct clr_memory *memory;
    size_t index; /* This is the argument's index, or SIZE_MAX. */
};

struct clr_lockstep *clr_lockstep_new(struct clr_server *server, struct clr_executor *executor,
                                      const struct clr_compare_message *job, struct clr_error *err)
{
    bool leads = job->part == CLR_COMPARE_LEAD;
    struct clr_lockstep *lockstep = g_new(struct clr_lockstep, 1);
    int pipe = clr_open_file(job->pipe, leads ? O_WRONLY : O_RDONLY);

    *lockstep = (struct clr_lockstep){.executor = executor,
                                      .progress = server->progress,
                                      .pipe = pipe < 0 ? NULL : fdopen(pipe, leads ? "w" : "r"),
                                      .leads = leads};
    if (!lockstep->pipe) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot open %s: %s", job->pipe, g_strerror(errno));
        g_free(lockstep);
        return NULL;
    }
    if (clr_blame_init(&lockstep->blame, server->probes, job, err) < 0)
        g_clear_pointer(&lockstep, clr_lockstep_free);
    else if (!executor)
        lockstep->blame.survey = &server->survey;
    return lockstep;
}

void clr_lockstep_free(struct clr_lockstep *lockstep)
{
    if (!lockstep)
        return;
    fclose(lockstep->pipe);
    clr_blame_clear(&lockstep->blame);
    g_free(lockstep);
}

int clr_lockstep_finish(struct clr_lockstep *lockstep, struct clr_report_message *report,
                        struct clr_error *err)
{
    report->outputs_checked = lockstep->compared;
    return clr_blame_finish(&lockstep->blame, report, err);
}

static const struct target *find_target(const GArray *targets, uint64_t id)
{
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, struct target, i).memory->object.id == id)
            return &g_array_index(targets, struct target, i);
    return NULL;
}

static void add_target(GArray *targets, struct clr_memory *memory, size_t index)
{
    if (memory->object.id && !memory->pipe.id && !find_target(targets, memory->object.id))
        g_array_append_vals(targets, &(struct target){memory, index}, 1);
}

static GArray *targets_of(const struct clr_op *op, struct clr_executor *executor)
{
    GArray *targets = g_array_new(false, false, sizeof(struct target));
    const struct clr_launch *launch = clr_launch_of(op);
    g_autoptr(GList) shared = NULL;

    if (!launch) {
        if (op->transfer.to.memory)
            add_target(targets, op->transfer.to.memory, SIZE_MAX);
        return targets;
    }
    for (size_t i = 0; i < launch->kernel->count; i++)
        if (launch->args[i].kind == CLR_VALUE_MEMORY &&
            clr_may_write(launch->kernel, i, launch->args[i].memory))
            add_target(targets, launch->args[i].memory, i);
    shared = g_hash_table_get_keys(clr_executor_allocations(executor)->live);
    for (const GList *link = shared; link; link = link->next)
        add_target(targets, link->data, SIZE_MAX);
    return targets;
}

/* Waiting for the other side is no hang. */
static int move(struct clr_lockstep *lockstep, void *bytes, size_t size, struct clr_error *err)
{
    size_t moved;

    clr_progress_tick(lockstep->progress, true);
    moved = lockstep->leads ? fwrite(bytes, 1, size, lockstep->pipe)
                            : fread(bytes, 1, size, lockstep->pipe);
    clr_progress_tick(lockstep->progress, false);
    return moved == size ? 0
                         : clr_fail(err, CLR_CANNOT_RUN, "the other driver's replay ended early");
}

static int send_bytes(struct clr_lockstep *lockstep, struct head head, void *bytes,
                      struct clr_error *err)
{
    return !bytes || move(lockstep, &head, sizeof head, err) < 0
               ? -1
               : move(lockstep, bytes, head.size, err);
}

static int lead(struct clr_lockstep *lockstep, const struct clr_op *op, const GArray *targets,
                struct clr_error *err)
{
    g_autoptr(GBytes) result =
        clr_result_of(op) ? clr_executor_result(lockstep->executor, op->transfer.output) : NULL;

    if (result && send_bytes(lockstep, (struct head){.size = g_bytes_get_size(result)},
                             (void *)g_bytes_get_data(result, NULL), err) < 0)
        return -1;
    for (guint i = 0; i < targets->len; i++) {
        struct clr_memory *memory = g_array_index(targets, struct target, i).memory;
        g_autofree void *bytes = clr_executor_fetch_as_recorded(lockstep->executor, memory, err);

        if (send_bytes(lockstep, (struct head){memory->object.id, clr_whole_size(memory)}, bytes,
                       err) < 0)
            return -1;
    }
    return move(lockstep, &(struct head){0}, sizeof(struct head), err);
}

static int compare(struct clr_lockstep *lockstep, const struct clr_op *op,
                   const struct target *target, void *expected, struct clr_error *err)
{
    struct clr_memory *memory = target->memory;
    g_autofree void *bytes = clr_executor_fetch_as_recorded(lockstep->executor, memory, err);

    if (!bytes || memcmp(bytes, expected, clr_whole_size(memory)) == 0)
        return bytes ? 0 : -1;
    if (clr_executor_store(lockstep->executor, memory, expected, err) < 0)
        return -1;
    clr_blame_memory(&lockstep->blame, op, memory, target->index, bytes, expected);
    return 0;
}

static int follow(struct clr_lockstep *lockstep, const struct clr_op *op, const GArray *targets,
                  struct clr_error *err)
{
    struct head head;

    while (move(lockstep, &head, sizeof head, err) == 0) {
        const struct target *target = find_target(targets, head.id);
        g_autofree void *expected = g_malloc(head.size);

        if (!head.size)
            return 0;
        lockstep->compared++;
        if (move(lockstep, expected, head.size, err) < 0 ||
            (target && compare(lockstep, op, target, expected, err) < 0))
            return -1;
        if (!head.id) {
            g_autoptr(GBytes) result = clr_executor_result(lockstep->executor, op->transfer.output);

            clr_blame_read(&lockstep->blame, op->transfer.output, g_bytes_get_data(result, NULL),
                           expected);
        }
    }
    return -1;
}

int clr_lockstep_follow(struct clr_lockstep *lockstep, const struct clr_op *op,
                        struct clr_error *err)
{
    g_autoptr(GArray) targets = NULL;

    clr_origins_follow(lockstep->blame.origins, op);
    if (!clr_launch_of(op) && (!clr_op_has_transfer(op) || clr_read_of(op) ||
                               op->transfer.initial || op->transfer.patched))
        return 0;
    if (lockstep->blame.job->outputs_only && !clr_result_of(op))
        return 0;
    lockstep->blame.step++;
    targets = targets_of(op, lockstep->executor);
    return (lockstep->leads ? lead : follow)(lockstep, op, targets, err);
}

int clr_lockstep_take_output(struct clr_lockstep *lockstep, const struct clr_output *output,
                             const void *bytes, struct clr_error *err)
{
    g_autofree void *expected = lockstep->leads ? NULL : g_malloc(output->size);

    lockstep->blame.step++;
    lockstep->compared++;
    if (move(lockstep, lockstep->leads ? (void *)bytes : expected, output->size, err) < 0)
        return -1;
    if (!lockstep->leads)
        clr_blame_read(&lockstep->blame, output, bytes, expected);
    return 0;
}
