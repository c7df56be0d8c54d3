/* What a call has given the program, as the values of a `returned` record. */
#ifndef CLR_RECORD_LAYER_CALLS_RESULTS_H
#define CLR_RECORD_LAYER_CALLS_RESULTS_H

#include "record/layer/calls/values.h"

struct results {
    struct clr_call_value items[1 + CLR_MAX_ARGUMENTS];
    size_t count; /* It is 0 if the call needs no such record. */
};

/* Makes a call, with these words. */
typedef void *(*repeat_function)(uintptr_t *words);

/* `repeat` is for asking how much the driver has written, where the program has not. */
void describe_results(struct results *results, struct call *call, cl_int status, void *returned,
                      repeat_function repeat);

#endif
