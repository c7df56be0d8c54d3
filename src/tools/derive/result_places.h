/* Leads from a trace's records of results to the same results in an observation of it. */
#ifndef CLR_TOOLS_DERIVE_RESULT_PLACES_H
#define CLR_TOOLS_DERIVE_RESULT_PLACES_H

#include "trace/reader.h"
#include "verify/comparator.h"

struct clr_result_place {
    size_t number; /* in an observation, where reads behind a user event come later */
    size_t size;
    bool has_writer;                  /* a kernel has had its memory to write */
    struct clr_comparator comparator; /* without tolerances */
};

/* A table of those by record number; NULL on failure. The probes may be NULL. */
GHashTable *clr_result_places(const char *trace, struct clr_probe_cache *probes,
                              struct clr_error *err);

/* Whether the bytes are the recorded ones, given as they are or as their digest. */
bool clr_is_recorded(const void *bytes, size_t size, const void *recorded, bool is_digest);

/* As a trace stores it. */
void clr_digest_output(const void *bytes, size_t size, unsigned char digest[CLR_DIGEST_SIZE]);

#endif
