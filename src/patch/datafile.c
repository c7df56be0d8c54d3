#include "patch/datafile.h"

#include "base/files.h"
#include "patch/file_kinds.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = sizeof MAGIC - 1, NPY_ALIGNMENT = 64 };

struct storage {
    bool big_endian, fortran_order;
    size_t parts;  /* An element has so many numbers: two if it is complex. */
    size_t offset; /* The elements start there in the file. */
};

static struct {
    bool (*find)(void *context, const char *path, struct clr_array *array);
    void *context;
} lender;

void clr_lend_arrays(bool (*find)(void *context, const char *path, struct clr_array *array),
                     void *context)
{
    lender.find = find;
    lender.context = context;
}

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');

    return dot && g_ascii_strcasecmp(dot, ending) == 0;
}

bool clr_is_npy_path(const char *path)
{
    return has_ending(path, ".npy");
}

bool clr_is_png_path(const char *path)
{
    return has_ending(path, ".png");
}

static char *find_entry(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool read_shape(const char *shape, struct clr_array *array)
{
    g_auto(GStrv) sizes = g_strsplit(shape, ",", 0);

    array->count = 1;
    for (char **text = sizes; *text; text++) {
        guint64 size;

        if (!*g_strstrip(*text))
            continue;
        if (array->shape.rank == CLR_MAX_AXES ||
            !g_ascii_string_to_unsigned(*text, 10, 0, G_MAXINT64, &size, NULL) ||
            !g_size_checked_mul(&array->count, array->count, size))
            return false;
        array->shape.sizes[array->shape.rank++] = size;
    }
    return true;
}

static int read_header(const unsigned char *bytes, size_t size, struct clr_array *array,
                       struct storage *storage, struct clr_error *err)
{
    size_t length_size = size > MAGIC_SIZE && bytes[MAGIC_SIZE] > 1 ? 4 : 2;
    size_t start = MAGIC_SIZE + 2 + length_size;
    size_t length = 0;
    g_autofree char *header = NULL;
    g_autofree char *descr = NULL;
    g_autofree char *shape = NULL;
    g_autofree char *fortran = NULL;

    if (size < start || memcmp(bytes, MAGIC, MAGIC_SIZE) != 0)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is not a NumPy file; write it with numpy.save, or give raw bytes under "
                        "another ending");
    memcpy(&length, bytes + start - length_size, length_size);
    header = g_strndup((const char *)bytes + start, MIN(length, size - start));
    descr = find_entry(header, "['\"]descr['\"]\\s*:\\s*['\"]([<>|=][a-zA-Z]\\d+)['\"]");
    shape = find_entry(header, "['\"]shape['\"]\\s*:\\s*\\(([^)]*)\\)");
    fortran = find_entry(header, "['\"]fortran_order['\"]\\s*:\\s*(True|False)");
    if (length > size - start || !shape || !fortran || !read_shape(shape, array))
        return clr_fail(err, CLR_BAD_INPUT, "its NumPy header is cut off or damaged");
    if (descr) {
        *storage = (struct storage){.big_endian = *descr == '>',
                                    .fortran_order = *fortran == 'T',
                                    .parts = descr[1] == 'c' ? 2 : 1,
                                    .offset = start + length};
        array->scalar = clr_scalar_find(descr[1] == 'b'   ? CLR_UNSIGNED
                                        : descr[1] == 'c' ? CLR_REAL
                                                          : (enum clr_family)descr[1],
                                        strtoul(descr + 2, NULL, 10) / storage->parts);
    }
    if (!descr || !array->scalar)
        return clr_fail(err, CLR_BAD_INPUT,
                        "its elements are not plain integers or floats; write the array with "
                        "tofile() to give its raw bytes");
    return 0;
}

static int check_length(const struct clr_array *array, const struct storage *storage, size_t size,
                        struct clr_error *err)
{
    size_t length = array->scalar->size * storage->parts;

    if ((size - storage->offset) % length || (size - storage->offset) / length != array->count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "its header promises %zu elements, but %zu bytes follow", array->count,
                        size - storage->offset);
    return 0;
}

int clr_npy_describe(struct clr_array *array, const void *start, size_t size, size_t *offset,
                     struct clr_error *err)
{
    struct storage storage;

    *array = (struct clr_array){0};
    if (read_header(start, size, array, &storage, err) < 0)
        return -1;
    *offset = storage.offset;
    if (storage.big_endian || storage.fortran_order || storage.parts > 1)
        return clr_fail(err, CLR_BAD_INPUT, "it is not in the order in which clreplay writes");
    return 0;
}

static void swap_bytes(unsigned char *elements, size_t count, size_t size)
{
    for (unsigned char *element = elements; element < elements + count * size; element += size) {
        for (size_t i = 0; i < size / 2; i++) {
            unsigned char byte = element[i];

            element[i] = element[size - 1 - i];
            element[size - 1 - i] = byte;
        }
    }
}

/* In Fortran order, the first axis is the fastest. */
static GBytes *in_c_order(const struct clr_array *array, const char *elements, size_t size)
{
    char *ordered = g_malloc(array->count * size);

    for (size_t from = 0; from < array->count; from++) {
        size_t to = 0;

        for (size_t axis = 0, rest = from; axis < array->shape.rank;
             rest /= array->shape.sizes[axis++])
            to = to * array->shape.sizes[axis] + rest % array->shape.sizes[axis];
        memcpy(ordered + to * size, elements + from * size, size);
    }
    return g_bytes_new_take(ordered, array->count * size);
}

int clr_array_read(struct clr_array *array, const char *path, struct clr_error *err)
{
    g_autoptr(GBytes) file = NULL;
    struct storage storage = {0};
    char *contents;
    gsize size;

    *array = (struct clr_array){0};
    if (lender.find && lender.find(lender.context, path, array))
        return 0;
    contents = clr_read_file(path, &size, err);
    if (!contents)
        return -1;
    file = g_bytes_new_take(contents, size);
    if (clr_is_npy_path(path) && (read_header((void *)contents, size, array, &storage, err) < 0 ||
                                  check_length(array, &storage, size, err) < 0))
        return clr_fail_in(err, "%s", path);
    if (size == storage.offset)
        return clr_fail(err, CLR_BAD_INPUT, "%s holds no data", path);
    if (storage.big_endian)
        swap_bytes((unsigned char *)contents + storage.offset, array->count * storage.parts,
                   array->scalar->size);
    array->bytes =
        storage.fortran_order
            ? in_c_order(array, contents + storage.offset, array->scalar->size * storage.parts)
            : g_bytes_new_from_bytes(file, storage.offset, size - storage.offset);
    if (storage.parts == 2) {
        array->shape.sizes[array->shape.rank++] = 2;
        array->count *= 2;
    }
    return 0;
}

int clr_array_check_type(const struct clr_array *array, const struct clr_scalar *wanted,
                         struct clr_error *err)
{
    if (wanted->size == array->scalar->size &&
        (wanted->family == CLR_REAL) == (array->scalar->family == CLR_REAL))
        return 0;
    return clr_fail(
        err, CLR_BAD_INPUT,
        "its type is wrong: it holds %s, and the target takes %s; save it after .astype('%c%zu')",
        array->scalar->name, wanted->name, wanted->family, wanted->size);
}

void clr_array_pad_lanes(struct clr_array *array, struct clr_type type)
{
    struct clr_shape *shape = &array->shape;
    size_t size;
    char *bytes;

    if (!type.scalar || type.lanes != 3 || !shape->rank || shape->sizes[shape->rank - 1] != 3 ||
        array->scalar->size != type.scalar->size)
        return;
    size = type.scalar->size;
    bytes = g_malloc0(array->count / 3 * 4 * size);
    for (size_t i = 0; i < array->count / 3; i++)
        memcpy(bytes + i * 4 * size,
               (const char *)g_bytes_get_data(array->bytes, NULL) + i * 3 * size, 3 * size);
    shape->sizes[shape->rank - 1] = 4;
    array->count = array->count / 3 * 4;
    g_bytes_unref(array->bytes);
    array->bytes = g_bytes_new_take(bytes, array->count * size);
}

/* A kernel that takes bytes may well parse a file, but no other wants its encoding for elements. */
static int check_raw_file(const char *path, struct clr_type type, struct clr_error *err)
{
    struct clr_format format = clr_format_of_name(path);

    if (!format.name || !type.scalar || type.scalar->size == 1)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "%s is %s, whose bytes are no %s elements; save the array as .npy, or end the "
                    "name of raw bytes in .bin",
                    path, format.name, type.scalar->name);
}

GBytes *clr_datafile_read(const char *path, struct clr_type type, struct clr_error *err)
{
    g_autoptr(GBytes) bytes = NULL;
    struct clr_array array;

    if (clr_array_read(&array, path, err) < 0)
        return NULL;
    bytes = array.bytes;
    if (!array.scalar && check_raw_file(path, type, err) < 0)
        return NULL;
    if (array.scalar && type.scalar && type.scalar->size > 1 &&
        clr_array_check_type(&array, type.scalar, err) < 0) {
        clr_error_prefix(err, "%s", path);
        return NULL;
    }
    array.bytes = g_steal_pointer(&bytes);
    clr_array_pad_lanes(&array, type);
    return array.bytes;
}

GString *clr_npy_header(const struct clr_scalar *scalar, const struct clr_shape *shape,
                        size_t least_size)
{
    GString *header = g_string_new_len(MAGIC "\1\0\0\0", MAGIC_SIZE + 4);

    g_string_append_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                           scalar->size > 1 ? '<' : '|', scalar->family, scalar->size);
    for (size_t i = 0; i < shape->rank; i++)
        g_string_append_printf(header, "%s%zu", i ? ", " : "", shape->sizes[i]);
    g_string_append(header, shape->rank == 1 ? ",), }" : "), }");
    while (header->len + 1 < least_size || (header->len + 1) % NPY_ALIGNMENT)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    memcpy(header->str + MAGIC_SIZE + 2, &(uint16_t){(uint16_t)(header->len - MAGIC_SIZE - 4)}, 2);
    return header;
}
