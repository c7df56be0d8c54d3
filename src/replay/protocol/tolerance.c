#include "replay/protocol/tolerance.h"

int clr_tolerances_parse(struct clr_tolerance_texts texts, struct clr_tolerances *tolerances,
                         struct clr_error *err)
{
    const char *lists[CLR_BOUND_KINDS] = {texts.ulp, texts.rtol, texts.atol};

    *tolerances = (struct clr_tolerances){0};
    for (enum clr_bound_kind kind = 0; kind < CLR_BOUND_KINDS; kind++)
        if (clr_tolerances_add(tolerances, kind, lists[kind], err) < 0)
            return -1;
    if (clr_rules_intern(texts.rules, &tolerances->rules, err) < 0)
        return -1;
    return clr_tolerances_set_type(tolerances, texts.type, err);
}

int clr_check_tolerances(struct clr_tolerance_texts texts, const char *const *traces, size_t count,
                         struct clr_error *err)
{
    struct clr_tolerances tolerances;
    int status = clr_tolerances_parse(texts, &tolerances, err);

    if (status == 0 && count)
        status = clr_tolerances_check_kernels(&tolerances, traces, count, err);
    clr_tolerances_clear(&tolerances);
    return status;
}
