#include "trace/steps.h"

#include "trace/codec/records.h"

#include <glib.h>

/* A few bytes can name a new kernel and its last argument. Writers' frames stay far below this. */
enum { MAX_BASES = 1 << 22, KERNEL_COST = 8 };

struct base {
    uint64_t value;
    size_t size; /* 0 if no step can follow */
};

struct clr_steps {
    GHashTable *kernels; /* id to a GArray of struct base, by argument */
    uint64_t latest_kernel;
    GArray *latest; /* its entry, or NULL */
    size_t bases;   /* in all arrays */
};

struct clr_steps *clr_steps_new(void)
{
    struct clr_steps *steps = g_new0(struct clr_steps, 1);

    steps->kernels = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return steps;
}

void clr_steps_free(struct clr_steps *steps)
{
    if (steps)
        g_hash_table_unref(steps->kernels);
    g_free(steps);
}

void clr_steps_restart(struct clr_steps *steps)
{
    g_hash_table_remove_all(steps->kernels);
    steps->latest = NULL;
    steps->bases = 0;
}

static GArray *bases_of(struct clr_steps *steps, uint64_t kernel)
{
    if (!steps->latest || steps->latest_kernel != kernel)
        steps->latest = g_hash_table_lookup(steps->kernels, GSIZE_TO_POINTER(kernel));
    if (!steps->latest) {
        steps->bases += KERNEL_COST;
        steps->latest = g_array_new(false, true, sizeof(struct base));
        g_hash_table_insert(steps->kernels, GSIZE_TO_POINTER(kernel), steps->latest);
    }
    steps->latest_kernel = kernel;
    return steps->latest;
}

bool clr_steps_undo(struct clr_steps *steps, struct clr_launch_record *launch)
{
    GArray *bases = bases_of(steps, launch->kernel);
    guint before = bases->len;

    /* Grow first: the bytes handed out below must not move. */
    for (size_t i = 0; i < launch->args.count; i++)
        if (launch->args.items[i].index >= bases->len)
            g_array_set_size(bases, launch->args.items[i].index + 1);
    steps->bases += bases->len - before;
    for (size_t i = 0; i < launch->args.count; i++) {
        struct clr_arg *arg = &launch->args.items[i];
        struct base *base = &g_array_index(bases, struct base, arg->index);

        if (arg->form == CLR_ARG_STEP) {
            if (!base->size)
                return false;
            base->value += arg->number;
            *arg = (struct clr_arg){arg->index, CLR_ARG_BYTES, base->size, &base->value};
        } else if (arg->form == CLR_ARG_BYTES && clr_can_step(arg->number)) {
            base->size = arg->number;
            memcpy(&base->value, arg->bytes, base->size);
        } else {
            base->size = 0;
        }
    }
    return steps->bases <= MAX_BASES;
}
