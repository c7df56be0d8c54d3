/* The records of transfers, for each call that moves bytes. */
#ifndef CLR_RECORD_LAYER_TRANSFERS_H
#define CLR_RECORD_LAYER_TRANSFERS_H

#include "record/layer/enqueue.h"
#include "record/layer/memory.h"

enum { MAX_PATTERN = 128 };

/* A read or write under way. */
struct transfer {
    struct enqueue call;
    uint64_t id;
    struct clr_rows rows;
    bool follow; /* its host memory matters after the call */
};

/* The driver must get a read as a non-blocking one, and a write as the program gave it. */
void begin_read(struct transfer *read, const struct area *from, cl_bool blocking, const void *host,
                size_t row_pitch, size_t slice_pitch);
cl_int end_read(struct transfer *read, cl_int status);
void begin_write(struct transfer *write, const struct area *to, cl_bool blocking, const void *host,
                 size_t row_pitch, size_t slice_pitch);
cl_int end_write(struct transfer *write, cl_bool blocking, cl_int status);

void begin_copy(struct enqueue *call, struct area from, struct area to, struct clr_extent extent);
void begin_fill(struct enqueue *call, struct area to, const void *pattern, size_t size);
/* The bytes of the colour that fills this image. */
size_t color_size(cl_mem image);

#endif
