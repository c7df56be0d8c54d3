/* Whether an output has the expected values. Every verdict of `run`, `compare` and `sweep` rests on
 * this comparison, and the helper of an exported program is tested against it.
 *
 * - Bytes must be equal, but for padding and for those that the caller leaves out.
 * - Padding is the fourth lane of a three-lane vector and the gaps in a struct, where a store may
 *   leave anything. Memory that a kernel may have written as another type has none.
 * - With bounds given, a real number passes if it is within either of them. All NaNs are
 *   then equal, and so are both zeros; an infinity equals only itself.
 * - The integers of a normalized image count as real numbers, with one ULP for each step.
 * - A number also passes if its rule, from a file of bounds, allows it. The norms of a rule are
 * over the numbers that it is the rule of. */
#ifndef CLR_VERIFY_COMPARATOR_H
#define CLR_VERIFY_COMPARATOR_H

#include "graph/source/probe_cache.h"
#include "verify/closeness.h"

/* It takes the output's shape and origin, and not its bytes. A typedef or struct costs a build;
 * with no probes it counts as bytes without padding. */
struct clr_comparator clr_comparator_for(const struct clr_tolerances *tolerances,
                                         struct clr_probe_cache *probes,
                                         const struct clr_output *output);

/* The same, but with the padding of the output's type even where kernels may keep data in it. */
struct clr_comparator clr_comparator_by_type(const struct clr_tolerances *tolerances,
                                             struct clr_probe_cache *probes,
                                             const struct clr_output *output);

/* Whether bytes that are not the expected ones can pass. */
bool clr_comparator_is_lenient(const struct clr_comparator *comparator);

/* Sets the padding to zero, for a digest that does not depend on it. */
void clr_comparator_clear_padding(const struct clr_comparator *comparator, unsigned char *bytes,
                                  size_t size);

struct clr_mismatch {
    size_t elements, bytes;       /* So many are wrong. With none, the arrays pass. */
    size_t first;                 /* This is the index of the first wrong element. */
    struct clr_distance distance; /* It is the largest between finite, wrong real numbers. */
    size_t tolerated;             /* So many elements differ within the bounds. */
    size_t padding, left_out;     /* So many bytes differ and do not count. */
};

/* `wrong` is NULL, or gets a 1 for each wrong byte and a 0 for each other. */
struct clr_mismatch clr_compare_arrays(const struct clr_comparator *comparator,
                                       struct clr_arrays arrays, unsigned char *wrong);

/* Appends the value of one element of the array. */
void clr_append_element(GString *text, const struct clr_comparator *comparator,
                        const unsigned char *array, size_t index);

#endif
