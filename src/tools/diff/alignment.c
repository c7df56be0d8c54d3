/* The keys are aligned by Myers's shortest edit script. In a loop many such scripts are equally
 * short, so items whose digest occurs once on each side then serve as anchors, as in a patience
 * diff, if that costs no pair. */
#include "tools/diff/alignment.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_EDITS = 1024, UNREACHED = -1 };

/* These are indices in the first sequence and in the second. */
struct point {
    ptrdiff_t x, y;
};

struct aligner {
    struct clr_item *items[2]; /* These are those whose key the other sequence has too. */
    size_t *places[2];         /* Each has this index in its whole sequence. */
    struct point end;
    /* For each number of edits and each diagonal x - y, this has the furthest x. */
    ptrdiff_t *reach;
    size_t *partners;
    size_t pairs;
};

static void pair(struct aligner *aligner, ptrdiff_t x, ptrdiff_t y)
{
    aligner->partners[aligner->places[0][x]] = aligner->places[1][y];
    aligner->pairs++;
}

static ptrdiff_t *reach_at(const struct aligner *aligner, ptrdiff_t edits, ptrdiff_t diagonal)
{
    return &aligner->reach[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* Returns the furthest x at which the last of so many edits can end on this diagonal. */
static ptrdiff_t after_edit(const struct aligner *aligner, struct point size, ptrdiff_t edits,
                            ptrdiff_t diagonal, ptrdiff_t *earlier_diagonal)
{
    ptrdiff_t left = diagonal > -edits ? *reach_at(aligner, edits - 1, diagonal - 1) : UNREACHED;
    ptrdiff_t above = diagonal < edits ? *reach_at(aligner, edits - 1, diagonal + 1) : UNREACHED;
    ptrdiff_t by_removal = left != UNREACHED && left < size.x ? left + 1 : UNREACHED;
    ptrdiff_t by_insertion = above - diagonal <= size.y ? above : UNREACHED;

    *earlier_diagonal = by_removal > by_insertion ? diagonal - 1 : diagonal + 1;
    return edits ? MAX(by_removal, by_insertion) : 0;
}

static void pair_along_path(struct aligner *aligner, struct point from, struct point size,
                            ptrdiff_t edits, ptrdiff_t diagonal)
{
    for (; edits >= 0; edits--) {
        ptrdiff_t earlier;

        for (ptrdiff_t x = after_edit(aligner, size, edits, diagonal, &earlier);
             x < *reach_at(aligner, edits, diagonal); x++)
            pair(aligner, from.x + x, from.y + x - diagonal);
        diagonal = earlier;
    }
}

/* A path is the better for being far, and for leaving both sides with rests of one length. */
static ptrdiff_t merit(struct point reached, struct point size)
{
    return reached.x + reached.y - 2 * ABS(size.x - reached.x - (size.y - reached.y));
}

/* Pairs keys as far as MAX_EDITS lead, and returns where that is. */
static struct point advance(struct aligner *aligner, struct point from, struct point to)
{
    const struct clr_item *one = aligner->items[0] + from.x;
    const struct clr_item *other = aligner->items[1] + from.y;
    struct point size = {to.x - from.x, to.y - from.y};
    struct point best = {0};
    ptrdiff_t edits = -1;

    while (edits < MAX_EDITS && (best.x < size.x || best.y < size.y)) {
        best = (struct point){UNREACHED, UNREACHED};
        edits++;
        for (ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
            ptrdiff_t x = after_edit(aligner, size, edits, diagonal, &(ptrdiff_t){0});

            while (x != UNREACHED && x < size.x && x - diagonal < size.y &&
                   one[x].key == other[x - diagonal].key)
                x++;
            *reach_at(aligner, edits, diagonal) = x;
            if (x != UNREACHED && (best.x == UNREACHED || merit((struct point){x, x - diagonal},
                                                                size) > merit(best, size)))
                best = (struct point){x, x - diagonal};
        }
    }
    pair_along_path(aligner, from, size, edits, best.x - best.y);
    return (struct point){from.x + best.x, from.y + best.y};
}

static bool are_equal(const struct aligner *aligner, ptrdiff_t x, ptrdiff_t y)
{
    return aligner->items[0][x].key == aligner->items[1][y].key &&
           aligner->items[0][x].digest == aligner->items[1][y].digest;
}

static void align_between(struct aligner *aligner, struct point from, struct point to)
{
    while (from.x < to.x && from.y < to.y && are_equal(aligner, from.x, from.y))
        pair(aligner, from.x++, from.y++);
    while (from.x < to.x && from.y < to.y && are_equal(aligner, to.x - 1, to.y - 1))
        pair(aligner, --to.x, --to.y);
    while (from.x < to.x && from.y < to.y)
        from = advance(aligner, from, to);
}

/* Maps each digest to its item if that is the only one, and else to NULL. */
static GHashTable *index_digests(struct clr_item *items, ptrdiff_t count)
{
    GHashTable *table = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (ptrdiff_t i = 0; i < count; i++)
        if (!g_hash_table_insert(table, &items[i].digest, &items[i]))
            g_hash_table_insert(table, &items[i].digest, NULL);
    return table;
}

struct anchor {
    struct point at;
    const struct anchor *before;
};

/* Fills `anchors`, and returns the last of their longest chain that rises on both sides. */
static const struct anchor *find_anchors(const struct aligner *aligner, struct anchor *anchors)
{
    g_autoptr(GHashTable) ones = index_digests(aligner->items[0], aligner->end.x);
    g_autoptr(GHashTable) others = index_digests(aligner->items[1], aligner->end.y);
    /* For each length, this has the chain that ends lowest. */
    g_autofree const struct anchor **ends =
        g_new0(const struct anchor *, (size_t)aligner->end.x + 1);
    size_t longest = 0;

    for (ptrdiff_t x = 0; x < aligner->end.x; x++) {
        const uint64_t *digest = &aligner->items[0][x].digest;
        const struct clr_item *other = g_hash_table_lookup(others, digest);
        size_t low = 0;

        if (!other || !g_hash_table_lookup(ones, digest) || other->key != aligner->items[0][x].key)
            continue;
        anchors[x].at = (struct point){x, other - aligner->items[1]};
        for (size_t high = longest; low < high;) {
            size_t middle = (low + high + 1) / 2;

            if (ends[middle]->at.y < anchors[x].at.y)
                low = middle;
            else
                high = middle - 1;
        }
        anchors[x].before = ends[low];
        ends[low + 1] = &anchors[x];
        longest = MAX(longest, low + 1);
    }
    return ends[longest];
}

static void align_at_anchors(struct aligner *aligner)
{
    g_autofree struct anchor *anchors = g_new(struct anchor, (size_t)aligner->end.x + 1);
    struct point to = aligner->end;

    for (const struct anchor *last = find_anchors(aligner, anchors); last; last = last->before) {
        align_between(aligner, (struct point){last->at.x + 1, last->at.y + 1}, to);
        pair(aligner, last->at.x, last->at.y);
        to = last->at;
    }
    align_between(aligner, (struct point){0}, to);
}

static ptrdiff_t keep_common(struct aligner *aligner, size_t side, struct clr_sequence own,
                             struct clr_sequence other)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_int64_hash, g_int64_equal);
    ptrdiff_t count = 0;

    aligner->items[side] = g_new(struct clr_item, own.count + 1);
    aligner->places[side] = g_new(size_t, own.count + 1);
    for (size_t i = 0; i < other.count; i++)
        g_hash_table_add(keys, (void *)&other.items[i].key);
    for (size_t i = 0; i < own.count; i++) {
        if (!g_hash_table_contains(keys, &own.items[i].key))
            continue;
        aligner->items[side][count] = own.items[i];
        aligner->places[side][count++] = i;
    }
    return count;
}

static size_t *begin_pairs(struct aligner *aligner, size_t count)
{
    aligner->pairs = 0;
    aligner->partners = g_new(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        aligner->partners[i] = CLR_UNPAIRED;
    return aligner->partners;
}

size_t *clr_align(struct clr_sequence one, struct clr_sequence other)
{
    size_t rows = MIN(one.count + other.count, MAX_EDITS) + 1;
    struct aligner aligner = {.reach = g_new(ptrdiff_t, rows * (rows + 1) / 2)};
    g_autofree size_t *by_keys = begin_pairs(&aligner, one.count);
    g_autofree size_t *by_anchors = NULL;
    size_t pairs_by_keys;

    aligner.end.x = keep_common(&aligner, 0, one, other);
    aligner.end.y = keep_common(&aligner, 1, other, one);
    align_between(&aligner, (struct point){0}, aligner.end);
    pairs_by_keys = aligner.pairs;
    if ((ptrdiff_t)pairs_by_keys < MAX(aligner.end.x, aligner.end.y)) {
        by_anchors = begin_pairs(&aligner, one.count);
        align_at_anchors(&aligner);
    }
    for (size_t side = 0; side < 2; side++) {
        g_free(aligner.items[side]);
        g_free(aligner.places[side]);
    }
    g_free(aligner.reach);
    return by_anchors && aligner.pairs >= pairs_by_keys ? g_steal_pointer(&by_anchors)
                                                        : g_steal_pointer(&by_keys);
}
