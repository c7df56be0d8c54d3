/* What an entry tells of bytes that the file does not keep: two digests, and some samples. */
#ifndef CLR_BASELINE_EVIDENCE_H
#define CLR_BASELINE_EVIDENCE_H

#include "baseline/items.h"
#include "verify/comparator.h"

uint64_t clr_stored_digest(const void *bytes, size_t size);

/* The user's tolerances are not known when a baseline is stored, so this takes none. */
struct clr_comparator clr_plain_comparator(struct clr_probe_cache *probes,
                                           const struct clr_output *view);

/* The digest with no padding, all NaNs alike and both zeros alike. `digest` is that of the bytes.
 */
uint64_t clr_plain_digest(const struct clr_comparator *plain, const unsigned char *bytes,
                          size_t size, uint64_t digest);

/* Copies `bytes` over `old`. It returns how many bytes that changes, in whole words of four, and
 * lists those words in `changes`, which clr_changes_new makes. */
size_t clr_take_changes(unsigned char *old, const unsigned char *bytes, size_t size,
                        GArray *changes);
GArray *clr_changes_new(void);

/* Keeps in `marks`, which starts empty, which parts have changed at some time. Returns the size of
 * those that these changes add. */
size_t clr_mark_changes(GByteArray *marks, const GArray *changes);

/* Gives the entry samples of the changed words, which then point into `samples`, an empty array.
 * They are few unless `are_dense`. */
void clr_take_samples(struct clr_stored_entry *entry, GByteArray *samples,
                      const struct clr_comparator *plain, const unsigned char *bytes,
                      const GArray *changes, bool are_dense);

/* Puts the entry's samples into an array of the entry's size. */
void clr_put_samples(const struct clr_stored_entry *entry, unsigned char *bytes);

#endif
