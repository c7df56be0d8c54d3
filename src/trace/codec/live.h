/* How the layer gets a live program patched by `clreplay record`, over a socket in the spool. This
 * keeps the patch language out of other people's processes.
 *
 * The layer sends the records that make objects or overwrite memory. It sends each build, launch
 * and upload as a question, which gets any number of replies and then DONE or FAILED. */
#ifndef CLR_TRACE_CODEC_LIVE_H
#define CLR_TRACE_CODEC_LIVE_H

#include "trace/codec/schema.h"

#include <stdbool.h>

enum clr_live_kind {
    /* The layer sends these. */
    CLR_LIVE_RECORD,
    /* This is a record too. A launch has all its arguments, and a status if it must not change. */
    CLR_LIVE_QUESTION,
    CLR_LIVE_ANSWER, /* a probe's status, and its buffer or else its build log */
    /* The others are replies to the layer. */
    CLR_LIVE_DONE, /* `number` is 1 if no later launch of this kernel, or no upload, needs to ask */
    CLR_LIVE_FAILED,
    CLR_LIVE_PATCH, /* a patch as the user typed it, for the trace */
    CLR_LIVE_SOURCE,
    CLR_LIVE_OPTIONS,
    CLR_LIVE_PROBE, /* run the source and options just sent, on a buffer with these bytes */
    CLR_LIVE_RANGE,
    CLR_LIVE_UPLOAD, /* the bytes for an upload, without gaps between rows */
    /* These are about the argument `index`. */
    CLR_LIVE_BYTES,
    CLR_LIVE_NO_POINTER, /* set it to NULL, with the size `number` */
    CLR_LIVE_NEW_BUFFER, /* make a buffer of the size `number`, with these bytes or zeros */
    CLR_LIVE_BUFFER,     /* set it to the new buffer `number`, counted from 0 */
    CLR_LIVE_LOAD,       /* put `number` bytes, or zeros, into the program's own buffer */
};

#define CLR_PROBE_KERNEL "clr_probe"

struct clr_live_head {
    enum clr_live_kind kind;
    int32_t index; /* in an answer, the status */
    uint64_t number;
    size_t size; /* the number of bytes that follow */
};

/* Returns a socket that listens or is connected. It returns -1 and sets errno on failure. */
int clr_live_socket(const char *folder, bool listens);

/* These return false if the other side is gone. */
bool clr_live_send_bytes(int socket, const void *bytes, size_t size);
bool clr_live_send(int socket, struct clr_live_head head, const void *bytes);

/* Returns the bytes and a NUL, to free, or NULL if the other side is gone. */
char *clr_live_receive(int socket, struct clr_live_head *head);

#endif
