/* Interprets --device. It finds driver libraries the way loaders do, but loads none. */
#ifndef CLR_REPLAY_SESSION_DRIVERS_H
#define CLR_REPLAY_SESSION_DRIVERS_H

#include "replay/protocol/protocol.h"
#include "trace/codec/format.h"

/* Tells whether a --device value is a vendors folder, an .icd file or a library, and not a name. */
bool clr_is_driver_path(const char *selector);

/* Returns the libraries at `path`, or with NULL the installed ones. *where says where it looked. */
GPtrArray *clr_find_drivers(const char *path, char **where);

/* Does the same for those among which a --device value chooses. That may be NULL. */
GPtrArray *clr_find_drivers_for(const char *selector, char **where);

/* Returns the library of Oclgrind, to free, or NULL if it is not installed. Debian gives it no .icd
 * file. CLREPLAY_OCLGRIND names the library in place of the search. */
char *clr_find_oclgrind(void);
bool clr_is_oclgrind(const struct clr_device_message *device);

/* Returns the libraries that the Khronos loader loads in that environment, in its order. */
GPtrArray *clr_drivers_in_loader_order(char **environment);

/* These work on such a list, in which one library may go by several names. Adding one returns
 * whether it is new. */
bool clr_has_driver(GPtrArray *libraries, const char *library);
bool clr_add_driver(GPtrArray *libraries, const char *library);

enum { CLR_NO_FIT, CLR_WEAK_FIT, CLR_OTHER_VERSION_FIT, CLR_PERFECT_FIT };

/* Rates how well a device fits a name from --device, or else the recording, if any. 0 means not at
 * all. */
int clr_rate_device(const struct clr_device_message *device, const char *selector,
                    const struct clr_header *recorded);

#endif
