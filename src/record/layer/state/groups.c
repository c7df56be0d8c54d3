#include "record/layer/state/groups.h"

#include <utlist.h>

static struct group *find(const struct group *table, uint64_t key)
{
    const void *pointer = (const void *)key;
    struct group *group;

    HASH_FIND_PTR(table, &pointer, group);
    return group;
}

void group_join(struct group **table, uint64_t key, struct member *member, void *owner)
{
    struct group *group;

    group_leave(member);
    group = find(*table, key);
    if (!group) {
        group = layer_allocate(sizeof *group);
        *group = (struct group){.key = (const void *)key, .table = table};
        HASH_ADD_PTR(*table, key, group);
    }
    *member = (struct member){.owner = owner, .group = group};
    DL_APPEND(group->members, member);
}

void group_leave(struct member *member)
{
    struct group *group = member->group;

    if (!group)
        return;
    DL_DELETE(group->members, member);
    member->group = NULL;
    if (group->members)
        return;
    HASH_DELETE(hh, *group->table, group);
    free(group);
}

struct member *group_members(const struct group *table, uint64_t key)
{
    const struct group *group = find(table, key);

    return group ? group->members : NULL;
}

void *group_first(const struct group *table, uint64_t key)
{
    const struct group *group = find(table, key);

    return group ? group->members->owner : NULL;
}

void *group_last(const struct group *table, uint64_t key)
{
    const struct group *group = find(table, key);

    return group ? group->members->prev->owner : NULL;
}

void *member_before(const struct member *member)
{
    return member == member->group->members ? NULL : member->prev->owner;
}

void *member_after(const struct member *member)
{
    return member->next ? member->next->owner : NULL;
}
