#include "tools/derive/result_places.h"

#include "graph/resolve/resolver.h"

#include <xxhash.h>

struct pass {
    struct clr_probe_cache *probes;
    GHashTable *places;
    GHashTable *numbers; /* This has each open read's place in order, by its output's number. */
    size_t reads;
};

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;
    const struct clr_output *output = op->transfer.output;
    struct clr_result_place place;
    void *number;

    (void)err;
    if (clr_read_of(op))
        g_hash_table_insert(pass->numbers, GSIZE_TO_POINTER(output->number),
                            GSIZE_TO_POINTER(pass->reads++));
    if (!clr_result_of(op) || !op->transfer.data.size ||
        !g_hash_table_steal_extended(pass->numbers, GSIZE_TO_POINTER(output->number), NULL,
                                     &number))
        return 0;
    place = (struct clr_result_place){
        .number = GPOINTER_TO_SIZE(number),
        .size = output->size,
        .has_writer = output->origin.kernel,
        .comparator = clr_comparator_for(&(struct clr_tolerances){0}, pass->probes, output)};
    g_hash_table_insert(pass->places, GSIZE_TO_POINTER(op->record),
                        g_memdup2(&place, sizeof place));
    return 0;
}

GHashTable *clr_result_places(const char *trace, struct clr_probe_cache *probes,
                              struct clr_error *err)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    struct pass pass = {.probes = probes, .places = places, .numbers = numbers};
    struct clr_reader *reader = clr_reader_open(trace, err);
    int status = reader ? clr_resolve(reader, (struct clr_route){{take, &pass}}, NULL, err) : -1;

    clr_reader_close(reader);
    return status < 0 ? NULL : g_steal_pointer(&places);
}

void clr_digest_output(const void *bytes, size_t size, unsigned char digest[CLR_DIGEST_SIZE])
{
    XXH128_canonical_t canonical;

    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(digest, canonical.digest, CLR_DIGEST_SIZE);
}

bool clr_is_recorded(const void *bytes, size_t size, const void *recorded, bool is_digest)
{
    unsigned char digest[CLR_DIGEST_SIZE];

    if (!is_digest)
        return memcmp(bytes, recorded, size) == 0;
    clr_digest_output(bytes, size, digest);
    return memcmp(digest, recorded, sizeof digest) == 0;
}
