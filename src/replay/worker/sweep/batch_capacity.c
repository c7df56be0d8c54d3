#include "replay/worker/sweep/batch_capacity.h"

#include "graph/access.h"
#include "replay/engine/memory_limit.h"
#include "replay/worker/sweep/batch_memory.h"
#include "replay/worker/sweep/batch_obstacles.h"

enum {
    CPU_BYTES = 1 << 20, /* a batch that stays in the caches */
    CPU_POINTS = 1024,
    GPU_BYTES = 32 << 20,
    GPU_POINTS = 4096,
    LOOPED_POINTS = 256, /* More would only add sub-buffers. */
    STATEFUL_POINTS = 8, /* Each takes a build, and no row comes before the last. */
};

/* What one point takes: the memory that it works on, and all that it needs. */
struct footprint {
    size_t working, total, largest;
};

static void add_footprint(struct footprint *footprint, const struct clr_prepared_plan *prepared,
                          GHashTable *seen, const struct clr_op *op)
{
    struct clr_access access;

    if (!clr_launch_of(op))
        footprint->total += clr_transfer_size(&op->transfer);
    CLR_EACH_ACCESS (op, access) {
        size_t stride = clr_stride_of(prepared, access.root);

        if (stride && g_hash_table_add(seen, access.root)) {
            /* Wide guards pass through the caches, but only once. */
            footprint->working +=
                access.root->size + (prepared->runs_twice ? (stride - access.root->size) / 8 : 0);
            footprint->total += stride;
            footprint->largest = MAX(footprint->largest, stride);
        }
    }
}

/* The most points that one launch allows. */
static size_t launch_capacity(const struct clr_prepared_plan *prepared,
                              const struct clr_launch *launch, bool loops)
{
    size_t points;

    if (loops)
        return launch->kernel->program->state ? STATEFUL_POINTS : LOOPED_POINTS;
    points = MIN(CLR_MAX_BATCH_DEPTH / MAX(launch->range.global[2], 1),
                 clr_constant_capacity(prepared, launch));
    if (clr_image_features(&prepared->plan, launch))
        points = MIN(points, clr_device_number(prepared->device, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE));
    return points;
}

int clr_batch_capacity(const struct clr_prepared_plan *prepared,
                       const struct clr_batch_kernels *kernels, size_t *points,
                       struct clr_error *err)
{
    const struct clr_device *device = prepared->device;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct footprint footprint = {.working = 1, .total = 1, .largest = 1};
    size_t allowed = SIZE_MAX;

    for (guint i = 0; i < prepared->plan.body->len; i++) {
        const struct clr_op *op = prepared->plan.body->pdata[i];

        add_footprint(&footprint, prepared, seen, op);
        if (clr_launch_of(op))
            allowed =
                MIN(allowed, launch_capacity(prepared, &op->launch, !clr_batch_kernel(kernels, i)));
    }
    *points = device->is_cpu ? CLAMP(CPU_BYTES / footprint.working, 2, CPU_POINTS)
                             : CLAMP(GPU_BYTES / footprint.working, 2, GPU_POINTS);
    *points = MIN(*points, allowed);
    *points = MIN(*points, device->max_allocation / footprint.largest / 2);
    *points =
        MIN(*points, MIN(device->global_memory, clr_memory_allowed(device)) / footprint.total / 4);
    if (*points < 2)
        return clr_fail(err, CLR_CANNOT_RUN, "two points at once would not fit the device");
    return 0;
}
