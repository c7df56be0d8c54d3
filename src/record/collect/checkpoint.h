/* Files in a spool that say how far a trace had got, so that another writer can go on from there:
 * after the collector's death, or for a forked child. */
#ifndef CLR_RECORD_COLLECT_CHECKPOINT_H
#define CLR_RECORD_COLLECT_CHECKPOINT_H

#include "record/collect/ring_reader.h"

#include <msgpack.h>

/* clang-format off */
#define CLR_FIELDS_checkpoint(F) \
    F(texts, program) F(text, path) F(text, unfinished) /* the trace's final and hidden names */ \
    F(uint, has_started) F(uint, segment) F(uint, offset) F(uint, forks) /* the place in the spool */ \
    F(uint, launches) F(uint, binaries) F(uint, unwatched) F(texts, unrecorded) \
    F(values, frames) /* of sites that the trace does not have yet */
/* clang-format on */

struct clr_checkpoint {
    CLR_FIELDS_checkpoint(CLR_MEMBER) struct clr_writer_state writer;
    struct clr_ring_place ring;
};

/* `fork` is 0 for a process's latest checkpoint. Saving replaces the file in one step. */
int clr_checkpoint_save(const struct clr_checkpoint *checkpoint, const char *folder,
                        unsigned process, unsigned fork, struct clr_error *err);
/* Returns false if there is none. The checkpoint lives as long as the zone. */
bool clr_checkpoint_load(struct clr_checkpoint *checkpoint, const char *folder, unsigned process,
                         unsigned fork, msgpack_zone *zone);

#endif
