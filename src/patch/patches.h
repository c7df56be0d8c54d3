/* The patches of one run, sweep or live program, as a filter on the op stream. The filter changes
 * no op or object: it passes on new ones. */
#ifndef CLR_PATCH_PATCHES_H
#define CLR_PATCH_PATCHES_H

#include "patch/buffers.h"
#include "patch/programs.h"
#include "patch/slots.h"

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

/* Call it after adding a file: for a buffer. That file then only gives the size, and the uploads
 * carry the number of a slot, for the file of each point. */
void clr_patches_open_contents(struct clr_patches *patches);

/* If the patch that was added for this target gives only buffers or inputs the contents of a file,
 * their size; else 0. The patches must be ready. */
size_t clr_patches_contents_size(const struct clr_patches *patches, const char *target);

/* Whether the value may stay open. Other values change the programs, or what depends on what. */
bool clr_value_can_stay_open(const char *target, const char *value);

/* Whether the value cannot stay open and is computed from arguments, which then cannot either.
 * `variables` has the names that are no arguments. */
bool clr_value_needs_arguments(const char *target, const char *value, GHashTable *variables);

/* Whether a change of the value changes programs, buffers or ranges, and so the graph. */
bool clr_value_changes_graph(const char *target, const char *value);

/* From now on a patch that matches nothing is no error. This suits a part of the trace for which
 * the patches were given. */
void clr_patches_skip_idle(struct clr_patches *patches);
/* Whether the patch with that index matches nothing. The patches must be ready. */
bool clr_patch_is_idle(const struct clr_patches *patches, size_t index);

/* Call after the last is added. With a catalog, it finds all that is wrong with them, but for the
 * results of expressions. Without one, clr_patches_check_matched does so after the program ends. */
int clr_patches_ready(struct clr_patches *patches, struct clr_error *err);
int clr_patches_check_matched(const struct clr_patches *patches, struct clr_error *err);

/* Whether a failure came from an expression that can have no value at any point of a sweep. */
bool clr_patches_are_mistaken(const struct clr_patches *patches);

/* Adds what the same patches have matched in another process. */
void clr_patches_merge(struct clr_patches *patches, const struct clr_patches *other);

/* Starts a pass over the trace. */
struct clr_filter clr_patches_start(struct clr_patches *patches);

/* Whether a launch of this kernel, which has passed the filter, can ever be changed. */
bool clr_patches_reach(const struct clr_patches *patches, const struct clr_kernel *kernel);

/* Whether any of them gives an argument a new buffer. */
bool clr_patches_replace_buffers(const struct clr_patches *patches);

/* Adds a read of the buffer that the target names. Returns NULL on failure. */
struct clr_patch *clr_patches_read_back(struct clr_patches *patches, const char *target,
                                        struct clr_error *err);

/* Checks one value of an open axis. */
int clr_patches_check_value(const struct clr_patches *patches, size_t axis, const char *value,
                            struct clr_error *err);

#endif
