#include "tools/derive/device_results.h"

#include "graph/resolve/resolver.h"

#include <unistd.h>

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_device_results *results = context;

    (void)err;
    results->has_allocations |= clr_launch_of(op) && op->launch.address_space;
    if (clr_read_of(op))
        g_ptr_array_add(results->ops, NULL);
    else if (clr_result_of(op) && op->transfer.output->number < results->ops->len &&
             op->transfer.data.size == op->transfer.output->size)
        results->ops->pdata[op->transfer.output->number] = clr_op_copy(op);
    return 0;
}

struct clr_device_results *clr_device_results_open(char *path, struct clr_error *err)
{
    struct clr_device_results *results;

    if (!path)
        return NULL;
    results = g_new(struct clr_device_results, 1);
    *results = (struct clr_device_results){.reader = clr_reader_open(path, err),
                                           .ops = g_ptr_array_new_with_free_func(clr_op_free)};
    unlink(path);
    g_free(path);
    if (!results->reader ||
        clr_resolve(results->reader, (struct clr_route){{take, results}}, NULL, err) < 0)
        g_clear_pointer(&results, clr_device_results_free);
    return results;
}

void clr_device_results_free(struct clr_device_results *results)
{
    if (!results)
        return;
    g_ptr_array_unref(results->ops);
    clr_reader_close(results->reader);
    g_free(results);
}

static const struct clr_op *find_result(const struct clr_device_results *results, size_t number)
{
    return results && number < results->ops->len ? results->ops->pdata[number] : NULL;
}

const struct clr_output *clr_device_results_output(const struct clr_device_results *results,
                                                   size_t number)
{
    const struct clr_op *result = find_result(results, number);

    return result ? result->transfer.output : NULL;
}

unsigned char *clr_device_results_bytes(const struct clr_device_results *results, size_t number,
                                        size_t size)
{
    const struct clr_op *result = find_result(results, number);
    struct clr_error unreadable;

    if (!result || result->transfer.data.size != size)
        return NULL;
    return clr_reader_load(results->reader, &result->transfer.data, &unreadable);
}
