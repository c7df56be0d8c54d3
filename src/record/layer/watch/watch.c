#include "record/layer/watch/watch.h"

#include "record/layer/watch/block.h"
#include "record/layer/watch/fine_grained.h"
#include "record/layer/watch/held_writes.h"
#include "record/layer/watch/host_arrays.h"
#include "record/layer/watch/unfinished_reads.h"
#include "record/layer/watch/window.h"

/* For a launch, all allocations are checked together, whether or not it names them. */
static bool is_single_array(const struct enqueue *call, const struct memory *root)
{
    return root->array && !(root->address && call->has_launch);
}

static void before_access(struct enqueue *call, struct access access)
{
    call->uses_fine_grained |= access.root->is_fine_grained;
    if (is_single_array(call, access.root))
        host_array_check(call, access);
    if (access.root->stale)
        window_snapshot_stale(access.root, call->handle);
}

static void after_access(struct enqueue *call, struct access access)
{
    if (is_single_array(call, access.root))
        host_array_add_writer(call, access);
    if (access.root->is_fine_grained && access.writes && !access.indirect)
        fine_grained_expect_change(access.root);
}

void watch_begin(struct enqueue *call)
{
    lock_take(&watch_lock);
    call->watched = call->holds_watch_lock = true;
    if (!call->uses) {
        call->uses = &call->use;
        call->use_count = 1;
    }
    for (size_t i = 0; i < call->use_count; i++)
        call->has_launch |= call->uses[i].kernel != NULL;
    call->skipped = !(stands_by ? block_admits(call) : window_admits(call));
    if (call->skipped)
        return;
    /* These outputs come before a blocking read, so that the last output is the one it reads. */
    if (call->blocking)
        fine_grained_record_outputs();
    if (call->has_launch)
        host_arrays_before_launch(call);
    visit_accesses(call, before_access);
    call->uses_fine_grained |= call->follows_pointers && fine_grained_exists();
    if (call->uses_fine_grained)
        fine_grained_before(call);
}

/* Such a command has no event yet, so it is only counted. */
static void count_blocked(struct enqueue *call, int change)
{
    if (call->use.to && call->use.to->root->array)
        call->use.to->root->array->writer_count += (unsigned)change;
    if (call->uses_fine_grained)
        fine_grained_count_blocked(change);
}

void watch_pause(struct enqueue *call)
{
    count_blocked(call, 1);
    call->holds_watch_lock = false;
    lock_release(&watch_lock);
}

void watch_end(struct enqueue *call, bool enqueued)
{
    if (!call->holds_watch_lock) {
        lock_take(&watch_lock);
        count_blocked(call, -1);
    }
    if (enqueued && !call->skipped) {
        if (call->has_launch)
            host_arrays_after_launch(call);
        visit_accesses(call, after_access);
        if (call->uses_fine_grained)
            fine_grained_after(call);
    }
    if (stands_by)
        block_after_command(call, enqueued);
    else
        window_after_command(call, enqueued);
    call->holds_watch_lock = false;
    lock_release(&watch_lock);
}

void completion_seen(void)
{
    reads_record_finished();
    held_writes_hash_relays();
    /* A driver's own thread may get here, and must not block while another waits for the driver. */
    if (!commands_are_watched || !lock_try(&watch_lock))
        return;
    fine_grained_record_outputs();
    host_arrays_hash_finished();
    lock_release(&watch_lock);
}
