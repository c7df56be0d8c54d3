/* The loader layer. It lives in other people's processes: libc and header-only libraries, no
 * threads, no signal handlers, nothing on stdout. Each file hooks one subject of the API. */
#ifndef CLR_RECORD_LAYER_H
#define CLR_RECORD_LAYER_H

#include "trace/spool_writer.h"

#include <CL/cl_icd.h>

/* The next layer, or the drivers. */
extern cl_icd_dispatch next;

void hook_objects(cl_icd_dispatch *table);
void hook_contexts(cl_icd_dispatch *table);
void hook_memory(cl_icd_dispatch *table);
void hook_samplers(cl_icd_dispatch *table);
void hook_programs(cl_icd_dispatch *table);
void hook_kernels(cl_icd_dispatch *table);
void hook_launches(cl_icd_dispatch *table);
void hook_transfers(cl_icd_dispatch *table);
void hook_copies(cl_icd_dispatch *table);
void hook_maps(cl_icd_dispatch *table);
void hook_events(cl_icd_dispatch *table);
void hook_unrecorded(cl_icd_dispatch *table);
void hook_extensions(cl_icd_dispatch *table);

/* The hook that extension lookups hand out for its KHR twin. */
cl_command_queue CL_API_CALL create_queue_with_properties(cl_context context, cl_device_id device,
                                                          const cl_queue_properties *properties,
                                                          cl_int *error);

/* Zeroed memory for the layer's small bookkeeping. Aborts if there is none. */
void *layer_allocate(size_t size) __attribute__((malloc, returns_nonnull));
char *layer_copy_text(const char *text);

/* Answers a clGet*Info query with a value of the layer's own. */
cl_int layer_answer(const void *value, size_t size, size_t room, void *answer, size_t *needed);

#endif
