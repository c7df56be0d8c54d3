#include "verify/history.h"

#include "base/files.h"
#include "base/outfile.h"

#include <errno.h>
#include <stdio.h>

/* GVariant types. GLib reads any bytes as such a value, so a damaged file does no harm. */
#define LOCATION_MEMBERS "tttttttdbb"
#define FILE_TYPE "(ta(" LOCATION_MEMBERS "ay))"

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
    g_bytes_unref(((struct clr_location_history *)pointer)->elements);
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

void clr_history_set_elements(struct clr_history *history, struct clr_location_history *location,
                              GBytes *elements)
{
    history->size -= location->elements ? g_bytes_get_size(location->elements) : 0;
    history->size += g_bytes_get_size(elements);
    g_bytes_unref(location->elements);
    location->elements = elements;
}

static void load_location(struct clr_history *history, GVariant *value)
{
    g_autoptr(GVariant) elements = NULL;
    struct clr_location_history loaded = {0};
    struct clr_location_history *location;
    gboolean varies;
    gboolean values_vary;

    g_variant_get(value, "(" LOCATION_MEMBERS "@ay)", &loaded.location.step,
                  &loaded.location.memory, &loaded.differing_replays, &loaded.tracked_replays,
                  &loaded.late_elements, &loaded.values_digest, &loaded.own_new_values,
                  &loaded.own_distance, &varies, &values_vary, &elements);
    location = clr_history_at(history, loaded.location);
    loaded.varies = varies;
    loaded.values_vary = values_vary;
    loaded.elements = location->elements;
    *location = loaded;
    if (g_variant_get_size(elements))
        clr_history_set_elements(history, location, g_variant_get_data_as_bytes(elements));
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

static void add_location(void *key, void *value, void *builder)
{
    const struct clr_location_history *location = value;
    g_autoptr(GBytes) elements =
        location->elements ? g_bytes_ref(location->elements) : g_bytes_new("", 0);

    (void)key;
    g_variant_builder_add(builder, "(" LOCATION_MEMBERS "@ay)", location->location.step,
                          location->location.memory, location->differing_replays,
                          location->tracked_replays, location->late_elements,
                          location->values_digest, location->own_new_values, location->own_distance,
                          (gboolean)location->varies, (gboolean)location->values_vary,
                          g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, elements, true));
}

int clr_history_save(const struct clr_history *history, const char *path, struct clr_error *err)
{
    g_autoptr(GVariant) value = NULL;
    GVariantBuilder locations;

    g_variant_builder_init(&locations, G_VARIANT_TYPE("a(" LOCATION_MEMBERS "ay)"));
    g_hash_table_foreach(history->locations, add_location, &locations);
    value = g_variant_ref_sink(g_variant_new(FILE_TYPE, history->replays, &locations));
    if (clr_write_file(path, g_variant_get_data(value), g_variant_get_size(value), err) < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                                "cannot write %s: %s; set TMPDIR to a larger disk", path,
                                g_strerror(errno));
    return 0;
}
