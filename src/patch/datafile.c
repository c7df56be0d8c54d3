#include "patch/datafile.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = sizeof MAGIC - 1, NPY_ALIGNMENT = 64 };

struct array {
    char byte_order;
    const struct clr_scalar *scalar;
    size_t count;
    bool transposed;
    size_t offset; /* of the elements in the file */
};

bool clr_is_npy_path(const char *path)
{
    size_t length = strlen(path);

    return length >= 4 && g_ascii_strcasecmp(path + length - 4, ".npy") == 0;
}

static char *find_entry(const char *header, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool read_shape(const char *shape, bool fortran_order, struct array *array)
{
    g_auto(GStrv) sizes = g_strsplit(shape, ",", 0);
    unsigned long_axes = 0;

    array->count = 1;
    for (char **text = sizes; *text; text++) {
        guint64 size;

        if (!*g_strstrip(*text))
            continue;
        if (!g_ascii_string_to_unsigned(*text, 10, 0, G_MAXINT64, &size, NULL) ||
            !g_size_checked_mul(&array->count, array->count, size))
            return false;
        long_axes += size > 1;
    }
    array->transposed = fortran_order && long_axes > 1;
    return true;
}

static int read_header(const unsigned char *bytes, size_t size, struct array *array,
                       struct clr_error *err)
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
    if (length > size - start || !shape || !fortran || !read_shape(shape, *fortran == 'T', array))
        return clr_fail(err, CLR_BAD_INPUT, "its NumPy header is cut off or damaged");
    if (descr)
        array->scalar = clr_scalar_find(descr[1] == 'b' ? CLR_UNSIGNED : (enum clr_family)descr[1],
                                        strtoul(descr + 2, NULL, 10));
    if (!descr || !array->scalar)
        return clr_fail(err, CLR_BAD_INPUT,
                        "its elements are not plain integers or floats; write the array with "
                        "tofile() to give its raw bytes");
    array->byte_order = descr[0];
    array->offset = start + length;
    return 0;
}

static int check_array(const struct array *array, size_t size, struct clr_type type,
                       struct clr_error *err)
{
    const struct clr_scalar *wanted = type.scalar;
    size_t held = size - array->offset;

    if (held % array->scalar->size || held / array->scalar->size != array->count)
        return clr_fail(err, CLR_BAD_INPUT,
                        "its header promises %zu elements, but %zu bytes follow", array->count,
                        held);
    if (array->transposed)
        return clr_fail(err, CLR_BAD_INPUT,
                        "it is in Fortran order; save numpy.ascontiguousarray() of it");
    if (wanted && wanted->size > 1 &&
        (wanted->size != array->scalar->size ||
         (wanted->family == CLR_REAL) != (array->scalar->family == CLR_REAL)))
        return clr_fail(err, CLR_BAD_INPUT,
                        "it holds %s, and the argument takes %s; save it after .astype('%c%zu')",
                        array->scalar->name, wanted->name, wanted->family, wanted->size);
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

GBytes *clr_datafile_read(const char *path, struct clr_type type, struct clr_error *err)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) file = NULL;
    struct array array = {0};
    char *contents;
    gsize size;

    if (!g_file_get_contents(path, &contents, &size, &error)) {
        clr_error_set(err, CLR_BAD_INPUT, "%s", error->message);
        return NULL;
    }
    file = g_bytes_new_take(contents, size);
    if (clr_is_npy_path(path) && (read_header((void *)contents, size, &array, err) < 0 ||
                                  check_array(&array, size, type, err) < 0)) {
        clr_error_prefix(err, "%s", path);
        return NULL;
    }
    if (size == array.offset) {
        clr_error_set(err, CLR_BAD_INPUT, "%s holds no data", path);
        return NULL;
    }
    if (array.byte_order == '>')
        swap_bytes((unsigned char *)contents + array.offset, array.count, array.scalar->size);
    return g_bytes_new_from_bytes(file, array.offset, size - array.offset);
}

static GString *npy_header(struct clr_type type, size_t size)
{
    size_t element_size = clr_type_size(type);
    GString *header = g_string_new_len(MAGIC "\1\0\0\0", MAGIC_SIZE + 4);

    g_string_append_printf(header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%zu,",
                           type.scalar->size > 1 ? '<' : '|', type.scalar->family,
                           type.scalar->size, size / element_size);
    if (type.lanes > 1)
        g_string_append_printf(header, " %zu", element_size / type.scalar->size);
    g_string_append(header, "), }");
    while ((header->len + 1) % NPY_ALIGNMENT)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    memcpy(header->str + MAGIC_SIZE + 2, &(uint16_t){(uint16_t)(header->len - MAGIC_SIZE - 4)}, 2);
    return header;
}

int clr_datafile_write(struct clr_outfile *file, const char *path, struct clr_type type,
                       const void *bytes, size_t size, struct clr_error *err)
{
    g_autoptr(GString) header = clr_is_npy_path(path) ? npy_header(type, size) : g_string_new(NULL);

    if (clr_outfile_write(file, header->str, header->len, err) < 0)
        return -1;
    return clr_outfile_write(file, bytes, size, err);
}
