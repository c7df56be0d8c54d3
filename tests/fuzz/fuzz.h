/* What the libFuzzer targets share. They write their files into the current folder. */
#ifndef CLR_TESTS_FUZZ_H
#define CLR_TESTS_FUZZ_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void write_file(const char *path, const void *bytes, size_t size)
{
    if (!g_file_set_contents_full(path, size ? bytes : "", (gssize)size, G_FILE_SET_CONTENTS_NONE,
                                  0600, NULL))
        g_error("cannot write %s", path);
}

/* The input as text, up to its first NUL. */
static inline char *text_of(const uint8_t *data, size_t size)
{
    return size ? g_strndup((const char *)data, size) : g_strdup("");
}

#endif
