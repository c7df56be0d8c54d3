#include "record/layer/live/uploads.h"

#include "record/layer/state/patch_backlog.h"

#include <sys/random.h>
#include <utlist.h>

/* The driver may read a copy at any later time, and there is one for each patched input at most. */
struct copy {
    struct copy *next;
    _Alignas(max_align_t) char bytes[];
};

static struct copy *copies; /* The patch_lock guards them. */
static _Atomic bool are_all_patched;

bool live_may_patch_uploads(void)
{
    return recorder_options->patched && !are_all_patched && !is_applying_patch;
}

static char *new_copy(const struct clr_rows *rows)
{
    const char *last = clr_row(rows, rows->height * rows->depth - 1);
    size_t pitch = rows->row_pitch > rows->width ? rows->row_pitch : rows->width;
    struct copy *copy = layer_allocate(sizeof *copy + (size_t)(last - rows->start) + pitch);

    lock_take(&patch_lock);
    LL_PREPEND(copies, copy);
    lock_release(&patch_lock);
    return copy->bytes;
}

/* A program may give CL_MEM_USE_HOST_PTR a constant table. A system call reports what would crash a
 * store, and this one changes only a byte that is about to be replaced. */
static bool is_writable(const char *memory)
{
    return getrandom((void *)memory, 1, GRND_NONBLOCK) == 1;
}

static const char *place_bytes(const char *bytes, const struct clr_rows *rows,
                               enum upload_place place)
{
    struct clr_rows placed = *rows;

    if (place == UPLOAD_FROM_COPY || !is_writable(rows->start))
        placed.start = new_copy(rows);
    for (size_t i = 0; i < rows->height * rows->depth; i++)
        memcpy((char *)clr_row(&placed, i), bytes + i * rows->width, rows->width);
    return placed.start;
}

const char *live_patch_upload(struct clr_record *question, const struct clr_rows *rows,
                              enum upload_place place)
{
    const char *start = rows->start;
    struct reply *replies;

    *clr_record_payload(question) = (struct clr_payload){.size = clr_rows_size(rows)};
    question->status = place == UPLOAD_TOO_EARLY ? CLR_RETURNS_LATER : CL_SUCCESS;
    replies = live_ask(question, (struct probe_site){0});
    asked_upload = question->kind;
    if (!replies)
        return start;
    if (replies->head.kind == CLR_LIVE_UPLOAD && replies->head.size == clr_rows_size(rows))
        start = place_bytes(replies->bytes, rows, place);
    if (replies->prev->head.number)
        are_all_patched = true;
    replies_free(replies);
    return start;
}
