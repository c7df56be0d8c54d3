#include "replay/worker/check/conflicts.h"

#include "graph/access.h"

#include "graph/passes/order.h"
#include "graph/source/source.h"
#include "replay/worker/channel.h"

enum { MAX_USES = 256, MAX_ALIKE = 3, MAX_CONFLICTS = 64 };

struct use {
    struct clr_party party;
    struct clr_tick tick;
};

struct finder {
    struct clr_order_state order;
    struct clr_object_table
        *uses; /* For each root, it lists those that a later command may meet. */
    GArray *conflicts;
    bool has_more;
};

static bool are_alike(const struct clr_party *one, const struct clr_party *other)
{
    return one->kind == other->kind && one->kernel == other->kernel &&
           one->argument == other->argument;
}

static void add_conflict(struct finder *finder, struct clr_conflict conflict)
{
    size_t alike = 0;

    for (guint i = 0; i < finder->conflicts->len; i++) {
        const struct clr_party *known =
            g_array_index(finder->conflicts, struct clr_conflict, i).parties;

        if (are_alike(&known[0], &conflict.parties[0]) &&
            are_alike(&known[1], &conflict.parties[1]))
            alike++;
    }
    if (alike < MAX_ALIKE && finder->conflicts->len < MAX_CONFLICTS)
        g_array_append_val(finder->conflicts, conflict);
    else
        finder->has_more = true;
}

static struct clr_party party_of(const struct clr_op *op, const struct clr_access *access)
{
    struct clr_party party = {
        .record = op->record, .kind = op->kind, .span = access->span, .writes = access->writes};
    const struct clr_launch *launch = &op->launch;

    if (!clr_launch_of(op)) {
        party.exact = access->span.end - access->span.begin == clr_transfer_size(&op->transfer);
        return party;
    }
    party.kernel = launch->kernel->name;
    for (size_t i = launch->kernel->count; i > 0; i--)
        if (launch->args[i - 1].kind == CLR_VALUE_MEMORY &&
            launch->args[i - 1].memory->root == access->root &&
            launch->args[i - 1].memory->offset == access->span.begin)
            party.argument = clr_argument_name(launch->kernel, i - 1);
    return party;
}

static void add_use(struct finder *finder, struct clr_object *root, struct use use)
{
    const struct clr_party *new = &use.party;
    GArray **entry = clr_entry_of(finder->uses, root);
    GArray *uses = *entry ? *entry : g_array_new(false, false, sizeof use);

    *entry = uses;
    for (guint i = uses->len; i > 0; i--) {
        const struct use *old = &g_array_index(uses, struct use, i - 1);
        bool ordered = clr_order_precedes(&finder->order, old->tick);

        if (!ordered && (old->party.writes || new->writes) &&
            old->party.span.begin < new->span.end &&new->span.begin < old->party.span.end)
            add_conflict(finder, (struct clr_conflict){root->id, {old->party, *new}});
        else if (ordered && clr_span_covers(new->span, old->party.span) &&
                 are_alike(&old->party, new) && (new->writes || !old->party.writes))
            g_array_remove_index(uses, i - 1);
    }
    if (uses->len == MAX_USES)
        g_array_remove_index(uses, 0);
    g_array_append_val(uses, use);
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct finder *finder = context;
    struct clr_access access;
    struct clr_tick tick;

    (void)err;
    /* When the host touched shared memory is not known. */
    if (op->direct)
        return 0;
    clr_source_annotate(op);
    tick = clr_order_follow(&finder->order, op);
    CLR_EACH_ACCESS (op, access)
        if (!access.root->pipe.id)
            add_use(finder, &access.root->object, (struct use){party_of(op, &access), tick});
    return 0;
}

int clr_find_conflicts(struct clr_inspection *inspection, GArray *conflicts, struct clr_error *err)
{
    struct finder finder = {
        .uses = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(GArray *), clr_clear_array_entry),
        .conflicts = conflicts};
    int status = clr_ops_walk(inspection->ops, (struct clr_route){.sink = {take, &finder}}, err);

    if (finder.order.overflowed)
        clr_channel_note("over %d commands had no order among them; not all pairs are checked",
                         CLR_MAX_CHAINS);
    if (finder.has_more)
        clr_channel_note("of the commands that share memory with no order between them, the first "
                         "%u pairs are checked",
                         conflicts->len);
    clr_order_clear(&finder.order);
    clr_object_table_free(finder.uses);
    return status;
}
