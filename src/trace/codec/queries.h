/* The table of what the clGet*Info functions can be asked about objects. */
#ifndef CLR_TRACE_CODEC_QUERIES_H
#define CLR_TRACE_CODEC_QUERIES_H

#include "trace/codec/functions.h"

#include <CL/cl.h>

/* Where a status or an answer must be the recorded one. */
enum clr_strictness {
    CLR_MAY_VARY,      /* It is a time, an address, a reference count, or about the machine. */
    CLR_ON_OWN_DRIVER, /* On another driver a change is listed, and fails nothing. */
    CLR_EVERYWHERE,    /* The standard fixes it. */
};

struct clr_query {
    const char *name;
    uint32_t number;
    /* This is UINT, INT, BOOL, ENUM, SIZE, a kind of flags, FORMAT, TEXT, SIZES, a handle, or
     * DEVICES. It is NOTHING for an answer that a trace must not hold, such as an address. */
    enum clr_role role;
    enum clr_strictness answer, size;
};

/* Returns NULL for a query of a platform or a device, and for one that the table lacks. */
const struct clr_query *clr_query_find(uint64_t number);

/* Returns the size of the query's answers, or 0 if they have no one size. */
size_t clr_answer_size(const struct clr_query *query);

typedef cl_int(CL_API_CALL *clr_memory_query)(cl_mem, cl_mem_info, size_t, void *, size_t *);

/* A trace holds a sub-buffer's CL_MEM_HOST_PTR as its distance from the buffer's, or as SIZE_MAX if
 * it points elsewhere. This gives that for `answer`, or returns false for other memory. */
bool clr_host_offset(clr_memory_query ask, cl_mem memory, const void *answer, size_t *offset);

#endif
