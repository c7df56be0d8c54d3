#include "trace/step_decoder.h"

#include "trace/codec/steps.h"

#include <glib.h>

/* A few bytes of a hostile trace can name a new kernel and its last argument, so the memory for
 * previous values has a limit. Real frames stay far below it. */
enum { MAX_BASES = 1 << 22, KERNEL_COST = 8 };

/* The previous value of an argument. */
struct base {
    uint64_t value;
    size_t size; /* 0 if no step can follow */
};

struct clr_step_decoder {
    GHashTable *kernels; /* maps an id to a GArray with a struct base for each argument */
    uint64_t latest_kernel;
    GArray *latest; /* the array of that kernel, or NULL */
    size_t base_count;
};

struct clr_step_decoder *clr_step_decoder_new(void)
{
    struct clr_step_decoder *decoder = g_new0(struct clr_step_decoder, 1);

    decoder->kernels = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return decoder;
}

void clr_step_decoder_free(struct clr_step_decoder *decoder)
{
    if (decoder)
        g_hash_table_unref(decoder->kernels);
    g_free(decoder);
}

void clr_step_decoder_restart(struct clr_step_decoder *decoder)
{
    g_hash_table_remove_all(decoder->kernels);
    decoder->latest = NULL;
    decoder->base_count = 0;
}

static GArray *bases_of(struct clr_step_decoder *decoder, uint64_t kernel)
{
    if (!decoder->latest || decoder->latest_kernel != kernel)
        decoder->latest = g_hash_table_lookup(decoder->kernels, GSIZE_TO_POINTER(kernel));
    if (!decoder->latest) {
        decoder->base_count += KERNEL_COST;
        decoder->latest = g_array_new(false, true, sizeof(struct base));
        g_hash_table_insert(decoder->kernels, GSIZE_TO_POINTER(kernel), decoder->latest);
    }
    decoder->latest_kernel = kernel;
    return decoder->latest;
}

bool clr_decode_steps(struct clr_step_decoder *decoder, struct clr_launch_record *launch)
{
    GArray *bases = bases_of(decoder, launch->kernel);
    guint before = bases->len;

    /* Grow first: the bytes handed out below must not move. */
    for (size_t i = 0; i < launch->args.count; i++)
        if (launch->args.items[i].index >= bases->len)
            g_array_set_size(bases, launch->args.items[i].index + 1);
    decoder->base_count += bases->len - before;
    for (size_t i = 0; i < launch->args.count; i++) {
        struct clr_arg *arg = &launch->args.items[i];
        struct base *base = &g_array_index(bases, struct base, arg->index);

        if (arg->form == CLR_ARG_STEP) {
            if (!base->size)
                return false;
            base->value += arg->number;
            *arg = (struct clr_arg){.index = arg->index,
                                    .form = CLR_ARG_BYTES,
                                    .number = base->size,
                                    .bytes = &base->value};
        } else if (arg->form == CLR_ARG_BYTES && clr_can_step(arg->number)) {
            base->size = arg->number;
            memcpy(&base->value, arg->bytes, base->size);
        } else {
            base->size = 0;
        }
    }
    return decoder->base_count <= MAX_BASES;
}
