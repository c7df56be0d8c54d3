/* Reads and writes, of buffers, rectangles and images alike. */
#ifndef CLR_RECORD_LAYER_HOOKS_TRANSFERS_H
#define CLR_RECORD_LAYER_HOOKS_TRANSFERS_H

#include "record/layer/hooks/copies.h"

/* A read or write under way. */
struct transfer {
    struct enqueue call;
    uint64_t id;
    struct clr_rows rows;
    bool watches_rows; /* the host memory must be looked at again after the call */
};

/* The driver must get a read as a non-blocking one, and a write as the program gave it. */
void begin_read(struct transfer *read, struct area from, cl_bool blocking, const void *host,
                size_t row_pitch, size_t slice_pitch);
cl_int end_read(struct transfer *read, cl_int status);
void begin_write(struct transfer *write, struct area to, cl_bool blocking, const void *host,
                 size_t row_pitch, size_t slice_pitch);
cl_int end_write(struct transfer *write, cl_bool blocking, cl_int status);

#endif
