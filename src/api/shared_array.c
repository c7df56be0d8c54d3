/* Arrays that patches can name. Each is a NumPy file, or raw bytes, in memory. */
#include "api/call.h"
#include "base/memory_file.h"
#include "patch/datafile.h"
#include "patch/ndarray.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

#define PREFIX "file:"

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (ssize_t count; size; bytes += count, size -= (size_t)count)
        if ((count = TEMP_FAILURE_RETRY(write(descriptor, bytes, size))) < 0)
            return false;
    return true;
}

/* Sealed, it is safe with a worker that opens it again for writing. Returns -1 on failure. */
static int new_file(const GString *header, const struct clr_ndarray *array, struct clr_error *err)
{
    int descriptor = memfd_create("clreplay-array", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    size_t size = clr_ndarray_size(array, 0);

    if (descriptor >= 0 && write_all(descriptor, header->str, header->len) &&
        write_all(descriptor, array->data, size) &&
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK) == 0)
        return descriptor;
    clr_fail_because(err, CLR_CAUSE_LIMIT, CLR_CANNOT_RUN, "cannot share an array of %zu bytes: %s",
                     size, g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

/* The name follows from the contents, so a sweep's label tells arrays apart. */
static char *share(const struct clr_ndarray *array, struct clr_error *err)
{
    const struct clr_scalar *scalar = clr_scalar_of_element(array->element);
    struct clr_shape shape = clr_ndarray_shape(array, 0);
    g_autoptr(GString) header = scalar ? clr_npy_header(scalar, &shape, 0) : g_string_new(NULL);
    int descriptor = new_file(header, array, err);
    char *value;

    if (descriptor < 0)
        return NULL;
    value = g_strdup_printf(PREFIX "array:%016" PRIx64 "%s",
                            (uint64_t)XXH3_64bits_withSeed(array->data, clr_ndarray_size(array, 0),
                                                           XXH3_64bits(header->str, header->len)),
                            scalar ? ".npy" : "");
    clr_add_memory_file(value + strlen(PREFIX), descriptor);
    return value;
}

char *clr_array_share(const struct clr_ndarray *array, struct clr_error *err)
{
    char *value;

    if (!clr_ndarray_is_valid(array) || array->element == CLR_ELEMENT_TEXT) {
        clr_error_set(err, CLR_BAD_INPUT, "the array's element, rank or shape is not possible");
        return NULL;
    }
    if (!array->data || !clr_ndarray_size(array, 0)) {
        clr_error_set(err, CLR_BAD_INPUT, "the array holds no data");
        return NULL;
    }
    clr_begin_call();
    value = share(array, err);
    clr_end_call();
    return value;
}

void clr_array_unshare(char *value)
{
    if (value)
        clr_remove_memory_file(value + strlen(PREFIX));
    g_free(value);
}
