/* Asks `clreplay apply` about a launch. If that has ended, all that is new is left alone. */
#ifndef CLR_RECORD_LAYER_TUNED_QUESTIONS_H
#define CLR_RECORD_LAYER_TUNED_QUESTIONS_H

#include "record/layer/tuned/tuning.h"

/* Returns the tuning of the launch's kernel on its device. */
struct tuning *tuning_of(const struct tuned_launch *launch);

/* The caller of these holds the tuning's lock. */
struct changes *changes_of(const struct tuned_launch *launch, struct tuning *tuning,
                           struct tuned_size *size);
void tell(const struct tuned_launch *launch, enum clr_live_topic topic);
/* `log` may be NULL. */
void tell_of_failure(const struct tuned_launch *launch, size_t size_index, cl_int status,
                     const char *log);

#endif
