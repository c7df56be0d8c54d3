/* What --device means. Finds driver libraries the way loaders do, but loads none. */
#ifndef CLR_REPLAY_SESSION_DRIVERS_H
#define CLR_REPLAY_SESSION_DRIVERS_H

#include "replay/protocol/protocol.h"
#include "trace/codec/format.h"

/* Whether a --device value is a vendors folder, an .icd file or a library, as against a name. */
bool clr_is_driver_path(const char *selector);

/* The libraries at `path`, or with NULL the installed ones. *where says where it looked. */
GPtrArray *clr_find_drivers(const char *path, char **where);

/* The same as the Khronos loader and its descendants load them. */
GPtrArray *clr_drivers_in_loader_order(void);

/* For such lists, in which one library may go by several names. Adding returns whether it is new.
 */
bool clr_has_driver(GPtrArray *libraries, const char *library);
bool clr_add_driver(GPtrArray *libraries, const char *library);

enum { CLR_PERFECT_FIT = 3 };

/* How well a device fits a --device value or, with none or a path, the recording; 0 if not at all.
 */
int clr_rate_device(const struct clr_device_message *device, const char *selector,
                    const struct clr_header *recorded);

#endif
