/* Objects in the order in which they were added, each once. The set keeps them alive. */
#ifndef CLR_GRAPH_OBJECT_SET_H
#define CLR_GRAPH_OBJECT_SET_H

#include <glib.h>
#include <stdbool.h>

/* It starts as zeros. */
struct clr_object_set {
    GQueue objects;
    GHashTable *links;
};

void clr_object_set_clear(struct clr_object_set *set);

void clr_object_set_add(struct clr_object_set *set, void *object);
bool clr_object_set_has(const struct clr_object_set *set, const void *object);
void clr_object_set_remove(struct clr_object_set *set, const void *object);

#endif
