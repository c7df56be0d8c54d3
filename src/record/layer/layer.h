/* The loader layer. It lives in other people's processes: libc and header-only libraries, no
 * threads, no signal handlers, nothing on stdout. Each file hooks one subject of the API. */
#ifndef CLR_RECORD_LAYER_LAYER_H
#define CLR_RECORD_LAYER_LAYER_H

#include "trace/codec/spool_writer.h"

#include <CL/cl_icd.h>

/* The next layer, or the drivers. */
extern cl_icd_dispatch next;
/* This layer, for calls of its own that belong in the trace. */
extern cl_icd_dispatch hooks;

/* Each fills in its slots of the table, and offers its extension functions. */
/* clang-format off */
#define LAYER_SUBJECTS(S) \
    S(objects) S(contexts) S(memory) S(images) S(samplers) S(allocations) S(svm_commands) \
    S(programs) S(builds) S(kernels) S(launches) S(transfers) S(copies) S(maps) S(events) \
    S(interop) S(command_buffers) S(extensions) S(live_programs) S(live_launches) S(zeros)
/* clang-format on */

#define DECLARE_SUBJECT(name) void hook_##name(cl_icd_dispatch *table);
LAYER_SUBJECTS(DECLARE_SUBJECT)

/* Zeroed memory for the layer's small bookkeeping. Aborts if there is none. */
void *layer_allocate(size_t size) __attribute__((malloc, returns_nonnull));
char *layer_copy_text(const char *text);

/* Answers a clGet*Info query with a value of the layer's own. */
cl_int layer_answer(const void *value, size_t size, size_t room, void *answer, size_t *needed);

#endif
