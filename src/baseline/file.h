/* Reads the items of a stored baseline. It is safe on any file. */
#ifndef CLR_BASELINE_FILE_H
#define CLR_BASELINE_FILE_H

#include "baseline/items.h"

#include <glib.h>
#include <msgpack.h>

/* All that it gives points into it. */
struct clr_baseline_file {
    char *path;
    GBytes *bytes;
    size_t first_item, end_of_items; /* These are offsets in the bytes. */
    GArray *items[CLR_STORED_KIND_COUNT];
    msgpack_zone *zone;
};

/* The second takes the bytes of a file, and its path only for messages. */
struct clr_baseline_file *clr_baseline_open(const char *path, struct clr_error *err);
struct clr_baseline_file *clr_baseline_parse(GBytes *bytes, const char *path,
                                             struct clr_error *err);
void clr_baseline_close(struct clr_baseline_file *file);

static inline size_t clr_stored_count(const struct clr_baseline_file *file,
                                      enum clr_stored_kind kind)
{
    return file->items[kind]->len;
}

/* Returns the struct of that kind. */
void *clr_stored_item(const struct clr_baseline_file *file, enum clr_stored_kind kind,
                      size_t index);

/* Returns `size` bytes to free, or NULL unless the payload is a zstd frame of just so many. */
void *clr_stored_unpack(struct clr_payload packed, size_t size);

/* Returns -1. */
int clr_baseline_fail_damaged(const char *path, struct clr_error *err);

#endif
