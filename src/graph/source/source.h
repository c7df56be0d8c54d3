/* What a program's source text shows about its kernels. */
#ifndef CLR_GRAPH_SOURCE_SOURCE_H
#define CLR_GRAPH_SOURCE_SOURCE_H

#include "clc/text/includes.h"
#include "graph/op.h"
#include "graph/source/casts.h"
#include "graph/source/typedefs.h"
#include "graph/source/variables.h"

/* Sets a launched kernel's `only_read`, and a built program's `state` if its text shows variables.
 * For those that it hides, see clr_program_settle_state. */
void clr_source_annotate(const struct clr_op *op);
void clr_program_give_state(struct clr_program *program);

/* A program's `files` has its #include files under such keys. */
char *clr_program_file_key(const char *includer, const char *spelling);

/* A clr_includer's `find`, for a program's `files`. */
const struct clr_included *clr_program_file(void *files, const char *includer,
                                            const char *spelling);

/* Its text with all files in it, those that the driver gets as headers too. */
char *clr_source_text(const struct clr_program *program);

/* The program itself or, of a linked one, the first source that has the word or defines the
 * kernel. NULL if there is no such source. */
const struct clr_program *clr_source_unit(const struct clr_program *program, const char *word);
const struct clr_program *clr_source_unit_of_kernel(const struct clr_program *program,
                                                    const char *name);

/* Whether the source or its options have a word that contains one of `parts`, which ends in NULL.
 */
bool clr_source_mentions(const struct clr_program *program, const char *const *parts);

/* Whether the kernel, or what it calls, may have a word that the regular expression matches. */
bool clr_kernel_may_use(const struct clr_kernel *kernel, const char *words);

#endif
