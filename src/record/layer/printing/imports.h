/* Redirects the functions that a driver's own libraries import. The rest of the process, and so the
 * program itself, still calls the real ones. */
#ifndef CLR_RECORD_LAYER_PRINTING_IMPORTS_H
#define CLR_RECORD_LAYER_PRINTING_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>

struct replacement {
    const char *name;
    void (*function)(void);
};

/* Returns the file name of the library that holds the address, or "" if none does. */
const char *library_name_at(const void *address);

/* The driver's libraries are those whose names have the stem of this one, such as libpocl.so.2 and
 * libpocl-devices-pthread.so. Returns false if they import none of the functions, or if one cannot
 * be redirected. */
bool imports_redirect(const char *library, const struct replacement *replacements, size_t count);

#endif
