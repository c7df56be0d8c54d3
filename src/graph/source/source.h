/* What the source text of a trace's programs shows about them and their kernels. */
#ifndef CLR_GRAPH_SOURCE_SOURCE_H
#define CLR_GRAPH_SOURCE_SOURCE_H

#include "clc/text/includes.h"
#include "clc/types.h"
#include "clc/variables.h"
#include "graph/op.h"

/* Sets a launched kernel's `only_read`, and a built program's `state` if its text shows variables.
 * For those that it hides, see clr_program_settle_state. */
void clr_source_annotate(const struct clr_op *op);
void clr_program_give_state(struct clr_program *program);

/* A program's `files` has its #include files under such keys. */
char *clr_program_file_key(const char *includer, const char *spelling);

/* A clr_includer's `find`, for a program's `files`. */
const struct clr_included *clr_program_file(void *files, const char *includer,
                                            const char *spelling);

/* The outline of its text with all included files. It is empty for NULL or for another form than
 * source. */
struct clr_outline *clr_program_outline(const struct clr_program *program);

/* A unit is the program itself or, of a linked one, the first source that has the word or defines
 * the kernel. Both return NULL if there is no such source. */
const struct clr_program *clr_source_unit(const struct clr_program *program, const char *word);
const struct clr_program *clr_source_unit_of_kernel(const struct clr_program *program,
                                                    const char *name);

/* The outline of the kernel's unit. It is empty if there is none, or no program or name. */
struct clr_outline *clr_kernel_outline(const struct clr_program *program, const char *name);

/* Whether the source or its options have a word that contains one of `parts`, up to a NULL. */
bool clr_source_mentions(const struct clr_program *program, const char *const *parts);

/* Whether the kernel, or what it calls, may have a word that the regular expression matches. */
bool clr_kernel_may_use(const struct clr_kernel *kernel, const char *words);

enum clr_variables clr_program_variables(const struct clr_program *program);

/* Whether the kernel that last wrote some memory may have taken it as another type. */
bool clr_origin_may_cast(const struct clr_origin *origin);

/* Each struct clr_type that a type's name may mean. The program and the name may be NULL. */
GArray *clr_possible_types(const struct clr_program *program, const char *name);

/* The one of those that has this size, or with 0 any size. It serves for display, where no compiler
 * is at hand, and is not known if there are several. */
struct clr_type clr_guess_type(const struct clr_program *program, const char *name, size_t size);

#endif
