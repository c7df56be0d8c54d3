#include "tools/view/array_budget.h"

#include "report/viewer_page.h"

#include <xxhash.h>

enum {
    SAMPLE_SIZE = 16 << 10, /* An array that does not fit keeps at least this much of its start. */
    SAMPLE_SHARE = 8,       /* Those starts get at least one part in so many of the room. */
};

struct clr_array_budget *clr_array_budget_new(const struct clr_array_list *list,
                                              struct clr_reader *reader, uint64_t room)
{
    struct clr_array_budget budget = {
        .list = list,
        .reader = reader,
        .room = room,
        .holders = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .blocks = g_string_new(NULL),
    };

    return g_memdup2(&budget, sizeof budget);
}

void clr_array_budget_free(struct clr_array_budget *budget)
{
    g_hash_table_unref(budget->holders);
    g_string_free(budget->blocks, true);
    g_free(budget);
}

static bool share_block(const struct clr_array_budget *budget, struct clr_page_array *array,
                        uint64_t digest)
{
    const struct clr_page_array *holder = g_hash_table_lookup(budget->holders, &digest);

    if (!holder)
        return false;
    array->block = holder->block;
    array->held = holder->held;
    return true;
}

static void add_block(struct clr_array_budget *budget, struct clr_page_array *array,
                      uint64_t digest, const void *bytes, size_t size)
{
    g_autofree char *id = NULL;

    array->block = g_hash_table_size(budget->holders);
    array->held = size;
    id = g_strdup_printf("array%zu", array->block);
    clr_add_block(budget->blocks, id, bytes, size);
    g_hash_table_insert(budget->holders, g_memdup2(&digest, sizeof digest), array);
    budget->room -= size;
}

/* A trace stores equal pieces once, so their numbers tell equal arrays without loading them. */
static uint64_t digest_of(const struct clr_page_array *array)
{
    const struct clr_payload *data = &array->data;
    uint64_t seed = XXH3_64bits((size_t[]){array->offset, array->size}, 2 * sizeof(size_t));

    if (data->bytes)
        return XXH3_64bits_withSeed(data->bytes, data->size, seed);
    return XXH3_64bits_withSeed(data->runs.items, data->runs.count * sizeof(uint64_t), seed);
}

/* Holds its first `size` bytes, unless the page has an equal array. */
static int hold(struct clr_array_budget *budget, struct clr_page_array *array, size_t size,
                struct clr_error *err)
{
    size_t skipped = array->offset % CLR_PIECE_SIZE;
    g_autofree char *bytes = NULL;

    if (array->held || !array->data.size || share_block(budget, array, digest_of(array)) || !size)
        return 0;
    bytes = clr_reader_load_part(budget->reader, &array->data, array->offset - skipped,
                                 skipped + size, err);
    if (!bytes)
        return -1;
    add_block(budget, array, digest_of(array), bytes + skipped, size);
    return 0;
}

int clr_hold_chosen_arrays(struct clr_array_budget *budget, struct clr_error *err)
{
    const struct clr_texts *names = &budget->list->chosen;

    for (size_t i = 0; i < names->count; i++) {
        struct clr_page_array *array = clr_array_list_find(budget->list, names->items[i]);

        if (!array)
            return clr_fail(err, CLR_BAD_INPUT,
                            "--buffer %s: the trace has no such upload or output; `clreplay info "
                            "--all` lists them, as write0 or read0",
                            names->items[i]);
        if (hold(budget, array, MIN(array->size, budget->room), err) < 0)
            return -1;
    }
    return 0;
}

/* The replay after a fault sends its snapshots a second time. */
void clr_hold_snapshot(struct clr_array_budget *budget,
                       const struct clr_argument_contents_message *snapshot)
{
    const GPtrArray *snapshots = budget->list->of[CLR_ARRAY_SNAPSHOT];

    for (guint i = 0; i < snapshots->len; i++) {
        struct clr_page_array *array = snapshots->pdata[i];
        size_t size = MIN(snapshot->data.size, array->size);

        if (array->number != snapshot->launch || array->argument != snapshot->argument ||
            array->held || share_block(budget, array, snapshot->digest))
            continue;
        if (size && budget->room && snapshot->data.bytes)
            add_block(budget, array, snapshot->digest, snapshot->data.bytes,
                      MIN(size, budget->room));
    }
}

/* What a program starts with and what it ends with matter most, so this works inwards from the
 * last output and the first upload. */
static GPtrArray *by_interest(const struct clr_array_budget *budget)
{
    const GPtrArray *uploads = budget->list->of[CLR_ARRAY_UPLOAD];
    const GPtrArray *outputs = budget->list->of[CLR_ARRAY_OUTPUT];
    GPtrArray *order = g_ptr_array_new();

    for (guint i = 0; i < MAX(uploads->len, outputs->len); i++) {
        if (i < outputs->len)
            g_ptr_array_add(order, outputs->pdata[i % 2 ? i / 2 : outputs->len - 1 - i / 2]);
        if (i < uploads->len)
            g_ptr_array_add(order, uploads->pdata[i % 2 ? uploads->len - 1 - i / 2 : i / 2]);
    }
    return order;
}

/* Returns how much of the room to keep for the starts of arrays that do not fit. */
static uint64_t room_for_samples(const struct clr_array_budget *budget, const GPtrArray *order)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    uint64_t needed = 0;

    for (guint i = 0; i < order->len; i++) {
        const struct clr_page_array *array = order->pdata[i];

        if (!array->held && array->data.size &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(digest_of(array))))
            needed += array->size;
    }
    return needed > budget->room ? budget->room / SAMPLE_SHARE : 0;
}

int clr_hold_other_arrays(struct clr_array_budget *budget, struct clr_error *err)
{
    g_autoptr(GPtrArray) order = by_interest(budget);
    uint64_t kept = room_for_samples(budget, order);
    uint64_t remaining = 0;

    for (guint i = 0; i < order->len; i++) {
        struct clr_page_array *array = order->pdata[i];

        if (hold(budget, array, array->size <= budget->room - kept ? array->size : 0, err) < 0)
            return -1;
        remaining += !array->held && array->data.size ? 1 : 0;
    }
    for (guint i = 0; i < order->len; i++) {
        struct clr_page_array *array = order->pdata[i];
        uint64_t share;

        if (array->held || !array->data.size)
            continue;
        share = MIN(MAX(budget->room / MAX(remaining, 1), SAMPLE_SIZE), budget->room);
        remaining--;
        if (hold(budget, array, MIN(array->size, share), err) < 0)
            return -1;
    }
    return 0;
}

struct clr_array_counts clr_count_arrays(const struct clr_array_list *list)
{
    struct clr_array_counts counts = {.left_out = list->unlisted};

    for (enum clr_array_role role = 0; role < CLR_ARRAY_ROLES; role++) {
        for (guint i = 0; i < list->of[role]->len; i++) {
            const struct clr_page_array *array = list->of[role]->pdata[i];

            if (array->held == array->size)
                counts.whole++;
            else if (array->held)
                counts.cut++;
            else if (array->data.size || role == CLR_ARRAY_SNAPSHOT)
                counts.left_out++;
        }
    }
    return counts;
}
