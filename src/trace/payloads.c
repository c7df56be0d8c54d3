#include "trace/payloads.h"

#include "base/cores.h"
#include "trace/piece_cache.h"

enum {
    MOST_THREADS = 15,
    /* Less than this is not worth waking another thread for. */
    LARGE_SPAN = 4 * CLR_PIECE_SIZE,
};

/* The caller's bytes: they take the payload's, or are compared with them. */
struct target {
    char *to;
    const char *expected;
};

/* This is a part of a payload whose pieces follow each other in one frame. */
struct span {
    struct clr_task task;
    const struct clr_frame_file *file;
    const struct clr_frame *frame;
    struct clr_cached_frame *cached; /* It is NULL if the span is all of a raw frame. */
    size_t first, count;             /* of its pieces, in the frame */
    size_t stored_size;              /* The pieces must have this size together. */
    size_t size;                     /* This much of them is wanted. */
    struct target target;
    bool differs;
    int status;
    struct clr_error error;
};

struct clr_payloads {
    const struct clr_frame_file *file;
    GArray *frames; /* of struct clr_frame, in the order of their pieces */
    GArray *added;  /* the frames since the last records, in the order of the file */
    uint64_t piece_count;
    bool has_gap;
    size_t furthest; /* No later frame has been used since the start. */
    struct clr_pool *pool;
    struct clr_piece_cache *cache;
    struct span spans[CLR_MOST_HELD_FRAMES];
};

struct clr_payloads *clr_payloads_new(const struct clr_frame_file *file)
{
    struct clr_payloads *payloads = g_new0(struct clr_payloads, 1);

    payloads->file = file;
    payloads->frames = g_array_new(false, false, sizeof(struct clr_frame));
    payloads->added = g_array_new(false, false, sizeof(struct clr_frame));
    payloads->pool = clr_pool_new(MIN(clr_core_count() - 1, MOST_THREADS));
    payloads->cache = clr_piece_cache_new(file, payloads->pool);
    return payloads;
}

void clr_payloads_free(struct clr_payloads *payloads)
{
    if (!payloads)
        return;
    clr_pool_free(payloads->pool);
    clr_piece_cache_free(payloads->cache);
    g_array_unref(payloads->frames);
    g_array_unref(payloads->added);
    g_free(payloads);
}

void clr_payloads_rewind(struct clr_payloads *payloads)
{
    payloads->furthest = 0;
}

int clr_payloads_add_frame(struct clr_payloads *payloads, const struct clr_frame *frame,
                           struct clr_error *err)
{
    if (frame->count > CLR_MAX_FRAME_PIECES)
        return clr_frame_file_damaged(payloads->file, frame->offset,
                                      "a frame is past the limit of 524,288 pieces", err);
    g_array_append_vals(payloads->added, frame, 1);
    return 0;
}

static int compare_frames(const void *one, const void *other)
{
    uint64_t first = ((const struct clr_frame *)one)->first;
    uint64_t second = ((const struct clr_frame *)other)->first;

    return (first > second) - (first < second);
}

int clr_payloads_settle(struct clr_payloads *payloads, struct clr_error *err)
{
    g_array_sort(payloads->added, compare_frames);
    for (guint i = 0; i < payloads->added->len; i++) {
        const struct clr_frame *frame = &g_array_index(payloads->added, struct clr_frame, i);

        if (frame->first < payloads->piece_count)
            return clr_frame_file_damaged(payloads->file, frame->offset, "a frame comes twice",
                                          err);
        payloads->has_gap |= frame->first > payloads->piece_count;
        if (payloads->has_gap)
            break;
        g_array_append_vals(payloads->frames, frame, 1);
        payloads->piece_count += frame->count;
    }
    g_array_set_size(payloads->added, 0);
    return 0;
}

bool clr_payloads_lack_a_frame(const struct clr_payloads *payloads)
{
    return payloads->has_gap;
}

bool clr_payload_is_valid(const struct clr_payloads *payloads, const struct clr_payload *payload)
{
    const uint64_t *runs = payload->runs.items;
    uint64_t count = 0;

    if (payload->bytes)
        return true;
    for (size_t i = 0; i < payload->runs.count; i += 2) {
        if (runs[i] > payloads->piece_count || runs[i + 1] > payloads->piece_count - runs[i])
            return false;
        count += runs[i + 1];
    }
    return payload->size <= CLR_MAX_PAYLOAD &&
           count == (payload->size + CLR_PIECE_SIZE - 1) / CLR_PIECE_SIZE;
}

static int compare_to_frame(const void *key, const void *element)
{
    uint64_t piece = *(const uint64_t *)key;
    const struct clr_frame *frame = element;

    if (piece < frame->first)
        return -1;
    return piece - frame->first < frame->count ? 0 : 1;
}

/* Returns whether the bytes differ from those that the target expects. */
static bool deliver(struct target target, const void *bytes, size_t size)
{
    if (target.to)
        memcpy(target.to, bytes, size);
    return target.expected && memcmp(target.expected, bytes, size) != 0;
}

static int deliver_cached(struct span *span)
{
    const struct clr_pieces *pieces = &span->cached->pieces;
    const uint32_t *ends;
    size_t start;

    if (span->cached->status < 0) {
        span->error = span->cached->error;
        return -1;
    }
    ends = &g_array_index(pieces->ends, uint32_t, span->first);
    start = span->first ? ends[-1] : 0;
    for (size_t i = 0; i < span->count; i++)
        if (ends[i] != start + MIN(span->stored_size, (i + 1) * CLR_PIECE_SIZE))
            return clr_frame_file_damaged(span->file, span->frame->offset,
                                          "a piece has the wrong size", &span->error);
    span->differs = deliver(span->target, pieces->bytes->data + start, span->size);
    return 0;
}

static void run_span(struct clr_task *task)
{
    struct span *span = (struct span *)task;

    if (span->cached)
        span->status = deliver_cached(span);
    else if (span->target.expected)
        span->status = clr_raw_frame_compare(span->file, span->frame, span->target.expected,
                                             &span->differs, &span->error);
    else
        span->status = clr_raw_frame_read(span->file, span->frame, span->target.to, &span->error);
}

/* This is what remains of a load or a comparison. */
struct walk {
    const uint64_t *run;
    uint64_t index;     /* in that run */
    size_t stored_size; /* up to the payload's end */
    size_t size;
    struct target target;
    bool differs;
};

static void plan_span(struct clr_payloads *payloads, struct walk *walk, struct span *span)
{
    uint64_t piece;

    for (; walk->index >= walk->run[1]; walk->run += 2)
        walk->index -= walk->run[1];
    piece = walk->run[0] + walk->index;
    span->task.run = run_span;
    span->file = payloads->file;
    span->frame = bsearch(&piece, payloads->frames->data, payloads->frames->len,
                          sizeof *span->frame, compare_to_frame);
    span->first = piece - span->frame->first;
    span->count = MIN(walk->run[1] - walk->index, span->frame->count - span->first);
    span->count = MIN(span->count, (walk->size + CLR_PIECE_SIZE - 1) / CLR_PIECE_SIZE);
    span->stored_size = MIN(walk->stored_size, span->count * CLR_PIECE_SIZE);
    span->size = MIN(walk->size, span->stored_size);
    span->target = walk->target;
    span->differs = false;
    span->cached = NULL;
    if (span->size < span->stored_size || !clr_is_raw_frame_of(span->frame, span->size))
        span->cached = clr_piece_cache_hold(payloads->cache, span->frame, span->size < walk->size);

    walk->index += span->count;
    walk->stored_size -= span->stored_size;
    walk->size -= span->size;
    if (walk->target.expected)
        walk->target.expected += span->size;
    else
        walk->target.to += span->size;
}

/* Pieces are numbered as they first appear, so those that follow the furthest one come next. */
static void read_ahead(struct clr_payloads *payloads, const struct clr_frame *used)
{
    const struct clr_frame *frames = (const struct clr_frame *)payloads->frames->data;
    size_t next = (size_t)(used - frames) + 1;

    if (next <= payloads->furthest)
        return;
    payloads->furthest = next;
    clr_piece_cache_read_ahead(payloads->cache, frames + next, payloads->frames->len - next);
}

/* Takes the next few spans, with the help of other threads. */
static int take_spans(struct clr_payloads *payloads, struct walk *walk, struct clr_error *err)
{
    struct span *spans = payloads->spans;
    size_t size = walk->size;
    size_t count = 0;
    int status = 0;

    while (walk->size && count < CLR_COUNT(payloads->spans))
        plan_span(payloads, walk, &spans[count++]);
    /* The pool starts with the first, so this thread is most likely to be of use on the last. */
    for (size_t i = count; i--;)
        if (spans[i].cached)
            clr_pool_wait(payloads->pool, &spans[i].cached->task);
    for (size_t i = 0; i < count; i++)
        if (spans[i].size >= LARGE_SPAN && i + 1 < count)
            clr_pool_add(payloads->pool, &spans[i].task);
        else
            run_span(&spans[i].task);
    for (size_t i = count; i--;) {
        clr_pool_wait(payloads->pool, &spans[i].task);
        walk->differs |= spans[i].differs;
        if (spans[i].cached)
            spans[i].cached->is_held = false;
        if (spans[i].status < 0) {
            *err = spans[i].error;
            status = -1;
        }
    }
    if (spans[0].first == 0)
        clr_frame_tell_progress(payloads->file, spans[0].frame);
    if (status == 0 && size >= CLR_PIECE_SIZE)
        read_ahead(payloads, spans[count - 1].frame);
    return status;
}

static int walk_payload(struct clr_payloads *payloads, const struct clr_payload *payload,
                        size_t offset, struct walk *walk, struct clr_error *err)
{
    if (payload->bytes) {
        walk->differs = deliver(walk->target, (const char *)payload->bytes + offset, walk->size);
        return 0;
    }
    walk->run = payload->runs.items;
    walk->index = offset / CLR_PIECE_SIZE;
    walk->stored_size = payload->size - offset;
    while (walk->size && !walk->differs)
        if (take_spans(payloads, walk, err) < 0)
            return -1;
    return 0;
}

int clr_payload_load(struct clr_payloads *payloads, const struct clr_payload *payload,
                     size_t offset, size_t size, void *bytes, struct clr_error *err)
{
    struct walk walk = {.size = size, .target = {.to = bytes}};

    return walk_payload(payloads, payload, offset, &walk, err);
}

int clr_payload_compare(struct clr_payloads *payloads, const struct clr_payload *payload,
                        const void *bytes, bool *differs, struct clr_error *err)
{
    struct walk walk = {.size = payload->size, .target = {.expected = bytes}};
    int status = walk_payload(payloads, payload, 0, &walk, err);

    *differs = walk.differs;
    return status;
}
