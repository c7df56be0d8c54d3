/* The subjects of the API. Each has a file here, with a function that puts its hooks into the
 * dispatch table and offers those for its extension functions. */
#ifndef CLR_RECORD_LAYER_HOOKS_HOOKS_H
#define CLR_RECORD_LAYER_HOOKS_HOOKS_H

#include <CL/cl_icd.h>

/* clang-format off */
#define LAYER_SUBJECTS(S) \
    S(references) S(contexts) S(buffers) S(images) S(zeros) S(samplers) S(allocations) \
    S(programs) S(builds) S(kernels) S(launches) S(transfers) S(maps) S(events) S(interop) \
    S(host_functions) S(command_buffers) S(extensions)
/* clang-format on */

#define DECLARE_SUBJECT(name) void hook_##name(cl_icd_dispatch *table);
LAYER_SUBJECTS(DECLARE_SUBJECT)

#endif
