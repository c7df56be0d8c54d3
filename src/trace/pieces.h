/* Puts payloads together from the piece frames that a reader has passed. */
#ifndef CLR_TRACE_PIECES_H
#define CLR_TRACE_PIECES_H

#include "trace/frames.h"

struct clr_pieces;

struct clr_pieces *clr_pieces_new(struct clr_frame_file *file);
void clr_pieces_free(struct clr_pieces *pieces);
int clr_pieces_add_frame(struct clr_pieces *pieces, const struct clr_frame *frame,
                         struct clr_error *err);

/* Whether the payload names only known pieces, and as many as its size needs. */
bool clr_pieces_hold(const struct clr_pieces *pieces, const struct clr_payload *payload);

/* The payload must have passed clr_pieces_hold. The part starts where a piece does. */
int clr_pieces_load(struct clr_pieces *pieces, const struct clr_payload *payload, size_t offset,
                    size_t size, char *bytes, struct clr_error *err);

#endif
