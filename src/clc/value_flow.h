/* Whether other argument values may lead a kernel to other addresses.
 *
 * The answer is no only for a kernel that does nothing with its buffers but index them, and whose
 * text shows that no changed argument reaches an index or a condition, and that no changed contents
 * of a buffer reach an index. */
#ifndef CLR_CLC_VALUE_FLOW_H
#define CLR_CLC_VALUE_FLOW_H

#include "clc/outline.h"
#include "trace/codec/records.h"

#define CLR_SAME_ARGUMENT '-'
#define CLR_OTHER_ARGUMENT 'a'
#define CLR_OTHER_CONTENTS 'c'

/* `changes` has one of those three letters for each parameter. */
bool clr_changes_may_reach_addresses(const struct clr_outline *outline, const char *kernel,
                                     struct clr_params params, const char *changes);

/* The opposite doubt: this says yes only if the text shows that changed contents reach an index. */
bool clr_contents_plainly_reach_addresses(const struct clr_outline *outline, const char *kernel,
                                          struct clr_params params, const char *changes);

#endif
