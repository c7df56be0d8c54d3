/* Lists that are found by a number, such as the id of a queue. A table of them is a `struct group
 * *` that starts as NULL, and its user locks it. */
#ifndef CLR_RECORD_LAYER_STATE_GROUPS_H
#define CLR_RECORD_LAYER_STATE_GROUPS_H

#include "record/layer/state/objects.h"

/* The place of `owner` in one list. It starts as zeros, which is in none. */
struct member {
    void *owner;
    struct group *group;
    struct member *prev, *next;
};

/* A group lasts as long as it has members. */
struct group {
    const void *key;        /* the number, in the form that pointer_hash.h takes */
    struct member *members; /* in the order in which they have joined */
    struct group **table;
    UT_hash_handle hh;
};

/* The member first leaves the group that it is in, if any. */
void group_join(struct group **table, uint64_t key, struct member *member, void *owner);
void group_leave(struct member *member);

/* Returns NULL if the group has no members. */
struct member *group_members(const struct group *table, uint64_t key);

/* These return a member's owner, or NULL if there is no such member. */
void *group_first(const struct group *table, uint64_t key);
void *group_last(const struct group *table, uint64_t key);
void *member_before(const struct member *member);
void *member_after(const struct member *member);

#endif
