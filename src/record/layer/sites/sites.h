/* Numbers the places from which the program calls OpenCL. A site is a frame of a stack together
 * with all the frames that lead to it. Only one thread at a time may be here. */
#ifndef CLR_RECORD_LAYER_SITES_SITES_H
#define CLR_RECORD_LAYER_SITES_SITES_H

#include "trace/codec/spool.h"

/* `announce` gets each new site before its number is first returned. Call this once, with no lock
 * held. */
void sites_start(void (*announce)(const struct clr_spool_site *site));

/* Returns the site of the call that this thread is in, or 0 if that is not known. */
uint16_t site_of_call(void);

#endif
