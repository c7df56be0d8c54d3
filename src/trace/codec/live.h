/* How the layer gets a live program patched by `clreplay record`, over a socket in the spool. The
 * patch language so stays out of other people's processes. Needs only libc.
 *
 * The layer sends the records that make objects or overwrite memory. It sends each build and
 * launch as a question, which gets any number of replies and then DONE or FAILED. */
#ifndef CLR_TRACE_CODEC_LIVE_H
#define CLR_TRACE_CODEC_LIVE_H

#include "trace/codec/schema.h"

#include <stdbool.h>

enum clr_live_kind {
    /* From the layer. */
    CLR_LIVE_RECORD,
    CLR_LIVE_QUESTION, /* a record; a launch has all its arguments, and a status if it cannot change
                        */
    CLR_LIVE_ANSWER,   /* to a probe: its status, and the buffer or else the build log */
    /* To it. */
    CLR_LIVE_DONE, /* `number` is 1 if no launch of this kernel needs to ask */
    CLR_LIVE_FAILED,
    CLR_LIVE_PATCH, /* one as typed, for the trace */
    CLR_LIVE_SOURCE,
    CLR_LIVE_OPTIONS,
    CLR_LIVE_PROBE, /* run the source and options just sent, on a buffer with these bytes */
    CLR_LIVE_RANGE,
    /* These are about the argument `index`. */
    CLR_LIVE_BYTES,
    CLR_LIVE_NO_POINTER, /* of the size `number` */
    CLR_LIVE_NEW_BUFFER, /* of the size `number`, with these bytes or zeros; they count from 0 */
    CLR_LIVE_BUFFER,     /* the one with that count */
    CLR_LIVE_LOAD,       /* `number` bytes, or zeros, for the program's own buffer */
};

#define CLR_PROBE_KERNEL "clr_probe"

struct clr_live_head {
    enum clr_live_kind kind;
    int32_t index; /* or a status */
    uint64_t number;
    size_t size; /* of the bytes that follow */
};

/* Returns a socket that is connected, or else listening; -1, with errno, on failure. */
int clr_live_socket(const char *folder, bool listens);

/* Both are false if the other side is gone. */
bool clr_live_send_bytes(int socket, const void *bytes, size_t size);
bool clr_live_send(int socket, struct clr_live_head head, const void *bytes);

/* The bytes, then a NUL, to free. NULL if the other side is gone. */
char *clr_live_receive(int socket, struct clr_live_head *head);

#endif
