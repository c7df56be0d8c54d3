#include "baseline/evidence.h"

#include <xxhash.h>

enum {
    WORD = 4,
    LINE = 64,
    PAGE = 4096,
    LINES_FOR_A_SAMPLE = 6,
    MAX_SAMPLES = 32,
    MAX_DENSE_LINES = 16,
};

struct changed_line {
    size_t offset;
    uint32_t words; /* It has a bit for each that has changed. */
};

uint64_t clr_stored_digest(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

struct clr_comparator clr_plain_comparator(struct clr_probe_cache *probes,
                                           const struct clr_output *view)
{
    return clr_comparator_for(&(struct clr_tolerances){0}, probes, view);
}

/* Defines two functions for the real numbers of that many bits. Most arrays have no number that
 * needs another form, so the first is a loop without branches. */
#define DEFINE_PLAIN_FORM(bits, infinity) \
    static uint##bits##_t plain_form_##bits(uint##bits##_t number) \
    { \
        uint##bits##_t most = UINT##bits##_MAX >> 1; \
        uint##bits##_t magnitude = number & most; \
\
        if (!magnitude) \
            return 0; \
        return magnitude > (infinity) ? most : number; \
    } \
    static bool find_other_forms_##bits(const unsigned char *bytes, size_t size, \
                                        unsigned char *plain) \
    { \
        uint##bits##_t number; \
        uint##bits##_t others = 0; \
\
        for (size_t at = 0; !plain && at + sizeof number <= size; at += sizeof number) { \
            memcpy(&number, bytes + at, sizeof number); \
            others |= (uint##bits##_t)(number ^ plain_form_##bits(number)); \
        } \
        for (size_t at = 0; plain && at + sizeof number <= size; at += sizeof number) { \
            memcpy(&number, bytes + at, sizeof number); \
            number = plain_form_##bits(number); \
            memcpy(plain + at, &number, sizeof number); \
        } \
        return others; \
    }
DEFINE_PLAIN_FORM(16, 0x7c00U)
DEFINE_PLAIN_FORM(32, 0x7f800000U)
DEFINE_PLAIN_FORM(64, 0x7ff0000000000000U)

/* It writes the plain forms to `plain` or, if that is NULL, returns whether any is another. */
static bool find_other_forms(const struct clr_scalar *scalar, const unsigned char *bytes,
                             size_t size, unsigned char *plain)
{
    if (scalar->family != CLR_REAL)
        return false;
    if (scalar->size == sizeof(uint16_t))
        return find_other_forms_16(bytes, size, plain);
    if (scalar->size == sizeof(uint32_t))
        return find_other_forms_32(bytes, size, plain);
    return find_other_forms_64(bytes, size, plain);
}

uint64_t clr_plain_digest(const struct clr_comparator *plain, const unsigned char *bytes,
                          size_t size, uint64_t digest)
{
    g_autofree unsigned char *copy = NULL;

    if (!size || (!plain->layout.size && !find_other_forms(plain->scalar, bytes, size, NULL)))
        return digest;
    copy = g_memdup2(bytes, size);
    find_other_forms(plain->scalar, bytes, size, copy);
    clr_comparator_clear_padding(plain, copy, size);
    return clr_stored_digest(copy, size);
}

GArray *clr_changes_new(void)
{
    return g_array_new(false, false, sizeof(struct changed_line));
}

static uint32_t changed_words(const unsigned char *old, const unsigned char *bytes, size_t size)
{
    uint32_t words = 0;
    size_t at = 0;

    for (; at + WORD <= size; at += WORD)
        words |= (uint32_t)(memcmp(old + at, bytes + at, WORD) != 0) << at / WORD;
    if (at < size && memcmp(old + at, bytes + at, size - at) != 0)
        words |= 1U << at / WORD;
    return words;
}

size_t clr_take_changes(unsigned char *old, const unsigned char *bytes, size_t size,
                        GArray *changes)
{
    size_t changed = 0;

    g_array_set_size(changes, 0);
    for (size_t page = 0; page < size; page += PAGE) {
        size_t end = MIN(page + PAGE, size);

        if (memcmp(old + page, bytes + page, end - page) == 0)
            continue;
        for (size_t at = page; at < end; at += LINE) {
            struct changed_line line = {at,
                                        changed_words(old + at, bytes + at, MIN(LINE, end - at))};

            if (line.words)
                g_array_append_val(changes, line);
            changed += WORD * (size_t)__builtin_popcount(line.words);
        }
        memcpy(old + page, bytes + page, end - page);
    }
    return changed;
}

size_t clr_mark_changes(GByteArray *marks, const GArray *changes)
{
    size_t added = 0;

    for (guint i = 0; i < changes->len; i++) {
        size_t line = g_array_index(changes, struct changed_line, i).offset / LINE;
        guint8 bit = (guint8)(1U << line % CHAR_BIT);

        while (marks->len <= line / CHAR_BIT)
            g_byte_array_append(marks, (const guint8[LINE]){0}, LINE);
        added += marks->data[line / CHAR_BIT] & bit ? 0 : LINE;
        marks->data[line / CHAR_BIT] |= bit;
    }
    return added;
}

/* A sample is its index among all of its size, in four bytes, and then its own bytes. */
static void add_sample(GByteArray *samples, const struct clr_stored_entry *entry,
                       const unsigned char *bytes, size_t offset)
{
    size_t index = offset / entry->sample_size;
    uint32_t stored = GUINT32_TO_LE((uint32_t)index);

    if (index > UINT32_MAX || index >= entry->size / entry->sample_size)
        return;
    g_byte_array_append(samples, (const guint8 *)&stored, sizeof stored);
    g_byte_array_append(samples, bytes + index * entry->sample_size, (guint)entry->sample_size);
}

/* Each stretch of the changed lines gives one of them, and successive entries choose others. Bytes
 * may stand for any type, so their samples are as wide as the widest. */
void clr_take_samples(struct clr_stored_entry *entry, GByteArray *samples,
                      const struct clr_comparator *plain, const unsigned char *bytes,
                      const GArray *changes, bool are_dense)
{
    size_t count = are_dense ? MAX_DENSE_LINES
                             : CLAMP(changes->len / LINES_FOR_A_SAMPLE, 1, (guint)MAX_SAMPLES);
    size_t scalar_size = plain->scalar->size;

    count = MIN(count, changes->len);
    entry->sample_size = scalar_size > 1 && scalar_size <= WORD ? WORD : 2 * WORD;
    for (size_t i = 0; i < count; i++) {
        uint64_t chance = XXH3_64bits_withSeed(&i, sizeof i, entry->step);
        size_t first = i * changes->len / count;
        size_t length = (i + 1) * changes->len / count - first;
        struct changed_line line =
            g_array_index(changes, struct changed_line, first + chance % length);
        size_t word = (chance >> 32) % (LINE / WORD);

        while (!(line.words >> word & 1))
            word = (word + 1) % (LINE / WORD);
        if (!are_dense)
            add_sample(samples, entry, bytes, line.offset + word * WORD);
        for (size_t at = 0; are_dense && at < LINE; at += entry->sample_size)
            add_sample(samples, entry, bytes, line.offset + at);
    }
    entry->samples = (struct clr_payload){.size = samples->len, .bytes = samples->data};
}

void clr_put_samples(const struct clr_stored_entry *entry, unsigned char *bytes)
{
    const unsigned char *samples = entry->samples.bytes;
    size_t size = entry->sample_size;
    uint32_t index;

    for (size_t at = 0; size && at + sizeof index + size <= entry->samples.size;
         at += sizeof index + size) {
        memcpy(&index, samples + at, sizeof index);
        index = GUINT32_FROM_LE(index);
        if (index < entry->size / size)
            memcpy(bytes + index * size, samples + at + sizeof index, size);
    }
}
