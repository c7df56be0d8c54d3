#include "graph/resolve/changes.h"

#include "graph/resolve/elements.h"

enum {
    PART = 16 * CLR_PIECE_SIZE, /* So many bytes are compared at a time. */
    BLOCK = 64,
    MAX_UPLOAD = 8 << 20,
    MAX_STRIDE = 1 << 20,
    /* Each change is a command in a replay. Up to the first number they are always kept apart. */
    FEW_CHANGES = 64,
    MAX_CHANGES = 4096,
};

struct search {
    struct clr_changes *changes;
    size_t size;
    struct clr_span open; /* This stretch may still grow. */
    size_t changed;       /* So many bytes have changed. */
};

/* The stretches of one change in an image must be a box. */
static bool can_repeat(const struct clr_changes *changes, const struct clr_change *change,
                       size_t stride, size_t end)
{
    if (!changes->row)
        return stride <= MAX_STRIDE;
    return stride == changes->row && change->begin % stride + change->width <= stride &&
           change->begin / changes->slice == (end - 1) / changes->slice;
}

static void close_stretch(struct search *search)
{
    GArray *list = search->changes->list;
    struct clr_span span = search->open;
    struct clr_change change = {.begin = span.begin, .width = span.end - span.begin, .count = 1};
    struct clr_change *last =
        list->len ? &g_array_index(list, struct clr_change, list->len - 1) : NULL;
    size_t stride = !last ? 0 : last->count > 1 ? last->stride : span.begin - last->begin;

    search->changed += change.width;
    if (!change.width || list->len > MAX_CHANGES)
        return;
    if (last && last->width == change.width && span.begin == last->begin + last->count * stride &&
        can_repeat(search->changes, last, stride, span.end)) {
        last->stride = stride;
        last->count++;
    } else {
        g_array_append_val(list, change);
    }
}

/* Adds the whole element that has the byte at `offset`. */
static void add_element(struct search *search, size_t offset, size_t size)
{
    size_t lead = (search->changes->start + offset) % size;
    struct clr_span span = {offset - MIN(lead, offset), MIN(offset + size - lead, search->size)};

    if (span.begin > search->open.end) {
        close_stretch(search);
        search->open.begin = span.begin;
    }
    search->open.end = MAX(search->open.end, span.end);
}

/* A replay may have to translate a pointer, and finds only whole ones. */
static bool is_in_pointer(const struct clr_changes *changes, struct clr_span part,
                          const char *bytes, size_t offset)
{
    size_t lead = (changes->start + offset) % sizeof(size_t);
    size_t word;

    if (!changes->addresses.end || lead > offset - part.begin ||
        offset - lead + sizeof word > part.end)
        return false;
    memcpy(&word, bytes + (offset - lead - part.begin), sizeof word);
    return changes->addresses.begin <= word && word <= changes->addresses.end;
}

/* The fast way over elements that have all changed. It stops before the last of them, which may be
 * half a pointer. */
static size_t skip_changed(const char *before, const char *after, struct clr_span rest,
                           size_t element)
{
    uint64_t mask = element < sizeof mask ? ((uint64_t)1 << CHAR_BIT * element) - 1 : UINT64_MAX;
    size_t last = rest.begin;

    for (size_t at = rest.begin; at + MAX(element, sizeof mask) <= rest.end; at += element) {
        uint64_t one;
        uint64_t other;

        memcpy(&one, before + at, sizeof one);
        memcpy(&other, after + at, sizeof other);
        if (!((one ^ other) & mask))
            break;
        last = at;
    }
    return last;
}

static void compare_part(struct search *search, struct clr_span part, const char *before,
                         const char *after)
{
    const struct clr_changes *changes = search->changes;
    size_t size = part.end - part.begin;
    size_t element = changes->element;

    if (element == 1 && !changes->row && changes->start % sizeof(float) == 0 &&
        clr_holds_floats(before, size) && clr_holds_floats(after, size))
        element = sizeof(float);
    for (size_t at = MAX(part.begin, search->open.end) - part.begin; at < size;) {
        if (at % BLOCK == 0 && size - at >= BLOCK && memcmp(before + at, after + at, BLOCK) == 0) {
            at += BLOCK;
        } else if (before[at] == after[at]) {
            at++;
        } else {
            bool is_pointer = is_in_pointer(changes, part, after, part.begin + at);

            add_element(search, part.begin + at, is_pointer ? sizeof(size_t) : element);
            at = search->open.end - part.begin;
            at = skip_changed(before, after, (struct clr_span){at, size}, element);
            search->open.end = part.begin + at;
        }
    }
}

static bool is_most_of(size_t part, size_t whole)
{
    return part >= whole - whole / 4;
}

/* A host that has changed most of a range, but for many scattered elements, has overwritten all of
 * it: those were equal by chance. */
static void join_scattered(struct search *search)
{
    struct clr_changes *changes = search->changes;
    struct clr_change *first = &g_array_index(changes->list, struct clr_change, 0);
    struct clr_span all = {first->begin, search->open.end};
    bool overwritten = is_most_of(search->changed, all.end - all.begin);

    if (!overwritten && changes->list->len <= MAX_CHANGES)
        return;
    *first = (struct clr_change){.begin = all.begin, .width = all.end - all.begin, .count = 1};
    g_array_set_size(changes->list, 1);
    changes->is_merged = !overwritten;
}

/* Equal pieces are stored once. */
static bool has_same_pieces(const struct clr_numbers *one, const struct clr_numbers *other)
{
    return one->count && one->count == other->count &&
           memcmp(one->items, other->items, one->count * sizeof *one->items) == 0;
}

int clr_changes_find(struct clr_changes *changes, struct clr_reader *reader,
                     const struct clr_payload *before, const struct clr_payload *after,
                     struct clr_error *err)
{
    struct search search = {.changes = changes, .size = after->size};

    changes->list = g_array_new(false, false, sizeof(struct clr_change));
    if (has_same_pieces(&before->runs, &after->runs))
        return 0;
    for (size_t at = 0; at < search.size; at += PART) {
        size_t size = MIN(search.size - at, PART);
        g_autofree char *old = clr_reader_load_part(reader, before, at, size, err);
        g_autofree char *new = old ? clr_reader_load_part(reader, after, at, size, err) : NULL;

        if (!new)
            return -1;
        compare_part(&search, (struct clr_span){at, at + size}, old, new);
    }
    close_stretch(&search);
    if (changes->list->len > FEW_CHANGES)
        join_scattered(&search);
    return 0;
}

struct clr_change clr_changes_take_box(const struct clr_changes *changes, struct clr_change *rest)
{
    struct clr_change box = *rest;
    size_t row = changes->row;

    if (rest->count > 1) {
        /* NVIDIA refuses a rectangle whose last row's pitch ends past the buffer, so in a buffer
         * the last stretch goes alone. */
        box.count = MIN(row ? rest->count : rest->count - 1, MAX(MAX_UPLOAD / rest->width, 1));
        rest->begin += box.count * box.stride;
        rest->count -= box.count;
        return box;
    }
    if (row && box.begin % row == 0 && box.width >= row) {
        box.count = MIN(box.width, changes->slice - box.begin % changes->slice) / row;
        box.count = MIN(box.count, MAX(MAX_UPLOAD / row, 1));
        box.width = box.stride = row;
    } else {
        box.width = MIN(box.width, row ? row - box.begin % row : MAX_UPLOAD);
    }
    rest->begin += box.count * box.width;
    rest->width -= box.count * box.width;
    rest->count = rest->width > 0;
    return box;
}
