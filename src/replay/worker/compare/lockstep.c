#include "replay/worker/compare/lockstep.h"

/* What the leader tells of one memory after a command that has left a difference. */
struct head {
    uint64_t id, size, digest;
};

struct clr_lockstep *clr_lockstep_new(struct clr_server *server, struct clr_executor *executor,
                                      const struct clr_compare_message *job, struct clr_error *err)
{
    struct clr_lockstep *lockstep = g_new0(struct clr_lockstep, 1);

    if (!*job->stored && clr_partner_open(&lockstep->partner, server->progress, job, err) < 0) {
        clr_partner_close(&lockstep->partner);
        g_free(lockstep);
        return NULL;
    }
    lockstep->executor = executor;
    clr_digester_init(&lockstep->digester, executor);
    if (clr_blame_init(&lockstep->blame, server->probes, job, err) < 0 ||
        (*job->stored && !(lockstep->stored = clr_stored_open(server->reader, &lockstep->digester,
                                                              &lockstep->blame, err))))
        g_clear_pointer(&lockstep, clr_lockstep_free);
    else if (!executor)
        lockstep->blame.survey = &server->survey;
    return lockstep;
}

void clr_lockstep_free(struct clr_lockstep *lockstep)
{
    if (!lockstep)
        return;
    clr_partner_close(&lockstep->partner);
    clr_stored_close(lockstep->stored);
    clr_digester_clear(&lockstep->digester);
    clr_blame_clear(&lockstep->blame);
    g_free(lockstep);
}

int clr_lockstep_finish(struct clr_lockstep *lockstep, struct clr_report_message *report,
                        struct clr_error *err)
{
    report->outputs_checked = lockstep->compared;
    if (lockstep->stored && clr_stored_finish(lockstep->stored, report, err) < 0)
        return -1;
    return clr_blame_finish(&lockstep->blame, report, err);
}

static int lead(struct clr_lockstep *lockstep, const GArray *list, struct clr_error *err)
{
    struct clr_partner *partner = &lockstep->partner;
    g_autofree struct head *heads = g_new0(struct head, list->len + 1);
    g_autofree bool *is_wanted = g_new(bool, list->len + 1);
    uint64_t count = list->len;

    for (guint i = 0; i < count; i++) {
        struct clr_memory *memory = g_array_index(list, struct clr_written_memory, i).memory;

        heads[i] = (struct head){.id = memory->object.id, .size = clr_whole_size(memory)};
        if (clr_digest_memory(&lockstep->digester, memory, &heads[i].digest, err) < 0)
            return -1;
    }
    if (clr_from_leader(partner, &count, sizeof count, err) < 0 ||
        clr_from_leader(partner, heads, count * sizeof *heads, err) < 0 ||
        clr_from_follower(partner, is_wanted, count * sizeof *is_wanted, err) < 0)
        return -1;
    for (guint i = 0; i < count; i++) {
        struct clr_memory *memory = g_array_index(list, struct clr_written_memory, i).memory;
        g_autofree void *bytes = NULL;

        if (!is_wanted[i])
            continue;
        bytes = clr_executor_fetch_as_recorded(lockstep->executor, memory, err);
        if (!bytes || clr_from_leader(partner, bytes, heads[i].size, err) < 0)
            return -1;
    }
    return 0;
}

/* The bytes may be equal by now, if the follower has taken those of another view of them. */
static int take_bytes(struct clr_lockstep *lockstep, const struct clr_op *op,
                      const struct clr_written_memory *written, struct clr_error *err)
{
    struct clr_memory *memory = written->memory;
    size_t size = clr_whole_size(memory);
    g_autofree void *expected = g_malloc(size);
    g_autofree void *bytes = clr_executor_fetch_as_recorded(lockstep->executor, memory, err);

    if (!bytes || clr_from_leader(&lockstep->partner, expected, size, err) < 0)
        return -1;
    if (memcmp(bytes, expected, size) == 0)
        return 0;
    if (clr_executor_store(lockstep->executor, memory, expected, err) < 0)
        return -1;
    clr_blame_memory(&lockstep->blame, op, memory, written->index, bytes, expected);
    return 0;
}

/* With patches, the two sides may have other lists. */
static int follow(struct clr_lockstep *lockstep, const struct clr_op *op, const GArray *list,
                  struct clr_error *err)
{
    struct clr_partner *partner = &lockstep->partner;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree struct head *heads = NULL;
    g_autofree bool *is_wanted = NULL;
    uint64_t count;

    for (guint i = 0; i < list->len; i++) {
        struct clr_written_memory *written = &g_array_index(list, struct clr_written_memory, i);

        g_hash_table_insert(by_id, &written->memory->object.id, written);
    }
    if (clr_from_leader(partner, &count, sizeof count, err) < 0)
        return -1;
    heads = g_new(struct head, count + 1);
    is_wanted = g_new0(bool, count + 1);
    if (clr_from_leader(partner, heads, count * sizeof *heads, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const struct clr_written_memory *written = g_hash_table_lookup(by_id, &heads[i].id);
        uint64_t digest = 0;

        if (!written || clr_whole_size(written->memory) != heads[i].size)
            continue;
        if (clr_digest_memory(&lockstep->digester, written->memory, &digest, err) < 0)
            return -1;
        is_wanted[i] = digest != heads[i].digest;
    }
    if (clr_from_follower(partner, is_wanted, count * sizeof *is_wanted, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (is_wanted[i] &&
            take_bytes(lockstep, op, g_hash_table_lookup(by_id, &heads[i].id), err) < 0)
            return -1;
    return 0;
}

static int compare_memory(struct clr_lockstep *lockstep, const struct clr_op *op,
                          const struct clr_written *written, struct clr_error *err)
{
    g_autoptr(GArray) list = NULL;
    uint64_t digest = 0;
    bool agrees;

    if (written->size || (written->has_launch && lockstep->digester.allocated))
        lockstep->compared++;
    if (lockstep->stored) {
        bool differs = false;
        int status = clr_stored_compare_memory(lockstep->stored, op, written, &differs, err);

        lockstep->differences += differs;
        return status;
    }
    if (clr_digest_written(&lockstep->digester, written, &digest, err) < 0 ||
        clr_partner_agrees(&lockstep->partner, digest, &agrees, err) < 0)
        return -1;
    if (agrees)
        return 0;
    lockstep->differences++;
    list = clr_digester_list(&lockstep->digester, written);
    return lockstep->partner.leads ? lead(lockstep, list, err) : follow(lockstep, op, list, err);
}

/* The bytes go one way, so that the leader need not wait, and can run at full speed. */
int clr_lockstep_take_output(struct clr_lockstep *lockstep, const struct clr_output *output,
                             const void *bytes, const struct clr_payload *recorded,
                             struct clr_error *err)
{
    struct clr_partner *partner = &lockstep->partner;
    g_autofree void *expected = NULL;
    uint64_t size = output->size; /* A patch may have changed the follower's. */

    lockstep->blame.step++;
    lockstep->compared++;
    if (lockstep->stored) {
        bool differs = false;
        int status =
            clr_stored_compare_output(lockstep->stored, output, bytes, recorded, &differs, err);

        lockstep->differences += differs;
        return status;
    }
    if (clr_from_leader(partner, &size, sizeof size, err) < 0)
        return -1;
    if (partner->leads)
        return clr_from_leader(partner, (void *)bytes, size, err);
    expected = g_malloc0(MAX(size, output->size));
    if (clr_from_leader(partner, expected, size, err) < 0)
        return -1;
    clr_blame_read(&lockstep->blame, output, bytes, expected);
    return 0;
}

static int compare_result(struct clr_lockstep *lockstep, const struct clr_op *op,
                          struct clr_error *err)
{
    const struct clr_output *output = op->transfer.output;
    const struct clr_payload *recorded = op->transfer.is_digest ? NULL : &op->transfer.data;
    g_autoptr(GBytes) result = clr_executor_result(lockstep->executor, output);
    const void *bytes = g_bytes_get_data(result, NULL);
    uint64_t digest = 0;
    bool agrees;

    if (lockstep->blame.job->outputs_only || lockstep->stored)
        return clr_lockstep_take_output(lockstep, output, bytes, recorded, err);
    clr_digest_bytes(bytes, output->size, &digest);
    if (clr_partner_agrees(&lockstep->partner, digest, &agrees, err) < 0)
        return -1;
    if (!agrees) {
        lockstep->differences++;
        return clr_lockstep_take_output(lockstep, output, bytes, recorded, err);
    }
    lockstep->blame.step++;
    lockstep->compared++;
    return 0;
}

/* The other side has no op for what a patch adds, but it has one for an upload or a fill that a
 * patch has only changed. A buffer that a patch has made has no id. */
static bool is_added(const struct clr_op *op)
{
    return op->transfer.patched && !op->transfer.way &&
           (op->kind != CLR_OP_FILL || !op->transfer.to.memory->object.id);
}

bool clr_is_step(const struct clr_op *op)
{
    return clr_launch_of(op) ||
           (clr_op_has_transfer(op) && !clr_read_of(op) && !op->transfer.initial && !is_added(op));
}

static void note_op(struct clr_lockstep *lockstep, const struct clr_op *op)
{
    clr_origins_follow(lockstep->blame.origins, op);
    if (lockstep->stored)
        clr_stored_follow(lockstep->stored, op, lockstep->blame.step + clr_is_step(op));
}

int clr_lockstep_follow(struct clr_lockstep *lockstep, const struct clr_op *op,
                        struct clr_error *err)
{
    struct clr_written written;
    int status;

    note_op(lockstep, op);
    if (clr_is_step(op) && clr_result_of(op))
        return compare_result(lockstep, op, err);
    if (!clr_is_step(op) || lockstep->blame.job->outputs_only)
        return 0;
    lockstep->blame.step++;
    clr_written_init(&written);
    clr_written_add(&written, op);
    status = compare_memory(lockstep, op, &written, err);
    clr_written_clear(&written);
    return status;
}

void clr_lockstep_pass_over(struct clr_lockstep *lockstep, const struct clr_op *op)
{
    note_op(lockstep, op);
    if (!clr_is_step(op))
        return;
    lockstep->blame.step++;
    lockstep->compared++;
}
