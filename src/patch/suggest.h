/* Suggests names in the place of one that matches nothing. */
#ifndef CLR_PATCH_SUGGEST_H
#define CLR_PATCH_SUGGEST_H

#include <glib.h>
#include <stdbool.h>

/* Distinct names, in the order in which they came. Both members are NULL while there is none. */
struct clr_names {
    GPtrArray *list;
    GHashTable *set;
};

/* Returns whether the name is new. */
bool clr_names_add(struct clr_names *names, const char *name);
void clr_names_add_all(struct clr_names *names, const struct clr_names *more);
void clr_names_clear(struct clr_names *names);

/* Returns the end of a message, such as "it has a, b, c; the nearest is b". Of a long list, it
 * gives only the nearest few. The list may be NULL. */
char *clr_suggest_names(const char *name, const GPtrArray *names);

#endif
