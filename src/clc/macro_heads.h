/* Replaces the head of a kernel that macros make, by leaving the search to the preprocessor.
 *
 * The kernel's name becomes a macro that gives `NEW HEAD, PROLOGUE`. Each `HEAD {` that could turn
 * out to be its definition becomes CLR_DEFINE(HEAD), which puts the brace between those two, or
 * after a head that has no comma. */
#ifndef CLR_CLC_MACRO_HEADS_H
#define CLR_CLC_MACRO_HEADS_H

#include "clc/outline.h"

/* Adds what all such kernels of a source need, once. */
void clr_mark_macro_heads(GArray *splices, GString *prelude, const struct clr_outline *outline);

void clr_replace_macro_head(GArray *splices, GString *prelude, const struct clr_outline *outline,
                            const char *name, const char *head, const char *prologue);

#endif
