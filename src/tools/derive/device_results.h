/* What a device has made of a trace: the results in the file that an observing job wrote. */
#ifndef CLR_TOOLS_DERIVE_DEVICE_RESULTS_H
#define CLR_TOOLS_DERIVE_DEVICE_RESULTS_H

#include "graph/op.h"
#include "trace/reader.h"

struct clr_device_results {
    struct clr_reader *reader;
    GPtrArray *results;   /* the ops, by the number of their output */
    bool has_allocations; /* which a kernel can write without having them as an argument */
};

/* It takes the path, which may be NULL after a failure, and removes the file. */
struct clr_device_results *clr_device_results_open(char *path, struct clr_error *err);
void clr_device_results_free(struct clr_device_results *observation);

/* Both are NULL if there is no such result. The bytes are to free. */
const struct clr_output *clr_device_results_output(const struct clr_device_results *observation,
                                                   size_t number);
unsigned char *clr_device_results_bytes(const struct clr_device_results *observation,
                                        size_t number);

#endif
