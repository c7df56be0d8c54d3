/* Runs C-Vise on a text, and answers its tests in this process, whose workers stay warm.
 *
 * C-Vise needs sockets and signals, which no confined process has. So it gets only passes that are
 * plain Python and open no file that the text names. See helpers.h for its native programs. */
#ifndef CLR_TOOLS_REDUCE_CVISE_CVISE_H
#define CLR_TOOLS_REDUCE_CVISE_CVISE_H

#include "tools/derive/workspace.h"

/* Returns its path to free, or NULL if it is not installed. */
char *clr_find_cvise(void);

enum clr_cvise_passes {
    CLR_CVISE_LINES, /* It removes stretches of lines, from all of them down to one at a time. */
    CLR_CVISE_TEXT,  /* It does that, and then takes brackets and conditions apart. */
};

enum clr_cvise_answer { CLR_VARIANT_HOLDS, CLR_VARIANT_FAILS, CLR_NO_MORE_VARIANTS };

struct clr_cvise_job {
    const char *program;
    enum clr_cvise_passes passes;
    const char *text; /* It is UTF-8, and not empty. */
    enum clr_cvise_answer (*test)(void *context, const char *variant);
    void *context;
};

/* Fails on a signal, at the deadline, or if C-Vise does. It leaves no process or file behind. */
int clr_cvise_run(struct clr_workspace *workspace, const struct clr_cvise_job *job,
                  struct clr_error *err);

#endif
