/* For a sweep with --device: hides all devices but one from the program, and from the rest of the
 * layer. */
#ifndef CLR_RECORD_LAYER_STATE_ONLY_DEVICE_H
#define CLR_RECORD_LAYER_STATE_ONLY_DEVICE_H

#include "record/layer/state/driver.h"

/* Changes nothing unless the environment names a device. */
void hide_other_devices(cl_icd_dispatch *driver);

#endif
