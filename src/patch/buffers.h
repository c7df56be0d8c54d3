/* The buffers that patches give to a launch, or read after one. */
#ifndef CLR_PATCH_BUFFERS_H
#define CLR_PATCH_BUFFERS_H

#include "patch/binding.h"

/* Puts null, or the binding's own buffer, in `value`. */
int clr_choose_buffer(struct clr_binding *binding, const struct clr_input *inputs,
                      const struct clr_value *recorded, struct clr_value *value,
                      struct clr_error *err);

/* If the launch `op` has what the binding chose, passes on the upload that it needs first. */
int clr_load_buffer(struct clr_patches *patches, struct clr_binding *binding,
                    const struct clr_op *recorded, struct clr_op *op, struct clr_sink next,
                    struct clr_error *err);

/* Call it after the launch. It passes on any copy that brings the result to the recorded buffer. */
int clr_unload_buffer(const struct clr_binding *binding, const struct clr_op *recorded,
                      const struct clr_op *op, struct clr_sink next, struct clr_error *err);

/* When the program gives a buffer wholly new contents, the patch replaces those too. */
void clr_forget_loads(const struct clr_patches *patches, const struct clr_op *op);

/* Frees the buffers of the last pass, since each pass gets its own. */
void clr_drop_buffers(struct clr_patches *patches);

/* If a patch reads a buffer after many launches, the numbers of those outputs are so far apart. */
#define CLR_READBACK_STRIDE (UINT64_C(1) << 32)

/* Passes on a read of the binding's argument, as the output with the patch's number. `count` is the
 * N of KERNEL@N. */
int clr_read_back_buffer(const struct clr_binding *binding, const struct clr_op *launch,
                         uint64_t count, struct clr_sink next, struct clr_error *err);

/* For a buffer in a launch that has passed the filter: the size of the recorded one that it
 * replaces, if that is larger, and else 0. */
size_t clr_patches_size_before_shrinking(const struct clr_patches *patches,
                                         const struct clr_memory *buffer);

#endif
