#include "replay/worker/run/kept_uploads.h"

#include "graph/access.h"

enum { MAX_COPIED_BYTES = 256 << 20 };

/* An upload has the same number in each run. Inputs, which a patch may replace, have odd numbers by
 * their own. The changes of maps, which none removes or reorders, have even ones from 2 on. */
struct clr_kept_uploads {
    struct clr_executor *executor;
    bool is_warm;
    guint number;  /* This is the number of the latest upload in this run. */
    guint changes; /* This run has had so many that are no inputs. */
    /* This has the number of the upload whose bytes fill a buffer, or 0 once they may not. */
    struct clr_object_table *contents;
    GPtrArray *copies; /* These are buffers by the upload's number, and may be NULL. */
    size_t copied_bytes;
};

struct clr_kept_uploads *clr_kept_uploads_new(struct clr_executor *executor)
{
    struct clr_kept_uploads uploads = {
        .executor = executor,
        .contents = clr_object_table_new(CLR_OBJECT_MEMORY, sizeof(guint), NULL),
        .copies = g_ptr_array_new_with_free_func(clr_unref),
    };

    return g_memdup2(&uploads, sizeof uploads);
}

void clr_kept_uploads_free(struct clr_kept_uploads *uploads)
{
    g_ptr_array_unref(uploads->copies);
    clr_object_table_free(uploads->contents);
    g_free(uploads);
}

void clr_kept_uploads_restart(struct clr_kept_uploads *uploads)
{
    uploads->is_warm = true;
    uploads->changes = 0;
}

/* Pointers into SVM are translated on their way to the device, and may differ in each run. */
static bool can_be_kept(const struct clr_kept_uploads *uploads, const struct clr_op *op)
{
    return op->kind == CLR_OP_WRITE && !op->transfer.patched && !op->transfer.output &&
           !op->transfer.to.memory->root->is_address_space &&
           !clr_executor_allocations(uploads->executor)->moved->len;
}

static void forget_what_it_writes(struct clr_kept_uploads *uploads, const struct clr_op *op)
{
    struct clr_access access;

    CLR_EACH_REACH (op, access) {
        guint *contents = access.writes ? clr_find_entry(uploads->contents, access.root) : NULL;

        if (contents)
            *contents = 0;
    }
}

/* A marker takes the upload's place in the order of the commands. */
static int leave_alone(struct clr_kept_uploads *uploads, const struct clr_op *upload,
                       struct clr_error *err)
{
    struct clr_op marker = *upload;

    clr_executor_storage(uploads->executor, upload->transfer.to.memory)->defined = true;
    marker.kind = CLR_OP_MARKER;
    return upload->transfer.initial ? 0 : clr_execute(uploads->executor, &marker, err);
}

static bool has_room_for_copy(const struct clr_kept_uploads *uploads, size_t size)
{
    const struct clr_device *device = clr_executor_device(uploads->executor);
    size_t total = uploads->copied_bytes + size;

    return total <= MAX_COPIED_BYTES && device->memory_needed + total <= device->global_memory / 2;
}

static enum clr_op_choice upload_from_copy(struct clr_kept_uploads *uploads,
                                           const struct clr_op *upload, struct clr_error *err)
{
    const struct clr_transfer *write = &upload->transfer;
    size_t size = clr_transfer_size(write);
    struct clr_op op = *upload;
    struct clr_memory *copy;

    if (uploads->copies->len <= uploads->number)
        g_ptr_array_set_size(uploads->copies, (gint)uploads->number + 1);
    copy = uploads->copies->pdata[uploads->number];
    /* Drivers have more faults in their copies of images and rectangles than in their uploads. */
    if (write->to.memory->image.type || size != write->extent.size[0] ||
        (!copy && !has_room_for_copy(uploads, size)))
        return CLR_RUN_OP;
    if (!copy) {
        struct clr_op fill = {.kind = CLR_OP_WRITE, .blocking = true, .record = upload->record};

        uploads->copies->pdata[uploads->number] = copy = clr_buffer_new(0, size, 0);
        uploads->copied_bytes += size;
        fill.transfer = (struct clr_transfer){.to = clr_side_at(copy, 0),
                                              .extent = write->extent,
                                              .data = write->data,
                                              .initial = true};
        if (clr_execute(uploads->executor, &fill, err) < 0)
            return CLR_ABORT_PLAY;
    }
    /* A restart has made the copy count as unwritten. */
    clr_executor_storage(uploads->executor, copy)->defined = true;
    op.kind = CLR_OP_COPY;
    op.transfer = (struct clr_transfer){
        .from = clr_side_at(copy, 0), .to = write->to, .extent = write->extent};
    return clr_execute(uploads->executor, &op, err) < 0 ? CLR_ABORT_PLAY : CLR_SKIP_OP;
}

enum clr_op_choice clr_kept_uploads_take(struct clr_kept_uploads *uploads, const struct clr_op *op,
                                         struct clr_error *err)
{
    const struct clr_storage *storage;
    struct clr_memory *target;
    guint *contents;
    bool is_there;

    if (op->kind == CLR_OP_WRITE && !op->transfer.patched)
        uploads->number = op->transfer.way ? 2 * op->transfer.input + 1 : 2 * ++uploads->changes;
    if (!can_be_kept(uploads, op)) {
        forget_what_it_writes(uploads, op);
        return CLR_RUN_OP;
    }
    target = op->transfer.to.memory;
    storage = clr_executor_storage(uploads->executor, target->root);
    contents = clr_entry_of(uploads->contents, target->root);
    /* A buffer that is defined has been used in this run already, which has filled it with zeros.
     */
    is_there = *contents == uploads->number && storage->handle && !storage->defined;
    *contents = target == target->root && clr_transfer_size(&op->transfer) == target->size
                    ? uploads->number
                    : 0;
    if (is_there)
        return leave_alone(uploads, op, err) < 0 ? CLR_ABORT_PLAY : CLR_SKIP_OP;
    return uploads->is_warm ? upload_from_copy(uploads, op, err) : CLR_RUN_OP;
}
