/* Makes the rewritten form of a program, and of its kernels. */
#ifndef CLR_REPLAY_WORKER_SWEEP_BATCH_PROGRAMS_H
#define CLR_REPLAY_WORKER_SWEEP_BATCH_PROGRAMS_H

#include "clc/batch_source.h"
#include "graph/objects.h"

/* Each of these returns an object to unref. */

/* `heads` are of struct clr_batch_head. Unless it is linked, the program has CLR_CHECK_KERNEL too,
 * which saves a build. */
struct clr_program *clr_rewritten_program(const struct clr_program *original, const GArray *heads,
                                          struct clr_batch_shape shape);
struct clr_kernel *clr_rewritten_kernel(struct clr_program *program,
                                        const struct clr_batch_head *head);

/* With NULL, it gets a program of its own. */
struct clr_kernel *clr_check_kernel_new(struct clr_program *program);

#endif
