/* What the rules of `check` share, in a worker. */
#ifndef CLR_REPLAY_WORKER_CHECK_FINDINGS_H
#define CLR_REPLAY_WORKER_CHECK_FINDINGS_H

#include "graph/resolve/ops.h"
#include "graph/source/probe_cache.h"
#include "replay/engine/device.h"

struct clr_inspection {
    struct clr_device *device;
    struct clr_reader *reader;
    struct clr_probe_cache *probes;
    struct clr_ops *ops;
    const struct clr_summary *summary; /* It is that of the current pass. */
    GHashTable *reported;
};

/* Where a finding is. All but the rule may be empty. */
struct clr_site {
    const char *rule;
    const struct clr_program *program;
    const char *kernel, *argument;
    const struct clr_launch *launch;
    const char *file; /* The line is in this included file. */
    size_t line;
    const char *detail; /* These lines are shown as they are. */
    bool provisional;   /* It holds only if the worker dies before clr_withdraw_finding. */
};

struct clr_site clr_kernel_site(const char *rule, const struct clr_kernel *kernel);
struct clr_site clr_argument_site(const char *rule, const struct clr_kernel *kernel, size_t index);

/* Sends the first finding for each site, and drops the others. */
void clr_report_finding(struct clr_inspection *inspection, struct clr_site site, const char *fix,
                        const char *format, ...) CLR_PRINTF(4);
void clr_withdraw_finding(void);

/* Returns the trace's name for a file that a compiler names, or NULL for the program's own text. */
const char *clr_included_file(const struct clr_inspection *inspection, const char *file);

/* Returns where a line starts in the program's own text, or NULL if it has no such line. */
const char *clr_find_line(const struct clr_program *program, size_t line);

/* Returns the start of a line of that included file, or else of the program's own text, to free.
 * It is NULL if the trace lacks the line. */
char *clr_quote_line(const struct clr_program *program, const char *file, size_t line);

/* The layout of a type in the kernel's program. Its size is 0 if the device cannot tell. */
struct clr_layout clr_inspect_type(struct clr_inspection *inspection,
                                   const struct clr_program *program, const char *type);

#endif
