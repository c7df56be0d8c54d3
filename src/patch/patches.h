/* The patches of one run, sweep or live program, as a filter on the op stream. */
#ifndef CLR_PATCH_PATCHES_H
#define CLR_PATCH_PATCHES_H

#include "graph/resolve/catalog.h"
#include "graph/source/probe_cache.h"

struct clr_patches;

struct clr_patch_tools {
    const struct clr_catalog *catalog; /* NULL for a live program */
    struct clr_probe_cache *probes;
    void (*note)(const char *text); /* gets each warning once */
};

/* The tools must outlive the patches. */
struct clr_patches *clr_patches_new(struct clr_patch_tools tools);
void clr_patches_free(struct clr_patches *patches);

/* Adds each TARGET=VALUE of --set. Where two patches meet, the later one wins. */
int clr_patches_set(struct clr_patches *patches, struct clr_texts assignments,
                    struct clr_error *err);

/* Adds one value of a --vary. With NULL for that, it is left open: each argument that depends on
 * it then carries the number of a slot. */
int clr_patches_vary(struct clr_patches *patches, const char *target, size_t axis,
                     const char *value, struct clr_error *err);

/* Whether the value may stay open. Others change the programs, or what depends on what. */
bool clr_value_can_stay_open(const char *target, const char *value);

/* Whether such another value is computed from arguments, none of which can then stay open. */
bool clr_value_needs_arguments(const char *target, const char *value);

/* Call after the last is added. With a catalog, it finds all that is wrong with them, but for the
 * results of expressions. Without one, clr_patches_check_matched does so after the program ends. */
int clr_patches_ready(struct clr_patches *patches, struct clr_error *err);
int clr_patches_check_matched(const struct clr_patches *patches, struct clr_error *err);

/* Whether a failure came from an expression that can have no value at any point of a sweep. */
bool clr_patches_are_mistaken(const struct clr_patches *patches);

/* Counts what the same patches have met in another process. */
void clr_patches_merge(struct clr_patches *patches, const struct clr_patches *other);

/* Starts a pass over the trace. */
struct clr_filter clr_patches_start(struct clr_patches *patches);

/* Whether a launch of this kernel, which has passed the filter, can ever be changed. */
bool clr_patches_reach(const struct clr_patches *patches, const struct clr_kernel *kernel);

/* The program as patched, which may be itself. It lives as long as the patches and the program. */
struct clr_program *clr_patches_program(struct clr_patches *patches, struct clr_program *program,
                                        struct clr_error *err);

/* Whether any of them gives an argument a new buffer. */
bool clr_patches_replace_buffers(const struct clr_patches *patches);

/* For a buffer in a launch that has passed the filter: the size of the recorded one that it
 * replaces, if that is larger, and else 0. */
size_t clr_patches_size_before_shrinking(const struct clr_patches *patches,
                                         const struct clr_memory *buffer);

/* Checks one value of an open axis. */
int clr_patches_check_value(const struct clr_patches *patches, size_t axis, const char *value,
                            struct clr_error *err);

size_t clr_patches_slot_count(const struct clr_patches *patches);
size_t clr_patches_slot_size(const struct clr_patches *patches, size_t slot);

/* Replaces the value of each slot with that for a point, which has a text for each axis. */
int clr_patches_evaluate(const struct clr_patches *patches, const char *const *texts,
                         struct clr_value *values, struct clr_error *err);

#endif
