/* Writes that a user event may hold back: the program can fill their memory until it sets it. */
#ifndef CLR_RECORD_LAYER_GATED_H
#define CLR_RECORD_LAYER_GATED_H

#include "record/layer/enqueue.h"

void gated_event_opened(void);

/* Before a user event is set: captures again each write whose bytes have changed. */
void gated_event_closing(void);

/* Whether any user event is open, so that a write needs gated_add and therefore an event. */
bool gated_possible(void);
void gated_add(const struct enqueue *call, uint64_t id, const struct clr_rows *rows);

#endif
