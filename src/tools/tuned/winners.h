/* The file of `sweep --best` and `apply`: winners by device and problem size. docs/tuning.md has
 * its format. Users may edit it, so all of it is checked when it is read. */
#ifndef CLR_TOOLS_TUNED_WINNERS_H
#define CLR_TOOLS_TUNED_WINNERS_H

#include "base/texts.h"
#include "trace/codec/schema.h"

#include <jansson.h>

enum { CLR_MAX_TUNED_LAUNCHES = 1024 };

/* A launch as the program makes it. Each of the last three may be NULL. */
struct clr_tuned_launch {
    const char *kernel, *source;
    struct clr_range range;
    json_t *arguments; /* It has a whole number, local:BYTES or hex:BYTES for each name. */
    json_t *buffers;   /* It has a number of bytes for each name. */
    json_t *programs;  /* These are the numbers that its program and its inputs had in the trace. */
};

struct clr_winner {
    const char *device;
    const char **set;
    size_t count;
    struct clr_tuned_launch *launches;
};

struct clr_winners {
    json_t *root; /* It owns the texts. */
    size_t count;
    struct clr_winner *items;
};

/* An empty text has no winners. Clear them even after a failure. */
int clr_winners_parse(struct clr_winners *winners, const char *text, size_t size,
                      struct clr_error *err);
int clr_winners_read(struct clr_winners *winners, const char *path, struct clr_error *err);
void clr_winners_clear(struct clr_winners *winners);

/* Fails for a patch that a running program cannot get at the cost of a lookup. */
int clr_check_tuned_patch(const char *target, const char *value, struct clr_error *err);

/* Whether the two are launches of one kernel. */
static inline bool clr_have_same_kernel(const struct clr_tuned_launch *one,
                                        const struct clr_tuned_launch *other)
{
    return strcmp(one->kernel, other->kernel) == 0 && strcmp(one->source, other->source) == 0;
}

/* Reads what follows hex:, where ?? is any byte. The result has the bytes and then their mask, and
 * is NULL for other text. */
GByteArray *clr_masked_bytes(const char *digits);

/* Finds out before a sweep whether winners could be added to the file, which need not exist. */
int clr_winners_try(const char *path, struct clr_error *err);
/* Adds each of an array, in the place of one with the same device and launches. Other processes may
 * do so at the same time. */
int clr_winners_add(const char *path, json_t *added, struct clr_error *err);

#endif
