/* The kernels that a sweep adds to a trace's, whose sources are in kernels/. */
#ifndef CLR_REPLAY_WORKER_SWEEP_OWN_KERNELS_H
#define CLR_REPLAY_WORKER_SWEEP_OWN_KERNELS_H

#include "replay/engine/executor.h"

/* Both are to unref. `head` goes before the text of that file, which may use UNROLL(times). */
struct clr_program *clr_own_program(const struct clr_executor *executor, const char *file,
                                    const char *head);
struct clr_kernel *clr_own_kernel(struct clr_program *program, const char *name, size_t parameters);

/* A failure leaves no mark on the device, so the sweep can go on without the kernel. */
int clr_build_own_kernel(struct clr_executor *executor, const struct clr_kernel *kernel,
                         struct clr_error *err);

/* Launches `rows` times at least `items` work-items. They count neither as launches nor as sets. */
int clr_launch_own(struct clr_executor *executor, struct clr_kernel *kernel, struct clr_value *args,
                   size_t items, size_t rows, struct clr_error *err);

/* Makes *buffer one of at least that size, whose contents do not matter. */
void clr_reserve_buffer(struct clr_memory **buffer, size_t size);

/* Makes *buffer one with these bytes, unless it exists or they are NULL. */
int clr_upload_once(struct clr_executor *executor, struct clr_memory **buffer, const void *bytes,
                    size_t size, struct clr_error *err);

/* These make arguments. The buffer may be NULL. */
static inline struct clr_value clr_buffer_value(struct clr_memory *buffer)
{
    return (struct clr_value){.kind = buffer ? CLR_VALUE_MEMORY : CLR_VALUE_NULL, .memory = buffer};
}

static inline struct clr_value clr_ulong_value(cl_ulong number)
{
    return clr_value_of_bytes(&number, sizeof number);
}

#endif
