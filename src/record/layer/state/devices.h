/* The numbers of platforms and devices. Each kind counts from 1, apart from the ids of objects. */
#ifndef CLR_RECORD_LAYER_STATE_DEVICES_H
#define CLR_RECORD_LAYER_STATE_DEVICES_H

#include "record/layer/state/recorder.h"

/* These take any handle, valid or not. */
uint64_t platform_id(cl_platform_id platform);
uint64_t device_id(cl_device_id device);

/* This takes a device that the driver has given, and describes it in the trace the first time. */
uint64_t device_seen(cl_device_id device);

/* A new sub-device may have the handle of one that is gone. */
void device_forget(cl_device_id device);

#endif
