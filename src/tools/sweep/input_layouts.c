#include "tools/sweep/input_layouts.h"

#include "graph/resolve/recorded_bytes.h"
#include "patch/array_spec.h"
#include "patch/literal.h"
#include "patch/png_reader.h"
#include "patch/target.h"
#include "points/axis.h"

/* Most other pictures differ in these first rows, and need not be decoded further. */
enum { FIRST_ROWS = 4 };

struct upload {
    const struct clr_input_entry *entry;
    const char *bytes;
};

GHashTable *clr_input_pictures_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void clr_input_pictures_add(void *pictures, const char *option, const char *target,
                            const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));
    const char *path = clr_after_prefix(bare, "file:");
    struct clr_target parsed = {0};
    struct clr_error ignored;

    (void)option;
    if (path && clr_is_png_path(path) && clr_target_kind_of(target)->syntax == CLR_TAKES_INPUT &&
        clr_target_parse(&parsed, target, &ignored) == 0 && parsed.first == parsed.last) {
        void *number = GSIZE_TO_POINTER(parsed.first);

        if (!g_hash_table_contains(pictures, number))
            g_hash_table_insert(pictures, number, g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(pictures, number), g_strdup(path));
    }
    clr_target_clear(&parsed);
}

static size_t row_size_of(const struct clr_array *picture)
{
    return picture->shape.sizes[1] * picture->shape.sizes[2] * picture->scalar->size;
}

/* Whether the rows that the picture has are the upload's. The order may be NULL. */
static bool has_rows(const struct upload *upload, const struct clr_array *picture,
                     const char *order)
{
    size_t pitch = upload->entry->size / picture->shape.sizes[0];
    size_t size = row_size_of(picture);
    g_autofree char *row = g_malloc(size);

    for (size_t y = 0; y < g_bytes_get_size(picture->bytes) / size; y++) {
        memcpy(row, (const char *)g_bytes_get_data(picture->bytes, NULL) + y * size, size);
        if (order)
            clr_reorder_channels(row, size, picture->scalar->size, order);
        if (memcmp(row, upload->bytes + y * pitch, size) != 0)
            return false;
    }
    return true;
}

/* Returns the order in which the upload has the first rows, "" if any or several do, or NULL. */
static const char *find_order(const struct upload *upload, GBytes *file, size_t rows)
{
    const char *found = NULL;
    struct clr_array picture;
    struct clr_error ignored;

    if (clr_png_decode(&picture, file, rows, &ignored) < 0)
        return NULL;
    if (picture.shape.sizes[2] < 3 && has_rows(upload, &picture, NULL))
        found = "";
    for (const char *const *order = clr_channel_orders; *order; order++)
        if (strlen(*order) == picture.shape.sizes[2] && has_rows(upload, &picture, *order))
            found = found ? "" : *order;
    g_bytes_unref(picture.bytes);
    return found;
}

static char *spec_of(const struct clr_array *picture, const char *order)
{
    const size_t *sizes = picture->shape.sizes;

    return *order ? g_strdup_printf("%s[%zu,%zu]", order, sizes[0], sizes[1])
                  : g_strdup_printf("[%zu,%zu,%zu]", sizes[0], sizes[1], sizes[2]);
}

static GBytes *read_regular_file(const char *path)
{
    char *bytes;
    gsize size;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                   g_file_get_contents(path, &bytes, &size, NULL)
               ? g_bytes_new_take(bytes, size)
               : NULL;
}

/* Without the recorded picture, the first that fills the upload gives the size for all. Others with
 * as many bytes would be cut into the wrong rows. */
static char *find_spec(const struct upload *upload, const GPtrArray *paths)
{
    size_t size = upload->entry->size;
    g_autofree char *first = NULL;

    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) file = read_regular_file(paths->pdata[i]);
        struct clr_array picture;
        struct clr_error ignored;
        const char *order;

        if (!file || clr_png_decode(&picture, file, 0, &ignored) < 0 ||
            size % picture.shape.sizes[0] || size / picture.shape.sizes[0] < row_size_of(&picture))
            continue;
        order = find_order(upload, file, FIRST_ROWS) ? find_order(upload, file, SIZE_MAX) : NULL;
        if (order)
            return spec_of(&picture, order);
        if (!first && picture.count * picture.scalar->size == size)
            first = spec_of(&picture, "");
    }
    return g_steal_pointer(&first);
}

static char *find_patch(struct clr_reader *reader, const struct clr_catalog *catalog, size_t number,
                        const GPtrArray *paths)
{
    struct clr_error ignored;
    g_autofree char *bytes = NULL;
    g_autofree char *spec = NULL;

    if (number < clr_input_list_count(catalog->inputs))
        bytes = clr_load_input(reader, number, &ignored);
    if (bytes)
        spec =
            find_spec(&(struct upload){clr_input_list_at(catalog->inputs, number), bytes}, paths);
    return spec ? g_strdup_printf("layout:write%zu=%s", number, spec) : NULL;
}

/* The trace may be of a picture that only the program's command line names. */
static void add_arguments(void *number, void *paths, void *program)
{
    (void)number;
    for (const char *const *word = program; word && *word; word++)
        if (clr_is_png_path(*word))
            g_ptr_array_add(paths, g_strdup(*word));
}

static int compare_numbers(const void *one, const void *other)
{
    return clr_compare_uint64(&(uint64_t){GPOINTER_TO_SIZE(one)},
                              &(uint64_t){GPOINTER_TO_SIZE(other)});
}

static char **add_patches(const char *const *own, struct clr_reader *reader,
                          const struct clr_catalog *catalog, GHashTable *pictures)
{
    g_autoptr(GList) numbers = g_list_sort(g_hash_table_get_keys(pictures), compare_numbers);
    g_autoptr(GStrvBuilder) patches = g_strv_builder_new();

    for (const GList *link = numbers; link; link = link->next) {
        g_autofree char *patch = find_patch(reader, catalog, GPOINTER_TO_SIZE(link->data),
                                            g_hash_table_lookup(pictures, link->data));

        if (patch && !(own && g_strv_contains(own, patch)))
            g_strv_builder_add(patches, patch);
    }
    if (own)
        g_strv_builder_addv(patches, (const char **)own);
    return g_strv_builder_end(patches);
}

char **clr_add_input_layouts(GHashTable *pictures, const char *trace,
                             const struct clr_sweep_settings *settings)
{
    struct clr_catalog catalog = {0};
    struct clr_reader *reader;
    struct clr_error ignored;
    char **patches = NULL;

    if (!trace || !g_hash_table_size(pictures))
        return NULL;
    g_hash_table_foreach(pictures, add_arguments, (void *)settings->options.program);
    reader = clr_reader_open(trace, &ignored);
    if (reader && clr_catalog_read(&catalog, reader, &ignored) == 0)
        patches = add_patches(settings->replay.patches, reader, &catalog, pictures);
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
    return patches;
}
