#include "replay/worker/sweep/folded_reads.h"

#include <xxhash.h>

/* The host waits for the device only when it has asked for so many bytes. */
enum { MAX_WAITING_BYTES = 2 << 20 };

struct waiting_read {
    const struct clr_output *output; /* as the plan has it */
    struct clr_output *bytes, *result;
};

struct clr_folded_reads {
    struct clr_executor *executor;
    const GArray *measures;
    GHashTable *sizes; /* by output */
    GArray *waiting;
    size_t waiting_bytes;
};

static void clear_waiting_read(void *read)
{
    clr_unref(((struct waiting_read *)read)->bytes);
    clr_unref(((struct waiting_read *)read)->result);
}

/* Returns the size of what the read would give, or 0 if it should give its bytes. */
static size_t size_if_folded(const GArray *measures, const struct clr_output *output)
{
    size_t size = sizeof(XXH128_hash_t);
    const struct clr_measure *measure;
    bool is_in_series = false;

    CLR_EACH_MEASURE_OF (measures, output, measure) {
        if (measure->kind != CLR_MEASURE_COLUMN)
            return 0;
        is_in_series |= measure->later > 0;
        size += sizeof(struct clr_number);
    }
    return is_in_series && size < output->size ? size : 0;
}

struct clr_folded_reads *clr_folded_reads_new(struct clr_executor *executor, GArray *measures,
                                              const GPtrArray *reads)
{
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    struct clr_folded_reads folded = {.executor = executor, .measures = measures};

    for (guint i = 0; i < reads->len; i++) {
        struct clr_output *output = clr_read_of(reads->pdata[i]);
        size_t size = size_if_folded(measures, output);
        size_t offset = sizeof(XXH128_hash_t);
        struct clr_measure *measure;

        if (!size)
            continue;
        g_hash_table_insert(sizes, output, GSIZE_TO_POINTER(size));
        CLR_EACH_MEASURE_OF (measures, output, measure) {
            measure->is_folded = true;
            measure->fold_offset = offset;
            offset += sizeof(struct clr_number);
        }
    }
    if (!g_hash_table_size(sizes))
        return NULL;
    folded.sizes = g_steal_pointer(&sizes);
    folded.waiting = g_array_new(false, false, sizeof(struct waiting_read));
    g_array_set_clear_func(folded.waiting, clear_waiting_read);
    return g_memdup2(&folded, sizeof folded);
}

void clr_folded_reads_free(struct clr_folded_reads *folded)
{
    if (!folded)
        return;
    g_array_unref(folded->waiting);
    g_hash_table_unref(folded->sizes);
    g_free(folded);
}

size_t clr_folded_size(const struct clr_folded_reads *folded, const struct clr_output *output)
{
    return folded ? GPOINTER_TO_SIZE(g_hash_table_lookup(folded->sizes, output)) : 0;
}

/* Runs are compared by these bytes, so a number's padding stays zero. */
static void fold(const GArray *measures, const struct clr_output *output,
                 const unsigned char *bytes, unsigned char *to)
{
    XXH128_hash_t digest = XXH3_128bits(bytes, output->size);
    const struct clr_measure *measure;

    memcpy(to, &digest, sizeof digest);
    CLR_EACH_MEASURE_OF (measures, output, measure) {
        struct clr_number number = clr_measure_bytes(measure, bytes);
        struct clr_number *stored = (void *)(to + measure->fold_offset);

        stored->is_real = number.is_real;
        stored->real = number.real;
        stored->integer = number.integer;
    }
}

static int finish_read(const struct clr_folded_reads *folded, const struct waiting_read *read,
                       struct clr_error *err)
{
    size_t size = clr_folded_size(folded, read->output);
    g_autofree unsigned char *results = g_malloc0(read->result->size);
    const unsigned char *bytes;

    if (clr_executor_collect(folded->executor, read->bytes, err) < 0)
        return -1;
    bytes = clr_executor_bytes(folded->executor, read->bytes);
    for (size_t point = 0; point < read->result->size / size; point++)
        fold(folded->measures, read->output, bytes + point * read->output->size,
             results + point * size);
    clr_executor_give(folded->executor, read->result, results);
    return 0;
}

int clr_folded_reads_finish(struct clr_folded_reads *folded, struct clr_error *err)
{
    int status = 0;

    if (!folded || !folded->waiting->len)
        return 0;
    for (guint i = 0; status == 0 && i < folded->waiting->len; i++)
        status = finish_read(folded, &g_array_index(folded->waiting, struct waiting_read, i), err);
    g_array_set_size(folded->waiting, 0);
    folded->waiting_bytes = 0;
    return status;
}

int clr_folded_read(struct clr_folded_reads *folded, const struct clr_op *read,
                    struct clr_output *result, struct clr_error *err)
{
    struct waiting_read waiting = {.output = clr_read_of(read),
                                   .bytes = clr_output_new(clr_transfer_size(&read->transfer))};
    struct clr_op own = *read;

    own.transfer.output = waiting.bytes;
    if (clr_execute(folded->executor, &own, err) < 0) {
        clr_unref(waiting.bytes);
        return -1;
    }
    waiting.result = clr_ref(result);
    g_array_append_val(folded->waiting, waiting);
    folded->waiting_bytes += waiting.bytes->size;
    return folded->waiting_bytes < MAX_WAITING_BYTES ? 0 : clr_folded_reads_finish(folded, err);
}
