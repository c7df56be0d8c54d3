#include "patch/uploads.h"

#include "patch/literal.h"
#include "patch/read_ahead.h"

/* To hand a smaller picture to another thread takes about as long as to decode it. */
enum { MIN_BYTES_AHEAD = 32 << 10 };

struct clr_upload {
    /* These bindings are the inputs, from the target's first on. Each has its number as its index,
     * and its span of the file. */
    GPtrArray *parts;
    GArray *layouts;            /* These are struct clr_input_layout, by part. */
    struct clr_input_file file; /* It is that of the patch's own value. */
    char *path;                 /* The contents are from this file. */
    GBytes *contents;
    struct clr_read_ahead *ahead; /* It is NULL until a sweep's point needs a file. */
};

void clr_upload_free(struct clr_upload *upload)
{
    if (!upload)
        return;
    clr_read_ahead_free(upload->ahead);
    g_ptr_array_unref(upload->parts);
    g_array_unref(upload->layouts);
    clr_input_file_clear(&upload->file);
    g_bytes_unref(upload->contents);
    g_free(upload->path);
    g_free(upload);
}

static bool is_range(const struct clr_patch *patch)
{
    return patch->target.first != patch->target.last;
}

static const struct clr_input_layout *layout_at(const struct clr_upload *upload, size_t part)
{
    return &g_array_index(upload->layouts, struct clr_input_layout, part);
}

static bool has_all_parts(const struct clr_patch *patch)
{
    return patch->upload->parts->len > patch->target.last - patch->target.first;
}

size_t clr_upload_size(const struct clr_patch *patch)
{
    const GPtrArray *parts = patch->upload->parts;

    return parts->len ? ((const struct clr_binding *)parts->pdata[parts->len - 1])->span.end : 0;
}

const struct clr_input_file *clr_upload_file(const struct clr_patch *patch)
{
    return patch->upload && !is_range(patch) && has_all_parts(patch) ? &patch->upload->file : NULL;
}

/* Each part of a layout comes from the last patch that has it. */
static struct clr_array_spec given_layout(const struct clr_patches *patches, size_t number)
{
    struct clr_array_spec given = {0};
    struct clr_error ignored;

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];
        struct clr_array_spec spec;

        if (patch->target.kind->syntax != CLR_TAKES_LAYOUT || patch->target.first != number ||
            clr_array_spec_parse(&spec, patch->value, &ignored) < 0)
            continue;
        given.type = spec.type.scalar ? spec.type : given.type;
        given.channels = spec.channels ? spec.channels : given.channels;
        given.shape = spec.shape.rank ? spec.shape : given.shape;
    }
    return given;
}

static void add_part(const struct clr_patches *patches, struct clr_patch *patch,
                     const struct clr_input_entry *entry)
{
    size_t begin = clr_upload_size(patch);
    size_t number = patch->target.first + patch->upload->parts->len;
    struct clr_binding *part = clr_binding_add(patch->upload->parts, patch);
    struct clr_input_layout layout = {.number = number,
                                      .size = entry->size,
                                      .grid = entry->grid,
                                      .type = clr_input_type(entry),
                                      .given = given_layout(patches, number)};

    part->index = number;
    part->size = entry->size;
    part->span = (struct clr_span){begin, begin + entry->size};
    g_array_append_val(patch->upload->layouts, layout);
}

/* A live program's inputs come one by one, so the file may have more than those so far. */
static int check_shared_file(const struct clr_patch *patch, const struct clr_array *array,
                             const char *path, struct clr_error *err)
{
    const struct clr_upload *upload = patch->upload;
    size_t size = g_bytes_get_size(array->bytes);

    for (guint i = 0; i < upload->layouts->len; i++)
        if (clr_check_input_type(array, layout_at(upload, i), err) < 0)
            return clr_fail_in(err, "%s", path);
    if (has_all_parts(patch) ? size == clr_upload_size(patch) : size >= clr_upload_size(patch))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s holds %zu bytes, and write%zu to write%zu have %zu together", path, size,
                    patch->target.first, patch->target.first + upload->parts->len - 1,
                    clr_upload_size(patch));
}

static int open_own_file(const struct clr_patch *patch, struct clr_error *err)
{
    struct clr_upload *upload = patch->upload;
    const char *path = clr_after_prefix(patch->value, "file:");

    if (!is_range(patch))
        return clr_input_file_open(&upload->file, path, layout_at(upload, 0), err);
    if (!upload->file.array.bytes && clr_array_read(&upload->file.array, path, err) < 0)
        return -1;
    return check_shared_file(patch, &upload->file.array, path, err);
}

static int check_value(const struct clr_patch *patch, struct clr_error *err)
{
    const char *path = clr_after_prefix(patch->value, "file:");
    struct clr_array_spec spec;

    if (patch->target.kind->syntax == CLR_TAKES_LAYOUT)
        return clr_array_spec_parse(&spec, patch->value, err);
    if (clr_after_prefix(patch->value, "glob:"))
        return clr_fail(err, CLR_BAD_INPUT,
                        "glob: gives a value for each file, so only a sweep's --vary takes it; for "
                        "one file, write file:PATH");
    if (!path)
        return clr_fail(err, CLR_BAD_INPUT, "an input takes file:PATH, or in --vary glob:PATTERN");
    if (is_range(patch) && clr_is_png_path(path))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a PNG is one input; several take raw bytes or .npy, which hold them one "
                        "after another");
    return 0;
}

static int make_ready(struct clr_patches *patches, struct clr_patch *patch, struct clr_error *err)
{
    const struct clr_catalog *catalog = patches->tools.catalog;

    if (check_value(patch, err) < 0)
        return -1;
    patch->inputs_seen = catalog ? clr_input_list_count(catalog->inputs) : 0;
    if (patch->target.kind->syntax == CLR_TAKES_LAYOUT)
        return 0;
    patch->upload = g_new0(struct clr_upload, 1);
    patch->upload->parts = g_ptr_array_new_with_free_func(clr_binding_free);
    patch->upload->layouts = g_array_new(false, false, sizeof(struct clr_input_layout));
    if (!catalog || patch->target.last >= patch->inputs_seen)
        return 0;
    for (size_t number = patch->target.first; number <= patch->target.last; number++)
        add_part(patches, patch, clr_input_list_at(catalog->inputs, number));
    return open_own_file(patch, err);
}

int clr_uploads_ready(struct clr_patches *patches, struct clr_error *err)
{
    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];

        if (clr_targets_input(patch->target.kind) && make_ready(patches, patch, err) < 0)
            return clr_fail_in(err, "%s", patch->label);
    }
    return 0;
}

bool clr_patches_reach_input(const struct clr_patches *patches, uint64_t number)
{
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (clr_targets_input(patch->target.kind) && patch->target.last >= number)
            return true;
    }
    return false;
}

static struct clr_read_ahead *read_ahead_of(struct clr_upload *upload)
{
    if (!upload->ahead)
        upload->ahead = clr_read_ahead_new(layout_at(upload, 0));
    return upload->ahead;
}

static GBytes *read_contents(const struct clr_patch *patch, const char *path, struct clr_error *err)
{
    struct clr_upload *upload = patch->upload;
    struct clr_array array;
    GBytes *bytes;

    if (strcmp(path, clr_after_prefix(patch->value, "file:")) == 0) {
        bytes = is_range(patch) ? g_bytes_ref(upload->file.array.bytes)
                                : clr_input_file_bytes(&upload->file, layout_at(upload, 0), err);
        if (!bytes)
            clr_error_prefix(err, "%s", path);
        return bytes;
    }
    if (!is_range(patch))
        return clr_read_ahead_take(read_ahead_of(upload), path, err);
    if (clr_array_read(&array, path, err) == 0 && check_shared_file(patch, &array, path, err) < 0)
        g_clear_pointer(&array.bytes, g_bytes_unref);
    return array.bytes;
}

static char *path_in(const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));

    return g_strdup(clr_after_prefix(bare, "file:"));
}

const void *clr_upload_bytes(const struct clr_binding *binding, const char *value,
                             struct clr_error *err)
{
    struct clr_upload *upload = binding->patch->upload;
    g_autofree char *path = path_in(value);

    if (!path) {
        clr_error_set(err, CLR_BAD_INPUT, "an input takes file:PATH");
        return NULL;
    }
    if (!upload->contents || strcmp(path, upload->path) != 0) {
        g_bytes_unref(upload->contents);
        upload->contents = read_contents(binding->patch, path, err);
        g_free(upload->path);
        upload->path = g_steal_pointer(&path);
    }
    return upload->contents
               ? (const char *)g_bytes_get_data(upload->contents, NULL) + binding->span.begin
               : NULL;
}

static bool gives_pictures(const struct clr_upload *upload)
{
    for (guint i = 0; !upload->file.png && i < upload->layouts->len; i++)
        if (!layout_at(upload, i)->grid.pixel_size)
            return false;
    return true;
}

bool clr_patches_open_only_pictures(const struct clr_patches *patches)
{
    bool opens_any = false;

    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];

        if (patch->opens_contents && !(patch->upload && gives_pictures(patch->upload)))
            return false;
        opens_any |= patch->opens_contents;
    }
    return opens_any;
}

static bool reads_pictures(const struct clr_patch *patch)
{
    return patch->upload && patch->opens_contents && patch->upload->file.png &&
           clr_upload_size(patch) >= MIN_BYTES_AHEAD;
}

bool clr_patches_read_pictures(const struct clr_patches *patches)
{
    for (guint i = 0; i < patches->list->len; i++)
        if (reads_pictures(patches->list->pdata[i]))
            return true;
    return false;
}

void clr_patches_read_ahead(const struct clr_patches *patches, const char *const *texts)
{
    for (guint i = 0; i < patches->list->len; i++) {
        const struct clr_patch *patch = patches->list->pdata[i];
        g_autofree char *path = reads_pictures(patch) ? path_in(texts[patch->number]) : NULL;

        if (path && clr_is_png_path(path) && g_strcmp0(path, patch->upload->path) != 0 &&
            strcmp(path, clr_after_prefix(patch->value, "file:")) != 0)
            clr_read_ahead_add(read_ahead_of(patch->upload), path);
    }
}

/* An INPUT op follows the uploads of a map's changes, which may be on any queue. */
static void make_whole_upload(struct clr_op *op)
{
    op->kind = CLR_OP_WRITE;
    op->direct = op->blocking = true;
}

static int replace(struct clr_binding *part, struct clr_op *op, struct clr_binding **open,
                   struct clr_error *err)
{
    struct clr_transfer *write = &op->transfer;

    if (op->kind == CLR_OP_INPUT)
        make_whole_upload(op);
    write->patched = true;
    write->output = NULL;
    write->write_id = 0;
    write->awaits_bytes = false;
    if (part->patch->opens_contents) {
        write->initial = false;
        write->data = (struct clr_payload){0};
        *open = part;
        return 0;
    }
    write->data = (struct clr_payload){.size = part->size,
                                       .bytes = clr_upload_bytes(part, part->patch->value, err)};
    return write->data.bytes ? 0 : -1;
}

int clr_patch_upload(struct clr_patches *patches, struct clr_op *op, struct clr_binding **open,
                     struct clr_error *err)
{
    size_t number = op->transfer.input;
    struct clr_patch *last = NULL;

    for (guint i = 0; i < patches->list->len; i++) {
        struct clr_patch *patch = patches->list->pdata[i];
        struct clr_input_entry entry;

        patch->inputs_seen = MAX(patch->inputs_seen, number + 1);
        if (!patch->upload || number < patch->target.first || number > patch->target.last)
            continue;
        last = patch;
        if (number < patch->target.first + patch->upload->parts->len)
            continue;
        entry = clr_input_of_upload(&op->transfer);
        add_part(patches, patch, &entry);
        if (open_own_file(patch, err) < 0) {
            g_clear_pointer(&patch->upload, clr_upload_free);
            return clr_fail_in(err, "%s", patch->label);
        }
    }
    if (last && replace(last->upload->parts->pdata[number - last->target.first], op, open, err) < 0)
        return clr_fail_in(err, "%s", last->label);
    return 0;
}
