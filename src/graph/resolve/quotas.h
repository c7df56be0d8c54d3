/* Limits on what a trace can make a reader keep. A small file can unpack to almost anything. */
#ifndef CLR_GRAPH_RESOLVE_QUOTAS_H
#define CLR_GRAPH_RESOLVE_QUOTAS_H

#include "trace/reader.h"

#include <glib.h>

/* docs/safety.md states these. */
/* clang-format off */
#define CLR_QUOTAS(Q) \
    Q(PROGRAMS,   1 << 19,   "programs and builds") \
    Q(KERNELS,    1 << 18,   "kernels") \
    Q(PARAMETERS, 1 << 21,   "kernel parameters") \
    Q(OBJECTS,    1 << 20,   "objects and unfinished reads at one time") \
    Q(EVENTS,     1 << 21,   "events at one time") \
    Q(NAMES,      1 << 14,   "included files, patches and unrecorded functions") \
    Q(HELD,       128 << 20, "bytes of commands that wait for a user event") \
    Q(TEXT,       256 << 20, "bytes of distinct code, names and arguments")
/* clang-format on */

#define CLR_QUOTA_ENUM(NAME, limit, what) CLR_QUOTA_##NAME,
enum clr_quota { CLR_QUOTAS(CLR_QUOTA_ENUM) CLR_QUOTA_COUNT };

struct clr_quotas {
    const struct clr_reader *reader; /* It is NULL for a live program, which has no limits. */
    int64_t left[CLR_QUOTA_COUNT];
    bool exceeded;
    GHashTable *code; /* This set of GBytes has all distinct code. */
};

void clr_quotas_init(struct clr_quotas *quotas, const struct clr_reader *reader);
void clr_quotas_clear(struct clr_quotas *quotas);

/* A negative amount gives back. */
static inline void clr_quota_use(struct clr_quotas *quotas, enum clr_quota quota, int64_t amount)
{
    quotas->left[quota] -= amount;
    quotas->exceeded |= quotas->left[quota] < 0 && quotas->reader;
}

/* Sets an error that says which quota is exceeded. */
int clr_quotas_fail(const struct clr_quotas *quotas, struct clr_error *err);

/* Fails if code of this size is too large on its own. */
int clr_quotas_admit(struct clr_quotas *quotas, size_t size, struct clr_error *err);

/* Takes the code. Equal texts get one copy, and count once. */
GBytes *clr_quotas_share(struct clr_quotas *quotas, GBytes *code);

#endif
