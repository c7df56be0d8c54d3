#include "tools/sweep/gallery.h"

#include "base/files.h"
#include "patch/named_files.h"
#include "patch/outputs.h"
#include "patch/png_reader.h"
#include "patch/target.h"
#include "report/markup.h"
#include "report/pictures.h"
#include "tools/sweep/page_plots.h"
#include "tools/sweep/stack_file.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_PICTURES = 24, MAX_GALLERIES = 4 };

struct gallery {
    GString *page;
    const struct clr_sweep *sweep;
    const struct clr_ranking *ranking;
    const GArray *scales;
    GArray *rows;
    size_t best;       /* It is SIZE_MAX without a goal. */
    GHashTable *shown; /* the names of the outputs so far */
};

/* Gives the picture of one row of the result file, from the FILE of an OUTPUT=FILE. */
typedef bool read_function(const struct gallery *gallery, const char *assignment, size_t row,
                           struct clr_thumbnail *thumbnail);

/* Finds the text that clr_png_encode gives a picture whose numbers were no bytes. */
static bool find_shades(const char *png, size_t size, struct clr_shades *shades)
{
    static const char key[] = "tEXtRange";
    const unsigned char *found = memmem(png + 1, size - 1, key, sizeof key);
    g_autofree char *text = NULL;
    char *rest;

    if (!found)
        return false;
    /* The text is short, so the last byte of the chunk's length is all of it. */
    rest = (char *)found + sizeof key;
    text = g_strndup(rest, MIN(found[-1] - sizeof "Range", (size_t)(png + size - rest)));
    shades->black = g_ascii_strtod(text, &rest);
    shades->white = g_ascii_strtod(rest, NULL);
    return true;
}

static bool read_png(const char *path, struct clr_thumbnail *thumbnail)
{
    struct clr_array array = {0};
    struct clr_shades shades;
    struct clr_error ignored;
    size_t size = 0;
    char *contents = clr_read_file(path, &size, &ignored);
    g_autoptr(GBytes) png = g_bytes_new_take(contents, contents ? size : 0);
    bool is_picture = contents && clr_png_decode(&array, png, SIZE_MAX, &ignored) == 0 &&
                      clr_thumbnail_make(thumbnail, &array,
                                         find_shades(contents, size, &shades) ? &shades : NULL);

    g_bytes_unref(array.bytes);
    return is_picture;
}

static bool read_saved(const struct gallery *gallery, const char *assignment, size_t row,
                       struct clr_thumbnail *thumbnail)
{
    g_autofree char *point =
        g_strdup_printf("%zu", clr_results_row(&gallery->ranking->table, row)->point);
    g_autofree char *path = clr_save_path(clr_file_of_save(assignment), point);
    struct clr_array array = {0};
    struct clr_error ignored;
    bool is_picture;

    if (!clr_is_typed_path(path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    if (clr_is_png_path(path))
        return read_png(path, thumbnail);
    is_picture =
        clr_array_read(&array, path, &ignored) == 0 && clr_thumbnail_make(thumbnail, &array, NULL);
    g_bytes_unref(array.bytes);
    return is_picture;
}

/* A stack may be larger than the memory, so it is mapped. */
static bool read_stacked(const struct gallery *gallery, const char *assignment, size_t row,
                         struct clr_thumbnail *thumbnail)
{
    const struct clr_sweep_options *options = &gallery->sweep->settings.options;
    g_autofree char *path = clr_stack_path(assignment, options->shard, options->shards);
    struct clr_stack_file file = {.path = path,
                                  .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    g_autoptr(GMappedFile) mapped = NULL;
    g_autoptr(GBytes) bytes = NULL;
    struct clr_error ignored;

    if (clr_stack_file_describe(&file, &ignored) == 0 && row < file.rows)
        mapped = g_mapped_file_new_from_fd(file.descriptor, false, NULL);
    if (file.descriptor >= 0)
        close(file.descriptor);
    if (!mapped)
        return false;
    bytes = g_bytes_new_static(
        g_mapped_file_get_contents(mapped) + file.offset + row * file.row_size, file.row_size);
    return clr_thumbnail_make(
        thumbnail, &(struct clr_array){.bytes = bytes, .scalar = file.scalar, .shape = file.shape},
        NULL);
}

/* A .npy file does not say in which order it has its colours, but the name or the trace may. */
static const char *order_of(const char *trace, const char *name)
{
    struct clr_catalog catalog = {0};
    struct clr_patches *patches = clr_patches_new((struct clr_patch_tools){.catalog = &catalog});
    struct clr_output_choice choice = {0};
    struct clr_reader *reader = NULL;
    struct clr_error ignored;
    const char *order = NULL;

    if (clr_array_spec_of_name(&choice.given, name, &ignored) == 0)
        order = choice.given.channels;
    if (!order && trace && (reader = clr_reader_open(trace, &ignored)) &&
        clr_catalog_read(&catalog, reader, &ignored) == 0 &&
        clr_choose_output(patches, name, &choice, &ignored) == 0)
        order = clr_grid_channels(&choice.grid);
    clr_patches_free(patches);
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
    return order;
}

static GArray *read_thumbnails(const struct gallery *gallery, const char *assignment,
                               read_function *read)
{
    GArray *thumbnails = g_array_new(false, false, sizeof(struct clr_thumbnail));

    g_array_set_clear_func(thumbnails, clr_thumbnail_clear);
    for (guint i = 0; i < gallery->rows->len; i++) {
        size_t row = g_array_index(gallery->rows, size_t, i);
        g_autofree char *values = clr_describe_row(gallery->scales, row, NULL, "\n");
        struct clr_thumbnail thumbnail;

        if (!read(gallery, assignment, row, &thumbnail))
            continue;
        thumbnail.caption = g_strconcat(row == gallery->best ? "★ " : "", values, NULL);
        g_array_append_val(thumbnails, thumbnail);
    }
    return thumbnails;
}

static void add_gallery(const struct gallery *gallery, const char *assignment, read_function *read)
{
    struct clr_error ignored;
    const char *path;
    g_autofree char *name = clr_split_assignment(assignment, &path, &ignored);
    g_autofree char *bare = name ? clr_name_before_spec(name) : NULL;
    g_autoptr(GArray) thumbnails = NULL;
    struct clr_thumbnail *first;
    const char *order;

    if (!bare || g_hash_table_contains(gallery->shown, bare) ||
        g_hash_table_size(gallery->shown) == MAX_GALLERIES)
        return;
    thumbnails = read_thumbnails(gallery, assignment, read);
    if (!thumbnails->len)
        return;
    first = (void *)thumbnails->data;
    order =
        first->channels > 2 && clr_is_npy_path(path) ? order_of(gallery->sweep->trace, name) : NULL;
    for (guint i = 0; i < thumbnails->len; i++)
        first[i].order = order;
    clr_markup(gallery->page, "<section><h2>%s</h2>\n", bare);
    if (thumbnails->len < clr_results_count(&gallery->ranking->table))
        clr_markup(gallery->page, "<p>These are %u of the %zu points.</p>\n", thumbnails->len,
                   clr_results_count(&gallery->ranking->table));
    clr_add_pictures(gallery->page, bare, thumbnails);
    g_string_append(gallery->page, "</section>\n");
    g_hash_table_add(gallery->shown, g_steal_pointer(&bare));
}

/* The best row takes the place of the one that is nearest to it in the order. */
static void include_best(GArray *rows, const struct clr_scale *scale, size_t best)
{
    size_t *all = (void *)rows->data;
    size_t nearest = 0;
    long least = LONG_MAX;

    for (guint i = 0; i < rows->len; i++) {
        long distance = scale ? labs((long)scale->rows[all[i]] - scale->rows[best])
                              : labs((long)all[i] - (long)best);

        if (all[i] == best)
            return;
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    all[nearest] = best;
}

void clr_add_galleries(GString *page, const struct clr_sweep *sweep,
                       const struct clr_ranking *ranking, const GArray *scales)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    const struct clr_scale *scale = scales->len == 1 ? (void *)scales->data : NULL;
    g_autoptr(GArray) rows = clr_ok_rows(&ranking->table);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gallery gallery = {.page = page,
                              .sweep = sweep,
                              .ranking = ranking,
                              .scales = scales,
                              .rows = rows,
                              .best = clr_best_row(ranking),
                              .shown = shown};

    clr_thin_rows(rows, scale, MAX_PICTURES);
    if (gallery.best != SIZE_MAX)
        include_best(rows, scale, gallery.best);
    for (const char *const *stack = options->stacks; stack && *stack; stack++)
        add_gallery(&gallery, *stack, read_stacked);
    for (const char *const *save = options->saves; save && *save; save++)
        add_gallery(&gallery, *save, read_saved);
}
