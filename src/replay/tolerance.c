#include "replay/tolerance.h"

#include "trace/texts.h"

#include <math.h>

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

/* Of a list such as 4,blur*=8 the last item that applies counts. Only the first may be a bare
 * number, so that a decimal comma is an error. */
static int parse_bound(struct clr_tolerance *tolerance, const char *option, const char *list,
                       const char *kernel, double *bound, struct clr_error *err)
{
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", 0);

    for (char **item = items; *item; item++) {
        char *equals = strchr(*item, '=');
        const char *text = equals ? equals + 1 : *item;
        char *end;
        double value = g_ascii_strtod(text, &end);

        if (!*text || *end || !isfinite(value) || value < 0 || (!equals && item != items))
            return clr_fail(
                err, CLR_BAD_INPUT,
                "%s %s: it takes a number from 0 up, such as 4 or 1e-6, or KERNEL=NUMBER", option,
                list);
        if (equals)
            *equals = '\0';
        if (!equals || (kernel && clr_glob_matches(*item, kernel)))
            *bound = value;
        tolerance->given = true;
    }
    return 0;
}

int clr_tolerance_parse(struct clr_tolerance *tolerance, const struct clr_job_message *job,
                        const char *kernel, struct clr_error *err)
{
    *tolerance = (struct clr_tolerance){.bytes_as = clr_type_parse(job->type).scalar};
    if (job->type && *job->type && !tolerance->bytes_as)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--type %s: it takes an OpenCL number type, such as float", job->type);
    if (parse_bound(tolerance, "--ulp", job->ulp, kernel, &tolerance->ulp, err) < 0 ||
        parse_bound(tolerance, "--rtol", job->rtol, kernel, &tolerance->relative, err) < 0)
        return -1;
    return parse_bound(tolerance, "--atol", job->atol, kernel, &tolerance->absolute, err);
}

/* A number, and its place among all that its type can hold. Both zeros have the same. */
struct element {
    double value;
    clr_wide place;
};

static struct element load(const struct clr_scalar *scalar, const unsigned char *bytes)
{
    struct clr_number number = clr_scalar_load(scalar, bytes);
    uint64_t sign = (uint64_t)1 << (8 * scalar->size - 1);
    uint64_t bits = 0;

    if (!number.is_real) {
        double one = (double)(scalar->family == CLR_SIGNED ? sign - 1 : 2 * sign - 1);

        return (struct element){(double)number.integer / one, number.integer};
    }
    memcpy(&bits, bytes, scalar->size);
    return (struct element){number.real, bits & sign ? -(clr_wide)(bits ^ sign) : bits};
}

static struct clr_distance distance_between(struct element one, struct element other)
{
    return (struct clr_distance){fabs((double)(one.place - other.place)),
                                 fabs(one.value - other.value)};
}

static bool is_close(const struct clr_tolerance *tolerance, struct element replayed,
                     struct element recorded)
{
    struct clr_distance distance = distance_between(replayed, recorded);

    if (!isfinite(replayed.value) || !isfinite(recorded.value))
        return isnan(replayed.value) && isnan(recorded.value);
    return distance.ulp <= tolerance->ulp ||
           distance.absolute <= tolerance->absolute + tolerance->relative * fabs(recorded.value);
}

size_t clr_tolerate(const struct clr_tolerance *tolerance, struct clr_elements elements)
{
    size_t step = elements.scalar->size;
    size_t count = 0;

    for (size_t at = 0; tolerance->given && at + step <= elements.size; at += step) {
        if (memcmp(elements.replayed + at, elements.recorded + at, step) == 0 ||
            !is_close(tolerance, load(elements.scalar, elements.replayed + at),
                      load(elements.scalar, elements.recorded + at)))
            continue;
        memcpy(elements.recorded + at, elements.replayed + at, step);
        count++;
    }
    return count;
}

struct clr_type clr_compared_type(struct clr_oracle *oracle, const struct clr_tolerance *tolerance,
                                  const struct clr_output *output)
{
    struct clr_comparator comparator = clr_comparator_for(
        &(struct clr_tolerances){.bytes_as = tolerance->bytes_as}, oracle, output);

    return (struct clr_type){comparator.scalar, comparator.layout.type.lanes == 3 ? 3 : 1};
}
