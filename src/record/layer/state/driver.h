/* The ways into the driver, and the questions that many parts of the layer ask it. */
#ifndef CLR_RECORD_LAYER_STATE_DRIVER_H
#define CLR_RECORD_LAYER_STATE_DRIVER_H

#include "record/layer/state/allocate.h"

#include <CL/cl_icd.h>
#include <stdbool.h>

/* The next layer, or the driver. */
extern cl_icd_dispatch next;
/* This layer's hooks. The layer calls them itself for work that belongs in the trace. */
extern cl_icd_dispatch recorded;

/* Asks a clGet*Info function for an answer of unknown size. The answer is to be freed. It is
 * followed by zeros, which end a text or a list; on failure they are all there is. */
#define QUERY(function, ...) \
    __extension__({ \
        size_t size_ = 0; \
        void *answer_; \
        next.function(__VA_ARGS__, 0, NULL, &size_); \
        answer_ = layer_allocate(size_ + sizeof(cl_name_version)); \
        next.function(__VA_ARGS__, size_, answer_, NULL); \
        answer_; \
    })

/* The status is negative for a command that has failed. */
cl_int event_status(cl_event event);
cl_device_id queue_device(cl_command_queue queue);
cl_platform_id device_platform(cl_device_id device);
/* Returns an extension function of the device's driver, or NULL if it has none. */
void *device_function(cl_device_id device, const char *name);

/* Answers a clGet*Info call with a value of the layer's own. */
cl_int layer_answer(const void *value, size_t size, size_t room, void *answer, size_t *needed);

#endif
