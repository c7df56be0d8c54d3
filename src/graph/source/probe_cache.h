/* Answers what only a device's compiler knows of a program, with one build for each question. */
#ifndef CLR_GRAPH_SOURCE_PROBE_CACHE_H
#define CLR_GRAPH_SOURCE_PROBE_CACHE_H

#include "clc/probe.h"
#include "graph/objects.h"

enum { CLR_MAX_CONSTANT = 16 << 20 };

/* The error is set unless the probe ran. If it does not build, the error has the log. */
enum clr_probe_outcome { CLR_PROBE_FAILED = -1, CLR_PROBE_DOES_NOT_BUILD, CLR_PROBE_RAN };

struct clr_prober {
    /* Runs one work-item of the probe, on a buffer that starts as `answer` and is read back into
     * it. */
    enum clr_probe_outcome (*run)(void *context, struct clr_program *probe, void *answer,
                                  size_t size, struct clr_error *err);
    void *context;
};

struct clr_probe_cache;

struct clr_probe_cache *clr_probe_cache_new(struct clr_prober prober);
void clr_probe_cache_free(struct clr_probe_cache *probes);

/* The answer lives as long as the cache. It is not `found` if the program has no source, or the
 * compiler knows no such thing. A type's name may end in a star, which is dropped. If the program
 * itself does not build, the error's cause is CLR_CAUSE_BUILD_FAILED. */
const struct clr_answer *clr_probe(struct clr_probe_cache *probes,
                                   const struct clr_program *program, struct clr_question question,
                                   struct clr_error *err);

/* The layout of a type, with no build for a built-in one. Its size is 0 if it is not known. */
int clr_probe_layout(struct clr_probe_cache *probes, const struct clr_program *program,
                     const char *type, struct clr_layout *layout, struct clr_error *err);

#endif
