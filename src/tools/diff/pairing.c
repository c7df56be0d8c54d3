#include "tools/diff/pairing.h"

/* The steps of one queue. */
struct lane {
    GArray *items, *places;
    uint64_t digests[3]; /* They are of all of it, of its keys, and of nothing. */
    bool is_paired;
};

struct pairing {
    const struct clr_steps *sides[2];
    size_t *partners;
    bool *is_taken; /* It is by the second side's steps. */
};

static void pair(struct pairing *pairing, size_t one, size_t other)
{
    pairing->partners[one] = other;
    pairing->is_taken[other] = true;
}

static void clear_lane(void *pointer)
{
    struct lane *lane = pointer;

    g_array_unref(lane->items);
    g_array_unref(lane->places);
}

static GArray *new_lanes(size_t count)
{
    GArray *lanes = g_array_new(false, false, sizeof(struct lane));

    g_array_set_clear_func(lanes, clear_lane);
    for (size_t i = 0; i < count; i++) {
        struct lane lane = {.items = g_array_new(false, false, sizeof(struct clr_item)),
                            .places = g_array_new(false, false, sizeof(size_t))};

        g_array_append_val(lanes, lane);
    }
    return lanes;
}

static void add_to_lane(struct lane *lane, const struct clr_step *step, size_t place)
{
    const uint64_t mixer = 0x9e3779b97f4a7c15;

    g_array_append_val(lane->items, step->item);
    g_array_append_val(lane->places, place);
    lane->digests[0] = (lane->digests[0] ^ step->item.digest) * mixer + 1;
    lane->digests[1] = (lane->digests[1] ^ step->item.key) * mixer + 1;
}

static GArray *lanes_of_queues(const struct clr_steps *steps, bool are_merged)
{
    GArray *lanes = new_lanes(are_merged ? 1 : steps->queues->len);

    for (size_t i = 0; i < steps->list->len; i++) {
        const struct clr_step *step = clr_step_at(steps, i);

        if (step->queue)
            add_to_lane(&g_array_index(lanes, struct lane, are_merged ? 0 : step->queue - 1), step,
                        i);
    }
    return lanes;
}

static void align_lanes(struct pairing *pairing, struct lane *one, struct lane *other)
{
    g_autofree size_t *partners =
        clr_align((struct clr_sequence){(void *)one->items->data, one->items->len},
                  (struct clr_sequence){(void *)other->items->data, other->items->len});

    for (guint i = 0; i < one->items->len; i++)
        if (partners[i] != CLR_UNPAIRED)
            pair(pairing, g_array_index(one->places, size_t, i),
                 g_array_index(other->places, size_t, partners[i]));
    one->is_paired = other->is_paired = true;
}

/* Pairs the lanes that are left and have this digest in common, in their order. */
static void pair_lanes(struct pairing *pairing, GArray *ones, GArray *others, size_t digest)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);

    for (guint i = 0; i < others->len; i++) {
        struct lane *other = &g_array_index(others, struct lane, i);

        if (!g_hash_table_contains(waiting, &other->digests[digest]))
            g_hash_table_insert(waiting, &other->digests[digest], g_queue_new());
        if (!other->is_paired)
            g_queue_push_tail(g_hash_table_lookup(waiting, &other->digests[digest]), other);
    }
    for (guint i = 0; i < ones->len; i++) {
        struct lane *one = &g_array_index(ones, struct lane, i);
        GQueue *alike = g_hash_table_lookup(waiting, &one->digests[digest]);

        if (!one->is_paired && alike && alike->length)
            align_lanes(pairing, one, g_queue_pop_head(alike));
    }
}

size_t clr_pair_parameter(const struct clr_kernel *one, size_t index,
                          const struct clr_kernel *other)
{
    if (one->count == other->count || !*one->params[index].name)
        return index < other->count ? index : CLR_UNPAIRED;
    for (size_t i = 0; i < other->count; i++)
        if (one->params[index].name == other->params[i].name)
            return i;
    return CLR_UNPAIRED;
}

/* For each side, the table has 1 + the index of the step that creates a memory with contents. */
static void pair_creations(struct pairing *pairing, GHashTable *const *creations,
                           struct clr_memory *one, struct clr_memory *other)
{
    size_t first;
    size_t second;

    if (!one || !other)
        return;
    first = GPOINTER_TO_SIZE(g_hash_table_lookup(creations[0], clr_memory_owner(one)));
    second = GPOINTER_TO_SIZE(g_hash_table_lookup(creations[1], clr_memory_owner(other)));
    if (first && second && pairing->partners[first - 1] == CLR_UNPAIRED &&
        !pairing->is_taken[second - 1])
        pair(pairing, first - 1, second - 1);
}

static void pair_creations_of(struct pairing *pairing, GHashTable *const *creations,
                              const struct clr_step *one, const struct clr_step *other)
{
    if (clr_step_has_transfer(one)) {
        pair_creations(pairing, creations, one->transfer->from.memory,
                       other->transfer->from.memory);
        pair_creations(pairing, creations, one->transfer->to.memory, other->transfer->to.memory);
    }
    for (size_t i = 0; one->kind == CLR_OP_LAUNCH && i < one->launch->kernel->count; i++) {
        size_t index = clr_pair_parameter(one->launch->kernel, i, other->launch->kernel);
        const struct clr_value *first = clr_step_argument(pairing->sides[0], one, i);
        const struct clr_value *second =
            index == CLR_UNPAIRED ? NULL : clr_step_argument(pairing->sides[1], other, index);

        if (second && first->kind == CLR_VALUE_MEMORY && second->kind == CLR_VALUE_MEMORY)
            pair_creations(pairing, creations, first->memory, second->memory);
    }
}

static GHashTable *index_creations(const struct clr_steps *steps)
{
    GHashTable *creations = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < steps->list->len; i++) {
        const struct clr_step *step = clr_step_at(steps, i);

        if (step->kind == CLR_OP_WRITE && step->transfer->way == CLR_INPUT_BY_CREATION)
            g_hash_table_insert(creations, step->transfer->to.memory, GSIZE_TO_POINTER(i + 1));
    }
    return creations;
}

static void pair_steps_without_queue(struct pairing *pairing)
{
    const struct clr_steps *one = pairing->sides[0];
    const struct clr_steps *other = pairing->sides[1];
    g_autoptr(GHashTable) first = index_creations(one);
    g_autoptr(GHashTable) second = index_creations(other);
    g_autoptr(GArray) rest = new_lanes(2);
    struct lane *lanes = (struct lane *)(void *)rest->data;

    for (size_t i = 0; i < one->list->len; i++)
        if (clr_step_at(one, i)->queue && pairing->partners[i] != CLR_UNPAIRED)
            pair_creations_of(pairing, (GHashTable *[]){first, second}, clr_step_at(one, i),
                              clr_step_at(other, pairing->partners[i]));
    for (size_t i = 0; i < one->list->len; i++)
        if (!clr_step_at(one, i)->queue && pairing->partners[i] == CLR_UNPAIRED)
            add_to_lane(&lanes[0], clr_step_at(one, i), i);
    for (size_t i = 0; i < other->list->len; i++)
        if (!clr_step_at(other, i)->queue && !pairing->is_taken[i])
            add_to_lane(&lanes[1], clr_step_at(other, i), i);
    align_lanes(pairing, &lanes[0], &lanes[1]);
}

size_t *clr_pair_steps(const struct clr_steps *one, const struct clr_steps *other)
{
    g_autofree bool *is_taken = g_new0(bool, other->list->len + 1);
    struct pairing pairing = {{one, other}, g_new(size_t, one->list->len + 1), is_taken};
    g_autoptr(GArray) ones = lanes_of_queues(one, one->queues->len != other->queues->len);
    g_autoptr(GArray) others = lanes_of_queues(other, one->queues->len != other->queues->len);

    for (size_t i = 0; i < one->list->len; i++)
        pairing.partners[i] = CLR_UNPAIRED;
    for (size_t i = 0; i < CLR_COUNT(((struct lane *)0)->digests); i++)
        pair_lanes(&pairing, ones, others, i);
    pair_steps_without_queue(&pairing);
    return pairing.partners;
}
