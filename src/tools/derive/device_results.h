/* What a device has made of a trace: the results in the file of an OBSERVE request. */
#ifndef CLR_TOOLS_DERIVE_DEVICE_RESULTS_H
#define CLR_TOOLS_DERIVE_DEVICE_RESULTS_H

#include "graph/op.h"
#include "trace/reader.h"

struct clr_device_results {
    struct clr_reader *reader;
    GPtrArray *ops;       /* These are the RESULT ops, by their output's number. */
    bool has_allocations; /* A kernel can write those without having them as an argument. */
};

/* It takes the path, which may be NULL after a failure, and removes the file. */
struct clr_device_results *clr_device_results_open(char *path, struct clr_error *err);
void clr_device_results_free(struct clr_device_results *results);

/* NULL if there is no such result. Here and below, the results may be NULL. */
const struct clr_output *clr_device_results_output(const struct clr_device_results *results,
                                                   size_t number);

/* Returns a copy to free, or NULL if there is no such result of that size. */
unsigned char *clr_device_results_bytes(const struct clr_device_results *results, size_t number,
                                        size_t size);

#endif
