#include "replay/protocol/tolerance.h"

int clr_job_tolerances(const struct clr_job_message *job, struct clr_tolerances *tolerances,
                       struct clr_error *err)
{
    const char *lists[CLR_BOUND_KINDS] = {job->ulp, job->rtol, job->atol};

    *tolerances = (struct clr_tolerances){0};
    for (enum clr_bound_kind kind = 0; kind < CLR_BOUND_KINDS; kind++)
        if (clr_tolerances_add(tolerances, kind, lists[kind], err) < 0)
            return -1;
    return clr_tolerances_set_type(tolerances, job->type, err);
}

int clr_check_job_tolerances(const struct clr_job_message *job, const char *const *traces,
                             size_t count, struct clr_error *err)
{
    struct clr_tolerances tolerances;
    int status = clr_job_tolerances(job, &tolerances, err);

    if (status == 0 && count)
        status = clr_tolerances_check_kernels(&tolerances, traces, count, err);
    clr_tolerances_clear(&tolerances);
    return status;
}
