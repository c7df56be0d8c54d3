/* Spells the values that a call is given in C: numbers, the variables of handles, lists and bytes.
 */
#ifndef CLR_TOOLS_EXPORT_CALL_VALUES_H
#define CLR_TOOLS_EXPORT_CALL_VALUES_H

#include "tools/export/c_calls.h"

void clr_append_c_handle(struct clr_c_calls *calls, GString *text, enum clr_role role, uint64_t id);
void clr_append_c_item(struct clr_c_calls *calls, GString *text, enum clr_role role, uint64_t item);
void clr_append_c_list(struct clr_c_calls *calls, GString *text, enum clr_role role,
                       const struct clr_call_value *list);

/* Both return false if the role has no spelling for such a value. */
bool clr_append_c_given_list(struct clr_c_calls *calls, GString *text, const struct clr_call *call,
                             size_t index);
bool clr_append_c_given_bytes(struct clr_c_calls *calls, GString *text, enum clr_role role,
                              const struct clr_call_value *value);

/* Returns the key in `sync_points` of one of the call's command buffer, to free. */
char *clr_sync_point_key(const struct clr_call *call, uint64_t number);

#endif
