/* Loads payloads. A large one is cut into pieces of CLR_PIECE_SIZE, which are numbered and stored
 * in frames of their own, each distinct piece once. Its record lists runs of those numbers. */
#ifndef CLR_TRACE_PAYLOADS_H
#define CLR_TRACE_PAYLOADS_H

#include "trace/frames.h"

struct clr_payloads *clr_payloads_new(struct clr_frame_file *file);
void clr_payloads_free(struct clr_payloads *payloads);
/* Adds the next frame of pieces, without reading it yet. */
int clr_payloads_add_frame(struct clr_payloads *payloads, const struct clr_frame *frame,
                           struct clr_error *err);

/* Returns whether the payload names only known pieces, and as many as its size needs. */
bool clr_payload_is_valid(const struct clr_payloads *payloads, const struct clr_payload *payload);

/* Loads a part of a valid payload. `offset` must be the start of a piece. */
int clr_payload_load(struct clr_payloads *payloads, const struct clr_payload *payload,
                     size_t offset, size_t size, char *bytes, struct clr_error *err);

#endif
