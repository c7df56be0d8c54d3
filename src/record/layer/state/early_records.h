/* The calls of a process that has only listed devices so far, or of a forked child that has only
 * tidied up. They wait in memory, so that such a process leaves no trace. The recorder's lock
 * guards them. */
#ifndef CLR_RECORD_LAYER_STATE_EARLY_RECORDS_H
#define CLR_RECORD_LAYER_STATE_EARLY_RECORDS_H

#include "trace/codec/spool_writer.h"

/* The record must have its final status, and no payload. */
void early_records_add(const struct clr_record *record);

/* Keeps a packed site. */
void early_records_add_site(const char *bytes, size_t size);

/* Whether more of them would push the first context out of the first frame, from which the trace's
 * header gets its device. */
bool early_records_are_many(void);

void early_records_move(struct clr_spool_writer *spool);

#endif
