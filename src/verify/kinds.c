#include "verify/kinds.h"

const char *clr_difference_kind_name(uint64_t kind)
{
    static const char *const names[] = {[CLR_KIND_WRONG] = "wrong",
                                        [CLR_KIND_UNINITIALISED] = "uninitialised",
                                        [CLR_KIND_RACY] = "racy",
                                        [CLR_KIND_ORDER] = "order",
                                        [CLR_KIND_ROUNDING] = "rounding"};

    return names[kind < CLR_DIFFERENCE_KINDS ? kind : CLR_KIND_WRONG];
}
