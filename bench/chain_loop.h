/* A sweep as one would write it by hand: it builds once, sets only the argument that changes,
 * resets its buffer on the device, and reads and sums each point. */
#ifndef BENCH_CHAIN_LOOP_H
#define BENCH_CHAIN_LOOP_H

#include <stddef.h>

void open_chain(size_t items);

/* Makes 32 launches, and returns the sum of their result. */
double run_chain(float gain);

double sum_of(const float *values, size_t count);

#endif
