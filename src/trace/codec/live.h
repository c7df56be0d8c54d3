/* How the layer gets a live program patched by `clreplay record`, over a socket in the spool. This
 * keeps the patch language out of other people's processes.
 *
 * The layer sends the records that make objects or overwrite memory. It sends each build, launch
 * and upload as a question, which gets any number of replies and then DONE or FAILED. */
#ifndef CLR_TRACE_CODEC_LIVE_H
#define CLR_TRACE_CODEC_LIVE_H

#include "trace/codec/records.h"

#include <msgpack.h>
#include <stdbool.h>

enum clr_live_kind {
    /* The layer sends these. */
    CLR_LIVE_RECORD,
    /* This is a record too. A launch has all its arguments, and a status if it must not change.
     * For `clreplay record`, `number` counts the launches that the driver has accepted so far. */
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
    /* Only `clreplay apply` gives these. */
    CLR_LIVE_SIZE,   /* a tuned range, of the winner `index`; `number` is its clr_live_part */
    CLR_LIVE_MASKED, /* the argument `index` has these bytes, under the mask that follows them */
    CLR_LIVE_BUFFER_SIZE, /* the argument `index` is memory of `number` bytes */
    CLR_LIVE_DEPENDS,     /* the replies hold only for the value that the argument `index` has */
    CLR_LIVE_STATEFUL,    /* the text does not rule out program-scope variables */
    CLR_LIVE_BUILD,       /* build the source and options just sent */
    CLR_LIVE_COMPILE,     /* compile them */
    CLR_LIVE_LINK,        /* link all that was compiled, with the options just sent */
    /* The binary of the build that follows, under the key `number`. If it has no bytes or does not
     * load, the layer sends one back, in place of a question. */
    CLR_LIVE_BINARY,
};

/* What the `index` of a question asks of `clreplay apply`. Each question comes with all the records
 * that its launch needs, and with a context of id 0 that names its device. */
enum clr_live_topic {
    /* The kernel's tuned sizes. Each is a SIZE, and then the values that arguments must have. */
    CLR_ASK_SIZES,
    CLR_ASK_CHANGES, /* what to change in this launch, which has the size `number` of that list */
    /* These only tell why the launch is left alone. */
    CLR_TELL_UNTUNED,
    CLR_TELL_TORN,   /* it is untuned, but takes memory that a tuned launch has written */
    CLR_TELL_FAILED, /* the changes for the size `number` fail, as the ANSWER before it says */
};

enum { CLR_MAX_WINNERS = 10000 };

/* The kernels of a winner that changes several may rely on each other's changes. */
enum clr_live_part { CLR_PART_ALONE, CLR_PART_LEADS, CLR_PART_FOLLOWS };

#define CLR_PROBE_KERNEL "clr_probe"

struct clr_live_head {
    enum clr_live_kind kind;
    int32_t index; /* in an answer, the status */
    uint64_t number;
    size_t size; /* the number of bytes that follow */
};

/* Returns a socket that listens or is connected. It returns -1 and sets errno on failure. */
int clr_live_socket(const char *folder, bool listens);

/* Adds a message to those that wait to be sent. */
void clr_live_append(msgpack_sbuffer *messages, struct clr_live_head head, const void *bytes);
/* The same for a record, whose size the head gets. */
void clr_live_append_record(msgpack_sbuffer *messages, struct clr_live_head head,
                            const struct clr_record *record);

/* These return false if the other side is gone. */
bool clr_live_send_bytes(int socket, const void *bytes, size_t size);
bool clr_live_send(int socket, struct clr_live_head head, const void *bytes);

/* Returns the bytes and a NUL, to free, or NULL if the other side is gone. */
char *clr_live_receive(int socket, struct clr_live_head *head);

#endif
