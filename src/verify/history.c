#include "verify/history.h"

#include "base/files.h"
#include "base/outfile.h"

#include <errno.h>
#include <stdio.h>

/* GVariant types. GLib reads any bytes as such a value, so a damaged file does no harm. */
#define LOCATION_MEMBERS "tttttttdbb"
#define LOCATION_TYPE "(" LOCATION_MEMBERS "ayayay)"
#define LOCATION_FORMAT "(" LOCATION_MEMBERS "@ay@ay@ay)"
#define FILE_TYPE "(ta" LOCATION_TYPE ")"

enum { MAX_SIZE = 1 << 30, ARRAYS = 3 };

static guint hash_location(gconstpointer pointer)
{
    const struct clr_location *location = pointer;

    return (guint)(location->step * 31 + location->memory);
}

static gboolean same_location(gconstpointer one, gconstpointer other)
{
    return memcmp(one, other, sizeof(struct clr_location)) == 0;
}

static void free_location(void *pointer)
{
    struct clr_location_history *location = pointer;

    g_bytes_unref(location->elements);
    g_bytes_unref(location->doubt);
    g_bytes_unref(location->sensitivities);
    g_free(pointer);
}

void clr_history_clear(struct clr_history *history)
{
    g_clear_pointer(&history->locations, g_hash_table_unref);
}

static gboolean location_varies(void *key, void *location, void *unused)
{
    (void)key, (void)unused;
    return ((const struct clr_location_history *)location)->varies;
}

bool clr_history_has_varied(const struct clr_history *history)
{
    return history->locations && g_hash_table_find(history->locations, location_varies, NULL);
}

bool clr_history_is_full(const struct clr_history *history)
{
    return history->size >= MAX_SIZE;
}

static void raise_to_doubt(void *key, void *value, void *last)
{
    const struct clr_location_history *location = value;

    (void)key;
    if (location->doubt)
        *(uint64_t *)last = MAX(*(uint64_t *)last, location->location.step);
}

uint64_t clr_history_last_doubt(const struct clr_history *history)
{
    uint64_t last = 0;

    g_hash_table_foreach(history->locations, raise_to_doubt, &last);
    return last;
}

const struct clr_location_history *clr_history_find(const struct clr_history *history,
                                                    struct clr_location location)
{
    return history->locations ? g_hash_table_lookup(history->locations, &location) : NULL;
}

struct clr_location_history *clr_history_at(struct clr_history *history,
                                            struct clr_location location)
{
    struct clr_location_history *found = g_hash_table_lookup(history->locations, &location);

    if (!found) {
        found = g_new0(struct clr_location_history, 1);
        found->location = location;
        g_hash_table_insert(history->locations, &found->location, found);
    }
    return found;
}

void clr_history_set_array(struct clr_history *history, GBytes **place, GBytes *array)
{
    history->size -= *place ? g_bytes_get_size(*place) : 0;
    history->size += g_bytes_get_size(array);
    g_bytes_unref(*place);
    *place = array;
}

static void load_array(struct clr_history *history, GBytes **place, GVariant *array)
{
    if (g_variant_get_size(array))
        clr_history_set_array(history, place, g_variant_get_data_as_bytes(array));
    g_variant_unref(array);
}

static void load_location(struct clr_history *history, GVariant *value)
{
    GVariant *arrays[ARRAYS];
    struct clr_location_history loaded = {0};
    struct clr_location_history *location;
    gboolean varies;
    gboolean values_vary;

    g_variant_get(value, LOCATION_FORMAT, &loaded.location.step, &loaded.location.memory,
                  &loaded.differing_replays, &loaded.tracked_replays, &loaded.late_elements,
                  &loaded.values_digest, &loaded.own_new_values, &loaded.own_distance, &varies,
                  &values_vary, &arrays[0], &arrays[1], &arrays[2]);
    location = clr_history_at(history, loaded.location);
    loaded.varies = varies;
    loaded.values_vary = values_vary;
    loaded.elements = location->elements;
    loaded.doubt = location->doubt;
    loaded.sensitivities = location->sensitivities;
    *location = loaded;
    load_array(history, &location->elements, arrays[0]);
    load_array(history, &location->doubt, arrays[1]);
    load_array(history, &location->sensitivities, arrays[2]);
}

int clr_history_load(struct clr_history *history, const char *path, struct clr_error *err)
{
    g_autoptr(GVariant) file = NULL;
    g_autoptr(GVariant) locations = NULL;
    char *bytes;
    gsize size;

    *history = (struct clr_history){
        .locations = g_hash_table_new_full(hash_location, same_location, NULL, free_location)};
    bytes = clr_read_file(path, &size, err);
    if (!bytes)
        return -1;
    file = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(FILE_TYPE), bytes, size, false, g_free, bytes));
    g_variant_get(file, "(t@*)", &history->replays, &locations);
    for (size_t i = 0; i < g_variant_n_children(locations); i++) {
        g_autoptr(GVariant) location = g_variant_get_child_value(locations, i);

        load_location(history, location);
    }
    return 0;
}

static GVariant *array_variant(GBytes *array)
{
    g_autoptr(GBytes) bytes = array ? g_bytes_ref(array) : g_bytes_new("", 0);

    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true);
}

static void add_location(void *key, void *value, void *builder)
{
    const struct clr_location_history *location = value;

    (void)key;
    g_variant_builder_add(builder, LOCATION_FORMAT, location->location.step,
                          location->location.memory, location->differing_replays,
                          location->tracked_replays, location->late_elements,
                          location->values_digest, location->own_new_values, location->own_distance,
                          (gboolean)location->varies, (gboolean)location->values_vary,
                          array_variant(location->elements), array_variant(location->doubt),
                          array_variant(location->sensitivities));
}

int clr_history_save(const struct clr_history *history, const char *path, struct clr_error *err)
{
    g_autoptr(GVariant) value = NULL;
    GVariantBuilder locations;

    g_variant_builder_init(&locations, G_VARIANT_TYPE("a" LOCATION_TYPE));
    g_hash_table_foreach(history->locations, add_location, &locations);
    value = g_variant_ref_sink(g_variant_new(FILE_TYPE, history->replays, &locations));
    if (clr_write_file(path, g_variant_get_data(value), g_variant_get_size(value), err) < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                                "cannot write %s: %s; set TMPDIR to a larger disk", path,
                                g_strerror(errno));
    return 0;
}
