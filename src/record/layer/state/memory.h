/* Buffers, images, pipes and allocations, and the parts of them that calls name. */
#ifndef CLR_RECORD_LAYER_STATE_MEMORY_H
#define CLR_RECORD_LAYER_STATE_MEMORY_H

#include "record/layer/state/groups.h"

/* A part of a buffer or image. */
struct area {
    struct memory *memory; /* NULL if the trace does not hold it */
    struct clr_place place;
    struct clr_extent extent;
};

/* A map that is open. */
struct mapping {
    uint64_t id;
    cl_map_flags flags;
    struct area area;
    struct clr_rows rows;
    struct mapping *next;
};

/* What watch/host_arrays.c knows of memory that the host can change without a map. */
struct host_array {
    struct clr_rows rows;
    bool is_watched;
    uint64_t hash;
    char *copy; /* NULL, or the bytes of that hash, if commands have written them */
    size_t bytes_hashed;
    unsigned writer_count;      /* while unfinished commands write it, the hash is out of date */
    struct writer *last_writer; /* NULL, or the latest of those commands */
    /* An allocation is among those of its context, in the order of their numbers. */
    uint64_t number;
    struct member in_context;
};

struct memory {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    struct clr_extent extent;
    size_t pixel_size; /* 1 for a buffer */
    struct mapping *mappings;
    struct memory
        *root; /* the owner of the storage: itself, unless it was made from other memory */

    /* The other members are used on roots only. */
    bool made_from_zeros; /* the driver got other flags about the host: see hooks/zeros.h */
    uintptr_t address;    /* 0 unless it is an allocation */
    bool is_usm, is_fine_grained;
    _Atomic unsigned open_maps;
    _Atomic uint64_t tuning_mark; /* see tuned/sizes.h */

    /* The watch lock guards these. */
    bool is_freed;
    bool stale;                 /* it has changed outside the window */
    bool is_output;             /* a kernel in the window may have written it */
    uint64_t block;             /* the latest block that has made or used it */
    uint64_t last_kernel_write; /* orders what that block's kernels may have written, from 1 */
    struct host_array *array;
    size_t shadow_index;        /* see watch/fine_grained.c */
    struct memory *prev, *next; /* in the list of allocations */
};

struct memory *memory_new(enum object_kind kind, cl_mem_object_type type, struct clr_extent extent,
                          cl_mem_flags flags);

struct area whole_area(struct memory *memory);
bool is_whole_area(const struct area *area);
struct area buffer_area(cl_mem buffer, size_t offset, size_t size);
struct area rectangle_area(cl_mem buffer, const size_t *origin, const size_t *region,
                           size_t row_pitch, size_t slice_pitch);

/* Finds the host memory that an area is copied from or to. Returns false if the driver will reject
 * the call, in which case that memory need not exist. */
bool area_rows(const struct area *area, const void *host, size_t row_pitch, size_t slice_pitch,
               struct clr_rows *rows);

#endif
