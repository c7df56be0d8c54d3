/* Follows the bytes of each write, fill and unmap, through copies, to the kernel argument that
 * gives them a type, and so finds the padding in them. */
#ifndef CLR_TOOLS_SCRUB_PADDING_UPLOADS_H
#define CLR_TOOLS_SCRUB_PADDING_UPLOADS_H

#include "graph/op.h"
#include "graph/source/padding.h"
#include "tools/scrub/padding_masks.h"
#include "trace/reader.h"

struct clr_padding_uploads;

/* It adds to `groups`. */
struct clr_padding_uploads *clr_padding_uploads_new(struct clr_reader *reader, GPtrArray *groups);
void clr_padding_uploads_free(struct clr_padding_uploads *uploads);

static inline bool clr_has_plain_bytes(const struct clr_memory *memory)
{
    return memory && !memory->image.type && !memory->pipe.id;
}

/* These take a pass over the trace in which each unmap uploads its whole map. */
void clr_padding_uploads_take_record(struct clr_padding_uploads *uploads,
                                     const struct clr_record *record);
void clr_padding_uploads_take_transfer(struct clr_padding_uploads *uploads,
                                       const struct clr_op *op);
int clr_padding_uploads_take_argument(struct clr_padding_uploads *uploads,
                                      const struct clr_launch *launch, size_t index,
                                      const struct clr_padding_mask *mask, struct clr_error *err);
int clr_padding_uploads_finish(struct clr_padding_uploads *uploads, struct clr_error *err);

/* Returns the index of the value that has a fill's pattern, or -1 if the call has none. */
int clr_pattern_index(const struct clr_call_record *call);

/* Whether the payload or pattern of the record with that number has padding that is not zeros. */
bool clr_padding_uploads_have(const struct clr_padding_uploads *uploads,
                              const struct clr_record *record, uint64_t number);
/* Clears that of the chosen groups in a copy of the payload. */
void clr_padding_uploads_clear(const struct clr_padding_uploads *uploads,
                               const struct clr_record *record, uint64_t number,
                               unsigned char *bytes, size_t size);

#endif
