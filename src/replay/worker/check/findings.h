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

/* The layout of a type in the kernel's program. Its size is 0 if the device cannot tell. */
struct clr_layout clr_inspect_type(struct clr_inspection *inspection,
                                   const struct clr_program *program, const char *type);

#endif
