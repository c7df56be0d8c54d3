/* A track follows one buffer, image or allocation through a replay. It has a copy of the latest
 * bytes that a stored baseline keeps of it, since each entry's values are a change to those. They
 * start as zeros, and start anew with each upload of all of the memory, which the trace has. */
#ifndef CLR_BASELINE_TRACKS_H
#define CLR_BASELINE_TRACKS_H

#include "graph/op.h"
#include "trace/reader.h"

/* The caller's own struct starts with this, and the rest of that starts as zeros. */
struct clr_track {
    uint64_t id, owner;
    struct clr_span span;
    size_t size;
    struct clr_payload upload; /* It is empty if there has been none. */
    uint64_t step;             /* The kept bytes are those after this step. */
    unsigned char *kept;       /* It is NULL until it is asked for. */
    bool lingers; /* The caller still needs it after the release, for other views of its bytes. */
};

struct clr_tracks;

/* `forget` frees what the caller's struct holds, and may get it several times. It may be NULL. */
struct clr_tracks *clr_tracks_new(struct clr_reader *reader, size_t struct_size,
                                  void (*forget)(void *track));
void clr_tracks_free(struct clr_tracks *tracks);

/* Returns the caller's struct, which lasts until the memory is released. */
void *clr_track_of(struct clr_tracks *tracks, struct clr_memory *memory);

/* Gives the next of those that share a byte with `track`, which is one of them. The cursor starts
 * at 0, and NULL is the end. */
void *clr_next_overlapping(const struct clr_tracks *tracks, const struct clr_track *track,
                           size_t *cursor);

/* Takes each op, with the count of steps up to and with it. If it is an upload of all of a memory,
 * it returns that one's track, and otherwise NULL. */
void *clr_tracks_follow(struct clr_tracks *tracks, const struct clr_op *op, uint64_t step);

/* The first returns the upload or zeros, to free, and the second the track's own kept bytes. Both
 * return NULL on failure. */
unsigned char *clr_track_first_bytes(const struct clr_tracks *tracks, const struct clr_track *track,
                                     struct clr_error *err);
unsigned char *clr_track_kept_bytes(const struct clr_tracks *tracks, struct clr_track *track,
                                    struct clr_error *err);

/* The values of an output are a change to what this returns, to free: the recorded bytes, or zeros
 * if `recorded` is NULL or has another size. NULL on failure. */
unsigned char *clr_first_bytes(struct clr_reader *reader, const struct clr_payload *recorded,
                               size_t size, struct clr_error *err);

#endif
