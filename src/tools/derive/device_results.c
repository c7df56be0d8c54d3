#include "tools/derive/device_results.h"

#include "graph/resolve/resolver.h"

#include <unistd.h>

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct clr_device_results *observation = context;
    GPtrArray *results = observation->results;

    (void)err;
    observation->has_allocations |= op->kind == CLR_OP_LAUNCH && op->launch.address_space;
    if (op->kind == CLR_OP_READ)
        g_ptr_array_add(results, NULL);
    else if (op->kind == CLR_OP_RESULT && op->transfer.output->number < results->len)
        results->pdata[op->transfer.output->number] = clr_op_copy(op);
    return 0;
}

struct clr_device_results *clr_device_results_open(char *path, struct clr_error *err)
{
    struct clr_device_results *observation;
    struct clr_summary summary = {0};

    if (!path)
        return NULL;
    observation = g_new(struct clr_device_results, 1);
    *observation =
        (struct clr_device_results){.reader = clr_reader_open(path, err),
                                    .results = g_ptr_array_new_with_free_func(clr_op_free)};
    unlink(path);
    g_free(path);
    if (!observation->reader ||
        clr_resolve(observation->reader, (struct clr_route){{take, observation}}, &summary, err) <
            0)
        g_clear_pointer(&observation, clr_device_results_free);
    clr_summary_clear(&summary);
    return observation;
}

void clr_device_results_free(struct clr_device_results *observation)
{
    if (!observation)
        return;
    g_ptr_array_unref(observation->results);
    clr_reader_close(observation->reader);
    g_free(observation);
}

static const struct clr_op *find_result(const struct clr_device_results *observation, size_t number)
{
    const struct clr_op *result = observation && number < observation->results->len
                                      ? observation->results->pdata[number]
                                      : NULL;

    return result && result->transfer.data.size == result->transfer.output->size ? result : NULL;
}

const struct clr_output *clr_device_results_output(const struct clr_device_results *observation,
                                                   size_t number)
{
    const struct clr_op *result = find_result(observation, number);

    return result ? result->transfer.output : NULL;
}

unsigned char *clr_device_results_bytes(const struct clr_device_results *observation, size_t number)
{
    const struct clr_op *result = find_result(observation, number);
    struct clr_error unreadable;

    return result ? clr_reader_load(observation->reader, &result->transfer.data, &unreadable)
                  : NULL;
}
