#include "tools/run/stop_at.h"

#include "graph/resolve/ops.h"
#include "patch/suggest.h"
#include "patch/target.h"

struct search {
    struct clr_target target;
    uint64_t seen; /* So many launches so far are among those that the target counts. */
    GPtrArray *kernels;
    struct clr_run_message *request;
};

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct search *search = context;
    const struct clr_launch *launch = clr_launch_of(op);

    (void)err;
    if (!launch || search->request->stop_kernel)
        return 0;
    if (!g_ptr_array_find(search->kernels, launch->kernel->name, NULL))
        g_ptr_array_add(search->kernels, (void *)launch->kernel->name);
    if (!clr_target_names(&search->target, launch->kernel))
        return 0;
    if ((search->target.is_by_number ? launch->number : search->seen) == search->target.first) {
        search->request->stop_launch = launch->number;
        search->request->stop_kernel = launch->kernel->name;
    }
    search->seen++;
    return 0;
}

/* A launch is spelled as in the target of its range, where a bare number has an @ before it. */
static int parse(struct clr_target *target, const char *text, struct clr_error *err)
{
    bool is_number = !text[strspn(text, G_CSET_DIGITS)];
    g_autofree char *spelling = g_strconcat("global-size:", is_number ? "@" : "", text, NULL);

    if (strchr(text, '.') || clr_target_parse(target, spelling, err) < 0 ||
        (!target->all_launches && target->first != target->last))
        return clr_fail(err, CLR_BAD_INPUT, "it takes one launch, such as 17 or blur@3");
    return 0;
}

static int fail_for_missing(const struct search *search, struct clr_error *err)
{
    g_autofree char *kernels = clr_suggest_names(search->target.kernel, search->kernels);

    if (!search->kernels->len)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has no launches");
    if (!search->seen)
        return clr_fail(err, CLR_BAD_INPUT, "the trace launches no such kernel; %s", kernels);
    return clr_fail(err, CLR_BAD_INPUT, "%s has %zu launch%s, counted from 0",
                    search->target.is_by_number ? "the trace" : "that kernel", search->seen,
                    search->seen == 1 ? "" : "es");
}

static int look_through(const char *trace, struct search *search, struct clr_error *err)
{
    struct clr_reader *reader = clr_reader_open(trace, err);
    struct clr_ops *ops = reader ? clr_ops_new(reader) : NULL;
    int status = ops ? clr_ops_walk(ops, (struct clr_route){.sink = {take, search}}, err) : -1;

    clr_ops_free(ops);
    clr_reader_close(reader);
    return status == 0 && !search->request->stop_kernel ? fail_for_missing(search, err) : status;
}

int clr_find_stop(const char *trace, const char *text, struct clr_run_message *request,
                  struct clr_error *err)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();
    struct search search = {.kernels = kernels, .request = request};
    int status = parse(&search.target, text, err) < 0 ? -1 : look_through(trace, &search, err);

    clr_target_clear(&search.target);
    return status < 0 ? clr_fail_in(err, "--stop-at %s", text) : 0;
}
