/* Patches one live process: it is the other end of trace/codec/live.h. */
#ifndef CLR_PATCH_LIVE_H
#define CLR_PATCH_LIVE_H

#include "patch/patches.h"

struct clr_live_host {
    struct clr_texts sets;
    /* Both are called from the thread that serves. */
    void (*note)(const char *text);
    void (*fail)(const struct clr_error *err); /* The program's call then fails too. */
};

/* Serves until the socket closes. Returns patches that only tell what they have matched. */
struct clr_patches *clr_serve_live(int socket, const struct clr_live_host *host);

#endif
