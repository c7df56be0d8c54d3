#include "replay/worker/compare/bisection.h"

#include "replay/engine/playback.h"
#include "replay/engine/programs.h"
#include "replay/worker/compare/snapshot.h"

enum {
    MAX_KEPT_BYTES = 8 << 20, /* That is about 20,000 launches. */
    /* Lockstep takes milliseconds for less than this, and misses nothing. */
    MIN_SAVED_BYTES = 64 << 20,
    /* A stretch costs a copy and a hash of its memory, or about this many hashes. */
    STRETCH_COST = 6,
    /* A stretch holds no more than this, unless its largest command writes half as much. */
    MAX_HELD_BYTES = 256 << 20,
};

struct clr_bisection {
    struct clr_lockstep *lockstep;
    struct clr_playback playback;
    GPtrArray *ops;
    size_t kept_bytes;
    guint next;    /* The ops before this one are done with, and NULL. */
    guint created; /* The objects of those before this one have been made. */
    guint length;  /* The next stretch has at most so many ops. It doubles while all is equal. */
    bool
        has_varied; /* A difference has not come again, so each command is compared from then on. */
};

/* The ops from `next` up to `end`. */
struct stretch {
    guint end;
    struct clr_written written;
    /* Lockstep would hash so many bytes before each op, and before the end, as size_t. */
    GArray *costs;
    size_t size; /* All that it may write has so many bytes. */
};

struct clr_bisection *clr_bisection_new(struct clr_lockstep *lockstep)
{
    struct clr_bisection bisection = {.lockstep = lockstep,
                                      .playback.executor = lockstep->executor,
                                      .ops = g_ptr_array_new_with_free_func(clr_op_free),
                                      .length = 1};

    return g_memdup2(&bisection, sizeof bisection);
}

void clr_bisection_free(struct clr_bisection *bisection)
{
    if (bisection)
        g_ptr_array_unref(bisection->ops);
    g_free(bisection);
}

static const struct clr_op *op_at(const struct clr_bisection *bisection, guint index)
{
    return bisection->ops->pdata[index];
}

static bool is_suspect(const struct clr_bisection *bisection, const struct clr_op *op)
{
    struct clr_numbers records = bisection->lockstep->blame.job->suspects;

    for (size_t i = 0; i < records.count; i++)
        if (records.items[i] == op->record)
            return true;
    return false;
}

/* A pipe cannot be restored, and an allocation's address may be used again after its release. */
static bool can_run_twice(const struct clr_op *op)
{
    struct clr_memory *memory;

    if (op->kind == CLR_OP_RELEASE)
        return !clr_memory_is_allocation(op->memory);
    CLR_EACH_MEMORY (op, memory)
        if (memory->pipe.id)
            return false;
    return true;
}

/* The bytes that stay in use for as long as the op may run again. */
static size_t bytes_held_by(const struct clr_op *op)
{
    if (op->kind == CLR_OP_RELEASE)
        return op->memory->size;
    return clr_read_of(op) ? op->transfer.output->size : 0;
}

static void plan_stretch(const struct clr_bisection *bisection, struct stretch *stretch)
{
    guint limit = MIN(bisection->ops->len, bisection->next + bisection->length);
    size_t allocated = bisection->lockstep->digester.allocated;
    size_t largest = 0;
    size_t held = 0;
    size_t cost = 0;

    *stretch = (struct stretch){.costs = g_array_new(false, false, sizeof cost)};
    clr_written_init(&stretch->written);
    g_array_append_val(stretch->costs, cost);
    for (stretch->end = bisection->next; stretch->end < limit; stretch->end++) {
        const struct clr_op *op = op_at(bisection, stretch->end);
        size_t size;

        if (!can_run_twice(op) || is_suspect(bisection, op) ||
            stretch->size + held > MAX(MAX_HELD_BYTES, 2 * largest))
            break;
        if (clr_allocation_of(op) && stretch->end >= bisection->created)
            allocated += op->memory->size;
        size = clr_written_add(&stretch->written, op) + (clr_launch_of(op) ? allocated : 0);
        largest = MAX(largest, size);
        held += bytes_held_by(op);
        cost += size;
        g_array_append_val(stretch->costs, cost);
        stretch->size = stretch->written.size + (stretch->written.has_launch ? allocated : 0);
    }
}

static size_t lockstep_cost(const struct clr_bisection *bisection, const struct stretch *stretch,
                            guint begin, guint end)
{
    return g_array_index(stretch->costs, size_t, end - bisection->next) -
           g_array_index(stretch->costs, size_t, begin - bisection->next);
}

/* Objects are made once, even if that is ahead of their turn. */
static int create_objects(struct clr_bisection *bisection, guint end, struct clr_error *err)
{
    for (; bisection->created < end; bisection->created++) {
        const struct clr_op *op = op_at(bisection, bisection->created);

        if (!clr_op_is(op, CLR_TRAIT_CREATES))
            continue;
        if (clr_play_op(&bisection->playback, op, err) < 0)
            return -1;
        clr_digester_follow(&bisection->lockstep->digester, op);
    }
    return 0;
}

/* A release is put off until no op before it can run again. */
static int run_op(struct clr_bisection *bisection, guint index, struct clr_error *err)
{
    const struct clr_op *op = op_at(bisection, index);

    if (create_objects(bisection, index + 1, err) < 0)
        return -1;
    if (clr_op_is(op, CLR_TRAIT_CREATES) || op->kind == CLR_OP_RELEASE)
        return 0;
    return clr_play_op(&bisection->playback, op, err);
}

static int let_go(struct clr_bisection *bisection, guint end, struct clr_error *err)
{
    for (; bisection->next < end; bisection->next++) {
        const struct clr_op *op = op_at(bisection, bisection->next);

        if (op->kind == CLR_OP_RELEASE) {
            if (clr_play_op(&bisection->playback, op, err) < 0)
                return -1;
            clr_digester_follow(&bisection->lockstep->digester, op);
        }
        clr_op_free(g_steal_pointer(&bisection->ops->pdata[bisection->next]));
    }
    return 0;
}

static int step(struct clr_bisection *bisection, guint index, struct clr_error *err)
{
    return run_op(bisection, index, err) < 0
               ? -1
               : clr_lockstep_follow(bisection->lockstep, op_at(bisection, index), err);
}

static int step_to(struct clr_bisection *bisection, guint end, struct clr_error *err)
{
    while (bisection->next < end)
        if (step(bisection, bisection->next, err) < 0 ||
            let_go(bisection, bisection->next + 1, err) < 0)
            return -1;
    return 0;
}

/* Runs a part of the stretch. If both sides then agree, the lockstep passes over it. */
static int try_ops(struct clr_bisection *bisection, const struct stretch *stretch, guint begin,
                   guint end, bool *agrees, struct clr_error *err)
{
    struct clr_lockstep *lockstep = bisection->lockstep;
    struct clr_stored *stored = lockstep->stored;
    uint64_t digest = 0;
    uint64_t steps = 0;

    *agrees = true;
    for (guint i = begin; i < end; i++) {
        const struct clr_op *op = op_at(bisection, i);

        if (run_op(bisection, i, err) < 0)
            return -1;
        steps += clr_is_step(op);
        if (clr_read_of(op) || clr_result_of(op)) {
            g_autoptr(GBytes) bytes = clr_executor_result(lockstep->executor, op->transfer.output);

            if (stored)
                *agrees &= clr_stored_has_output(stored, op->transfer.output,
                                                 g_bytes_get_data(bytes, NULL));
            else
                clr_digest_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &digest);
        }
    }
    if (stored && clr_stored_has_memory(stored, &stretch->written, steps, agrees, err) < 0)
        return -1;
    if (!stored && (clr_digest_written(&lockstep->digester, &stretch->written, &digest, err) < 0 ||
                    clr_partner_agrees(&lockstep->partner, digest, agrees, err) < 0))
        return -1;
    for (guint i = begin; *agrees && i < end; i++)
        clr_lockstep_pass_over(lockstep, op_at(bisection, i));
    return 0;
}

static struct clr_snapshot *take_snapshot(struct clr_bisection *bisection,
                                          const struct stretch *stretch, struct clr_error *err)
{
    g_autoptr(GArray) list = clr_digester_list(&bisection->lockstep->digester, &stretch->written);

    return clr_snapshot_take(bisection->lockstep->executor, list, err);
}

/* Narrows the ops from *begin to *end down to a few that leave a difference. The memory is as it is
 * before *begin, both at the call and afterwards. */
static int narrow(struct clr_bisection *bisection, const struct stretch *stretch, guint *begin,
                  guint *end, struct clr_error *err)
{
    struct clr_snapshot *before = NULL;
    int status = 0;

    while (status == 0 && *end - *begin > 1 &&
           lockstep_cost(bisection, stretch, *begin, *end) > STRETCH_COST * stretch->size) {
        guint middle = *begin + (*end - *begin) / 2;
        bool agrees;

        if (!before)
            before = take_snapshot(bisection, stretch, err);
        if (!before || try_ops(bisection, stretch, *begin, middle, &agrees, err) < 0) {
            status = -1;
        } else if (agrees) {
            *begin = middle;
            g_clear_pointer(&before, clr_snapshot_free);
        } else {
            *end = middle;
            status = clr_snapshot_restore(before, err);
        }
    }
    clr_snapshot_free(before);
    return status;
}

/* The stretch has left a difference. This goes on to just after its first culprit. */
static int find_culprit(struct clr_bisection *bisection, const struct stretch *stretch,
                        const struct clr_snapshot *start, struct clr_error *err)
{
    struct clr_lockstep *lockstep = bisection->lockstep;
    uint64_t differences = lockstep->differences;
    uint64_t first_step = lockstep->blame.step;
    guint begin = bisection->next;
    guint end = stretch->end;

    if (clr_snapshot_restore(start, err) < 0 || narrow(bisection, stretch, &begin, &end, err) < 0)
        return -1;
    for (guint i = begin; i < end; i++) {
        if (step(bisection, i, err) < 0)
            return -1;
        if (lockstep->differences != differences)
            return let_go(bisection, i + 1, err);
    }
    bisection->has_varied = true;
    lockstep->blame.step = first_step;
    return clr_snapshot_restore(start, err);
}

static bool has_variables(const struct clr_bisection *bisection, const struct stretch *stretch)
{
    struct clr_device *device = clr_executor_device(bisection->lockstep->executor);
    const struct clr_program *latest = NULL;

    for (guint i = bisection->next; i < stretch->end; i++) {
        const struct clr_launch *launch = clr_launch_of(op_at(bisection, i));
        struct clr_error ignored; /* The launch meets it again. */
        struct clr_build *build;

        if (!launch || launch->kernel->program == latest)
            continue;
        latest = launch->kernel->program;
        build = clr_program_build(device, launch->kernel->program, &ignored);
        if (!build || clr_has_variables(build) || clr_program_may_keep_state(device, latest))
            return true;
    }
    return false;
}

static int run_stretch(struct clr_bisection *bisection, const struct stretch *stretch,
                       struct clr_error *err)
{
    size_t cost = lockstep_cost(bisection, stretch, bisection->next, stretch->end);
    struct clr_snapshot *start;
    bool is_restorable;
    bool agrees = true;
    int status;

    if (bisection->has_varied || cost < STRETCH_COST * stretch->size + MIN_SAVED_BYTES)
        return step_to(bisection, MAX(stretch->end, bisection->next + 1), err);
    if (create_objects(bisection, stretch->end, err) < 0)
        return -1;
    /* A program's variables cannot be restored, and only one driver may know of them. */
    is_restorable = !has_variables(bisection, stretch);
    if (!bisection->lockstep->stored &&
        clr_partner_agrees(&bisection->lockstep->partner, is_restorable, &agrees, err) < 0)
        return -1;
    if (!is_restorable || !agrees)
        return step_to(bisection, stretch->end, err);
    start = take_snapshot(bisection, stretch, err);
    if (!start)
        return -1;
    status = try_ops(bisection, stretch, bisection->next, stretch->end, &agrees, err);
    if (status == 0)
        status = agrees ? let_go(bisection, stretch->end, err)
                        : find_culprit(bisection, stretch, start, err);
    clr_snapshot_free(start);
    return status;
}

int clr_bisection_flush(struct clr_bisection *bisection, struct clr_error *err)
{
    int status = 0;

    while (status == 0 && bisection->next < bisection->ops->len) {
        uint64_t differences = bisection->lockstep->differences;
        struct stretch stretch;

        plan_stretch(bisection, &stretch);
        status = run_stretch(bisection, &stretch, err);
        clr_written_clear(&stretch.written);
        g_array_unref(stretch.costs);
        if (bisection->lockstep->differences != differences)
            bisection->length = 1;
        else if (bisection->length < bisection->ops->len)
            bisection->length *= 2;
    }
    g_ptr_array_set_size(bisection->ops, 0);
    bisection->next = bisection->created = 0;
    bisection->kept_bytes = 0;
    return status;
}

int clr_bisection_take(struct clr_bisection *bisection, const struct clr_op *op,
                       struct clr_error *err)
{
    g_ptr_array_add(bisection->ops, clr_op_copy(op));
    bisection->kept_bytes += clr_op_size(op);
    return bisection->kept_bytes > MAX_KEPT_BYTES ? clr_bisection_flush(bisection, err) : 0;
}
