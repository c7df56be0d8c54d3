/* Records when the driver runs the program's callbacks, and which calls are made inside them. */
#ifndef CLR_RECORD_LAYER_CALLS_CALLBACKS_H
#define CLR_RECORD_LAYER_CALLS_CALLBACKS_H

#include "record/layer/calls/values.h"

/* Gives the call's callback an id, and changes the words so that it goes through the layer. Returns
 * NULL if the call has none. */
struct wrapped_callback *callback_wrap(struct call *call);

/* Call it once the call has returned. */
void callback_call_returned(struct wrapped_callback *callback, const struct call *call,
                            cl_int status);

#endif
