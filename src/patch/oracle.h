/* Answers what only a device's compiler knows of a program, with one build for each question. */
#ifndef CLR_PATCH_ORACLE_H
#define CLR_PATCH_ORACLE_H

#include "graph/objects.h"
#include "patch/probe.h"

enum { CLR_MAX_CONSTANT = 16 << 20 };

struct clr_prober {
    /* Runs one work-item of the probe, on a buffer that starts as `answer` and is read back into
     * it. Returns 1; 0, with the log in the error, if it does not build; or -1. */
    int (*run)(void *context, struct clr_program *probe, void *answer, size_t size,
               struct clr_error *err);
    void *context;
};

struct clr_oracle;

struct clr_oracle *clr_oracle_new(struct clr_prober prober);
void clr_oracle_free(struct clr_oracle *oracle);

/* Whether the last question failed because the program itself does not build. */
bool clr_oracle_met_bad_source(const struct clr_oracle *oracle);

/* The answer lives as long as the oracle. It is not `found` if the program has no source, or the
 * compiler knows no such thing. A type's name may end in a star, which is dropped. */
const struct clr_answer *clr_oracle_ask(struct clr_oracle *oracle,
                                        const struct clr_program *program,
                                        struct clr_question question, struct clr_error *err);

/* The layout of a type, with no build for a built-in one. Its size is 0 if it is not known. */
int clr_oracle_layout(struct clr_oracle *oracle, const struct clr_program *program,
                      const char *type, struct clr_layout *layout, struct clr_error *err);

#endif
