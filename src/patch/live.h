/* Patches one live process: it is the other end of trace/codec/live.h. */
#ifndef CLR_PATCH_LIVE_H
#define CLR_PATCH_LIVE_H

#include "patch/patches.h"
#include "trace/codec/live.h"

struct clr_live_host {
    struct clr_texts sets;
    /* Both are called from the thread that serves. */
    void (*note)(const char *text);
    void (*fail)(const struct clr_error *err); /* The program's call then fails too. */
};

void clr_live_reply(int socket, enum clr_live_kind kind, size_t index, uint64_t number,
                    const void *bytes, size_t size);
void clr_live_reply_text(int socket, enum clr_live_kind kind, const char *text);
/* It runs probes in the process at the other end, while that waits for the replies to a question.
 */
struct clr_prober clr_live_prober(const int *socket);

/* Serves until the socket closes. Returns patches that only tell what they have matched. */
struct clr_patches *clr_serve_live(int socket, const struct clr_live_host *host);

#endif
