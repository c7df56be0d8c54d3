/* Tells whether two builds differ in more than the numbers of their macros. */
#ifndef CLR_INFER_PROGRAM_DIGEST_H
#define CLR_INFER_PROGRAM_DIGEST_H

#include "graph/objects.h"

/* A macro that has one definition, which is one number. A default that it overrides does not count.
 */
struct clr_numeric_macro {
    const char *name; /* It is interned. */
    size_t program;   /* the number of the program that has it */
    double value;
    bool is_float;   /* It ends in f. */
    bool is_integer; /* It is written as one. */
};

/* Returns a digest of all but those numbers, which it adds to `macros`. Comments and paths do not
 * count, so a program may build in a new temporary folder each time. */
uint64_t clr_program_digest(const struct clr_program *program, GArray *macros);

#endif
