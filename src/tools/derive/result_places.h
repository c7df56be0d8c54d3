/* Leads from a trace's records of results to the same results among a device's. */
#ifndef CLR_TOOLS_DERIVE_RESULT_PLACES_H
#define CLR_TOOLS_DERIVE_RESULT_PLACES_H

#include "trace/reader.h"
#include "verify/comparator.h"

struct clr_result_place {
    size_t
        number; /* This counts the device's results, where reads behind a user event come later. */
    size_t size;
    bool has_writer;                  /* A kernel has had its memory to write. */
    struct clr_comparator comparator; /* It has no tolerances. */
};

/* Returns a table of places by record number, or NULL on failure. `probes` may be NULL. */
GHashTable *clr_result_places(const char *trace, struct clr_probe_cache *probes,
                              struct clr_error *err);

/* Whether the bytes are the recorded ones, given as they are or as their digest. */
bool clr_is_recorded(const void *bytes, size_t size, const void *recorded, bool is_digest);

/* Computes the digest that a trace would store. */
void clr_digest_output(const void *bytes, size_t size, unsigned char digest[CLR_DIGEST_SIZE]);

#endif
