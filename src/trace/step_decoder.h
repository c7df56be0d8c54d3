/* Turns arguments that are stored as steps (trace/codec/steps.h) back into their bytes. */
#ifndef CLR_TRACE_STEP_DECODER_H
#define CLR_TRACE_STEP_DECODER_H

#include "trace/codec/records.h"

struct clr_step_decoder *clr_step_decoder_new(void);
void clr_step_decoder_free(struct clr_step_decoder *decoder);

/* Forgets all values, as each frame does. */
void clr_step_decoder_restart(struct clr_step_decoder *decoder);

/* The bytes are valid until the next call. Returns false if a step has no previous value. */
bool clr_decode_steps(struct clr_step_decoder *decoder, struct clr_launch_record *launch);

#endif
