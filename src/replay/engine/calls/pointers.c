#include "replay/engine/calls/pointers.h"

struct move {
    uint64_t from, to, size;
};

/* Programs keep tags in the bits that addresses do not use. */
static const uint64_t address_bits = (UINT64_C(1) << 48) - 1;

void clr_pointers_init(struct clr_pointers *pointers)
{
    *pointers = (struct clr_pointers){.forward = g_array_new(false, false, sizeof(struct move)),
                                      .back = g_array_new(false, false, sizeof(struct move))};
}

/* How many of the moves start at or before this address. */
static guint rank(const GArray *moves, uint64_t address)
{
    guint low = 0;
    guint high = moves->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(moves, struct move, middle).from <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A pointer may be to the end of its allocation. */
static const struct move *move_of(const GArray *moves, uint64_t address)
{
    guint count = rank(moves, address);
    const struct move *move = count ? &g_array_index(moves, struct move, count - 1) : NULL;

    return move && address - move->from <= move->size ? move : NULL;
}

static void insert(GArray *moves, struct move move)
{
    guint place = rank(moves, move.from + move.size - 1);

    while (place && g_array_index(moves, struct move, place - 1).from +
                            g_array_index(moves, struct move, place - 1).size >
                        move.from)
        g_array_remove_index(moves, --place);
    g_array_insert_val(moves, place, move);
}

void clr_pointers_add(struct clr_pointers *pointers, uint64_t recorded, const void *now,
                      size_t size)
{
    insert(pointers->forward, (struct move){.from = recorded, .to = (uintptr_t)now, .size = size});
    insert(pointers->back, (struct move){.from = (uintptr_t)now, .to = recorded, .size = size});
}

static void remove_move(GArray *moves, uint64_t from, uint64_t to)
{
    const struct move *move = move_of(moves, from);

    if (move && move->from == from && move->to == to)
        g_array_remove_index(moves, rank(moves, from) - 1);
}

void clr_pointers_remove(struct clr_pointers *pointers, uint64_t recorded, const void *now)
{
    remove_move(pointers->forward, recorded, (uintptr_t)now);
    remove_move(pointers->back, (uintptr_t)now, recorded);
}

static void translate(const GArray *moves, char *bytes, size_t size)
{
    for (size_t at = 0; moves->len && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        const struct move *move;
        uint64_t word;

        memcpy(&word, bytes + at, sizeof word);
        move = word > address_bits ? NULL : move_of(moves, word);
        if (move)
            memcpy(bytes + at, &(uint64_t){move->to + (word - move->from)}, sizeof word);
    }
}

static bool has_odd_pointer(const GArray *moves, const char *bytes, size_t size, size_t skipped)
{
    const struct move *last = &g_array_index(moves, struct move, moves->len - 1);
    uint64_t lowest = g_array_index(moves, struct move, 0).from;
    uint64_t span = last->from + last->size - lowest;

    for (size_t at = 0; at + sizeof(uint64_t) <= size; at++) {
        uint64_t word;

        memcpy(&word, bytes + at, sizeof word);
        if ((word & address_bits) - lowest <= span &&
            (at % sizeof word == skipped) == (word > address_bits) &&
            move_of(moves, word & address_bits))
            return true;
    }
    return false;
}

void clr_pointers_translate(struct clr_pointers *pointers, void *bytes, size_t size, size_t phase)
{
    size_t skipped = -phase % sizeof(uint64_t);

    if (!clr_has_pointers(pointers) || skipped > size)
        return;
    if (!pointers->has_seen_odd)
        pointers->has_seen_odd = has_odd_pointer(pointers->forward, bytes, size, skipped);
    translate(pointers->forward, (char *)bytes + skipped, size - skipped);
}

void clr_pointers_translate_back(const struct clr_pointers *pointers, void *bytes, size_t size)
{
    translate(pointers->back, bytes, size);
}
