/* What `clreplay record` and the audit library agree on, to replace a loader that has no layers. */
#ifndef CLR_BASE_LOADERS_H
#define CLR_BASE_LOADERS_H

/* This variable holds the path of a loader that has layers. */
#define CLR_LOADER_VARIABLE "CLREPLAY_LOADER"
/* Variables with this prefix are for the replacement alone. When it is loaded, the prefix's first
 * letter becomes an O, and that of a variable which had the name an X. */
#define CLR_DORMANT_PREFIX "_CL_ICD_"

/* If this is set, a recorded program sees only the device with that index among all platforms'. */
#define CLR_DEVICE_VARIABLE "CLREPLAY_ONLY_DEVICE"

#define CLR_POCL_PLATFORM "Portable Computing Language"

enum clr_loader { CLR_NO_LOADER, CLR_LOADER_WITHOUT_LAYERS, CLR_LOADER_WITH_LAYERS };

/* Looks into the file, without loading it. */
enum clr_loader clr_inspect_loader(const char *path);

#endif
