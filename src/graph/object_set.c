#include "graph/object_set.h"

#include "graph/objects.h"

void clr_object_set_clear(struct clr_object_set *set)
{
    g_queue_clear_full(&set->objects, clr_unref);
    g_clear_pointer(&set->links, g_hash_table_unref);
}

void clr_object_set_add(struct clr_object_set *set, void *object)
{
    if (clr_object_set_has(set, object))
        return;
    if (!set->links)
        set->links = g_hash_table_new(NULL, NULL);
    g_queue_push_tail(&set->objects, clr_ref(object));
    g_hash_table_insert(set->links, object, set->objects.tail);
}

bool clr_object_set_has(const struct clr_object_set *set, const void *object)
{
    return set->links && g_hash_table_contains(set->links, object);
}

void clr_object_set_remove(struct clr_object_set *set, const void *object)
{
    GList *link = set->links ? g_hash_table_lookup(set->links, object) : NULL;

    if (!link)
        return;
    g_hash_table_remove(set->links, object);
    clr_unref(link->data);
    g_queue_delete_link(&set->objects, link);
}
