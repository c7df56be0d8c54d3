#include "record/layer/watch/polling.h"

#include "record/layer/watch/gates.h"

#include <utlist.h>

/* Another thread's later command may join before a blocking call has returned. */
uint64_t polling_key(const struct enqueue *call)
{
    const struct queue *queue = object_find(call->handle, OBJECT_QUEUE);

    return queue && queue->in_order && !call->blocking ? queue->object.id : 0;
}

static void poll_group(const struct group *group, bool (*end)(void *command))
{
    bool is_in_order = group->key && !any_gate_has_failed();
    struct member *member;
    struct member *following;

    DL_FOREACH_SAFE (group->members, member, following)
        if (!end(member->owner) && is_in_order)
            return;
}

void poll_commands(struct group *table, bool (*end)(void *command))
{
    struct group *group;
    struct group *following;

    HASH_ITER (hh, table, group, following)
        poll_group(group, end);
}
