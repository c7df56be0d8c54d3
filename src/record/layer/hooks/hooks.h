/* The subjects of the API. Each has a file here, with a function that puts its hooks into the
 * dispatch table and offers those for its extension functions. */
#ifndef CLR_RECORD_LAYER_HOOKS_HOOKS_H
#define CLR_RECORD_LAYER_HOOKS_HOOKS_H

#include <CL/cl_icd.h>

/* clang-format off */
#define OBJECT_SUBJECTS(S) \
    S(references) S(contexts) S(buffers) S(images) S(samplers) S(allocations) S(programs) \
    S(builds) S(kernels) S(interop) S(extensions)
#define COMMAND_SUBJECTS(S) \
    S(zeros) S(launches) S(transfers) S(maps) S(events) S(host_functions) S(command_buffers)
/* clang-format on */

#define DECLARE_SUBJECT(name) void hook_##name(cl_icd_dispatch *table);
OBJECT_SUBJECTS(DECLARE_SUBJECT)
COMMAND_SUBJECTS(DECLARE_SUBJECT)

#endif
