#include "tools/export/observations.h"

#include <string.h>

static const char mark[16] = "\nclreplay notes ";

static void *key_of(uint64_t action, uint64_t what)
{
    return GSIZE_TO_POINTER(action * CLR_OBSERVED_KINDS + what);
}

/* The driver writes to the same log, between the notes. */
GHashTable *clr_observations_read(GBytes *log)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    size_t size;
    const char *bytes = g_bytes_get_data(log, &size);
    struct {
        uint64_t action, what, size;
    } note;

    for (size_t at = 0; at < size; at += note.size) {
        const char *found = memmem(bytes + at, size - at, mark, sizeof mark);

        if (!found || (size_t)(bytes + size - found) < sizeof mark + sizeof note)
            break;
        memcpy(&note, found + sizeof mark, sizeof note);
        at = (size_t)(found - bytes) + sizeof mark + sizeof note;
        if (note.size > size - at)
            break;
        g_hash_table_insert(table, key_of(note.action, note.what),
                            g_bytes_new_from_bytes(log, at, note.size));
    }
    return table;
}

GBytes *clr_observation(GHashTable *observations, uint64_t action, enum clr_observed what)
{
    return observations ? g_hash_table_lookup(observations, key_of(action, what)) : NULL;
}
