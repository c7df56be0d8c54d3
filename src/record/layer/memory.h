#ifndef CLR_RECORD_LAYER_MEMORY_H
#define CLR_RECORD_LAYER_MEMORY_H

#include "record/layer/objects.h"

struct mapping;

/* A buffer, image, pipe or allocation. */
struct memory {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    struct clr_extent extent;
    size_t pixel_size; /* 1 for a buffer */
    struct mapping *mappings;
    struct memory *root;  /* which has the storage: itself, unless it was made from other memory */
    bool made_from_zeros; /* the driver got other flags about the host: see zeros.h */

    /* The rest is kept on roots only, and but for the first under the lock of uses.h. */
    _Atomic unsigned open_maps;
    bool stale;     /* it has changed outside the window */
    bool is_output; /* a kernel in the window may have written it */

    struct host_array *array; /* see host_arrays.h */
    uintptr_t address;        /* of an allocation */
    bool is_usm, is_freed;
    bool fine;                  /* see fine.h */
    bool expects_change;        /* from a command that the shadow has not caught up with */
    bool unreported;            /* the device may have changed it since the program last waited */
    unsigned char *shadow;      /* what a replay has in it now; NULL before its first use */
    struct memory *prev, *next; /* among the allocations */
};

/* A part of a buffer or image, as a call names it. */
struct area {
    struct memory *memory; /* NULL if the trace does not hold it */
    struct clr_place place;
    struct clr_extent extent;
};

struct area buffer_area(cl_mem buffer, size_t offset, size_t size);

/* For images, and for rectangles in buffers. */
struct area box_area(cl_mem memory, const size_t *origin, const size_t *region, size_t row_pitch,
                     size_t slice_pitch);

/* The host memory that an area is copied from or to. False if the driver will reject the call:
 * then that memory need not exist. */
bool area_rows(const struct area *area, const void *host, size_t row_pitch, size_t slice_pitch,
               struct clr_rows *rows);

void free_mappings(struct object *memory);

struct memory *memory_new(enum object_kind kind, cl_mem_object_type type, struct clr_extent extent,
                          cl_mem_flags flags);

/* What new memory still needs, to hold zeros. */
enum filling { FILLING_NONE, FILLING_BY_COMMAND, FILLING_FORBIDDEN };

/* A creation under way. */
struct creation {
    struct memory *memory;
    struct clr_ticket ticket;
    void *parent;
    cl_mem_flags flags; /* for the driver, as is `host` */
    void *host;
    size_t row_pitch, slice_pitch;
    char *lent; /* the block that `host` is in, while that is the layer's */
    enum filling filling;
    cl_int status;
};

struct creation begin_memory(void *parent, cl_mem_object_type type, struct clr_extent extent,
                             cl_mem_flags flags, void *host);
cl_mem end_memory(const struct creation *call, cl_mem handle, cl_int *error);

/* Records a buffer or image that another API owns as an ordinary one, and returns it. */
cl_mem adopt_memory(cl_context context, cl_mem handle);
struct creation begin_adopted_image(cl_context context, cl_mem handle, cl_mem_object_type type,
                                    cl_mem_flags flags);

#endif
