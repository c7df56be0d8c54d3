/* Keeps the binaries of second builds between runs, for drivers that have no cache of their own. A
 * failure only costs a build. */
#ifndef CLR_TOOLS_APPLY_BINARIES_H
#define CLR_TOOLS_APPLY_BINARIES_H

#include <stddef.h>
#include <stdint.h>

/* Sends the layer the binary of this build, or asks for it. `device` is a device's title. */
void clr_offer_binary(int socket, const char *device, const char *source, const char *options);

/* Takes what the layer has sent in return. */
void clr_keep_binary(uint64_t key, const char *bytes, size_t size);

#endif
