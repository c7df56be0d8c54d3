/* --verify: the recorded outputs, and whether a point's stay within the tolerance of them. */
#ifndef CLR_SWEEP_VERIFY_H
#define CLR_SWEEP_VERIFY_H

#include "graph/types.h"
#include "replay/protocol.h"
#include "replay/tolerance.h"

struct clr_expected {
    size_t number, size;
    unsigned char *bytes;
    struct clr_type type;
    bool is_real;
    struct clr_tolerance tolerance;
};

/* NULL if the bytes pass; else the point's status, to free. */
char *clr_verify(const struct clr_expected *expected, const unsigned char *bytes);

#endif
