/* Loads payloads. A large one is cut into pieces of CLR_PIECE_SIZE, which are numbered and stored
 * in frames of their own, each distinct piece once. Its record lists runs of those numbers. */
#ifndef CLR_TRACE_PAYLOADS_H
#define CLR_TRACE_PAYLOADS_H

#include "trace/frames.h"

struct clr_payloads *clr_payloads_new(const struct clr_frame_file *file);
void clr_payloads_free(struct clr_payloads *payloads);
/* Adds the next frame of pieces, without reading it yet. */
int clr_payloads_add_frame(struct clr_payloads *payloads, const struct clr_frame *frame,
                           struct clr_error *err);
/* Puts the added frames in order, so that the records after them can name their pieces. A full disk
 * may have left a gap, and the frames after it are then of no use. */
int clr_payloads_settle(struct clr_payloads *payloads, struct clr_error *err);
bool clr_payloads_lack_a_frame(const struct clr_payloads *payloads);
/* The payloads will be asked for from the start again. */
void clr_payloads_rewind(struct clr_payloads *payloads);

/* Returns whether the payload names only known pieces, and as many as its size needs. */
bool clr_payload_is_valid(const struct clr_payloads *payloads, const struct clr_payload *payload);

/* Loads a part of a valid payload. `offset` must be the start of a piece. */
int clr_payload_load(struct clr_payloads *payloads, const struct clr_payload *payload,
                     size_t offset, size_t size, void *bytes, struct clr_error *err);
/* Compares all of a valid payload with as many bytes. */
int clr_payload_compare(struct clr_payloads *payloads, const struct clr_payload *payload,
                        const void *bytes, bool *differs, struct clr_error *err);

#endif
