#include "replay/worker/sweep/row_sender.h"

#include "replay/worker/channel.h"

#include <uv.h>

enum {
    MAX_NUMBERS = 4096,
    MAX_STACKED_BYTES = 1 << 20,
    MAX_DELAY_US = 50000,
    MAX_SHARES = CLR_MAX_POOL_THREADS / 2
};

/* The part of a block for one thread. */
struct share {
    uv_work_t work;
    struct clr_row_sender *sender;
    size_t begin, end;
    struct clr_error err;
};

struct clr_row_sender {
    const struct clr_prepared_plan *prepared;
    const GArray *measures;
    struct clr_rows rows;
    gint64 last_sent;

    struct clr_block block;
    size_t first; /* The block has the rows from this one on. */
    struct share shares[MAX_SHARES];
    size_t share_count, running;
};

struct clr_row_sender *clr_row_sender_new(const struct clr_prepared_plan *prepared,
                                          const GArray *measures, size_t columns)
{
    struct clr_row_sender *sender = g_new0(struct clr_row_sender, 1);

    sender->prepared = prepared;
    sender->measures = measures;
    sender->rows = clr_rows_new(columns);
    return sender;
}

static void await_shares(const struct clr_row_sender *sender)
{
    while (sender->running)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
}

void clr_row_sender_free(struct clr_row_sender *sender)
{
    if (!sender)
        return;
    await_shares(sender);
    clr_rows_clear(&sender->rows);
    g_free(sender);
}

/* The rows of a function that gives only arrays have no numbers. */
static bool is_full(const struct clr_rows *rows)
{
    return MAX(rows->numbers->len, clr_rows_count(rows)) >= MAX_NUMBERS;
}

static void send_rows(struct clr_rows *rows)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();

    if (clr_rows_count(rows))
        clr_channel_send(
            &(struct clr_message){.kind = CLR_MESSAGE_ROWS, .rows = clr_rows_pack(rows, reasons)});
    clr_rows_resize(rows, 0);
}

void clr_send_failed_rows(size_t columns, size_t count, const char *status)
{
    struct clr_rows rows = clr_rows_new(columns);
    struct clr_error unused;

    while (count--) {
        clr_rows_add(&rows, NULL, &(struct clr_result){.failure = status}, &unused);
        if (!count || is_full(&rows))
            send_rows(&rows);
    }
    clr_rows_clear(&rows);
}

void clr_row_sender_send(struct clr_row_sender *sender)
{
    await_shares(sender);
    if (sender->share_count)
        clr_rows_resize(&sender->rows, sender->first);
    sender->share_count = 0;
    send_rows(&sender->rows);
    sender->last_sent = g_get_monotonic_time();
}

/* The last row speaks for all, since the points of a plan have outputs of one size. */
static size_t stacked_size(const struct clr_rows *rows)
{
    size_t count = clr_rows_count(rows);
    const GString *last = count ? rows->stacked->pdata[count - 1] : NULL;

    return last ? count * last->len : 0;
}

static void send_if_due(struct clr_row_sender *sender)
{
    clr_progress_tick(sender->prepared->device->progress, false);
    if (sender->prepared->careful || is_full(&sender->rows) ||
        stacked_size(&sender->rows) >= MAX_STACKED_BYTES ||
        g_get_monotonic_time() - sender->last_sent > MAX_DELAY_US)
        clr_row_sender_send(sender);
}

static int take_point(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct clr_row_sender *sender = context;

    if (clr_rows_add(&sender->rows, sender->measures, result, err) < 0)
        return -1;
    send_if_due(sender);
    return 0;
}

struct clr_point_sink clr_row_sender_sink(struct clr_row_sender *sender)
{
    return (struct clr_point_sink){take_point, sender};
}

void clr_block_outputs(const struct clr_block *block, const struct clr_prepared_plan *prepared,
                       size_t index, const unsigned char **bytes)
{
    for (guint i = 0; i < block->outputs->len; i++) {
        const struct clr_output *output = block->outputs->pdata[i];
        size_t size = clr_prepared_read_size(prepared, i);

        bytes[i] = (const unsigned char *)block->bytes->pdata[i] +
                   (output->size > size ? index * size : 0);
    }
}

static void measure_share(uv_work_t *work)
{
    struct share *share = work->data;
    struct clr_row_sender *sender = share->sender;
    const struct clr_block *block = &sender->block;
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, block->outputs->len);

    for (size_t i = share->begin; i < share->end && !share->err.code; i++) {
        const struct clr_result result = {
            .point = block->points.items[i], .failure = block->failures[i], .outputs = bytes};

        clr_block_outputs(block, sender->prepared, i, bytes);
        clr_rows_fill(&sender->rows, sender->first + i, sender->measures, &result, &share->err);
    }
}

static void on_measured(uv_work_t *work, int status)
{
    (void)status;
    ((struct share *)work->data)->sender->running--;
}

void clr_row_sender_start(struct clr_row_sender *sender, struct clr_block block)
{
    size_t count = block.points.count;
    size_t processors = g_get_num_processors();
    /* A CPU's cores are busy with the next batch, and this thread only waits for it. */
    bool measures_here = sender->prepared->device->is_cpu && processors < MAX_SHARES;

    sender->block = block;
    sender->first = clr_rows_count(&sender->rows);
    clr_rows_resize(&sender->rows, sender->first + count);
    sender->share_count = measures_here ? 1 : MIN(MIN(processors, MAX_SHARES), count);
    sender->running = measures_here ? 0 : sender->share_count;
    for (size_t i = 0; i < sender->share_count; i++) {
        struct share *share = &sender->shares[i];

        *share = (struct share){.work = {.data = share},
                                .sender = sender,
                                .begin = count * i / sender->share_count,
                                .end = count * (i + 1) / sender->share_count};
        if (measures_here)
            measure_share(&share->work);
        else
            uv_queue_work(uv_default_loop(), &share->work, measure_share, on_measured);
    }
}

int clr_row_sender_gather(struct clr_row_sender *sender, struct clr_error *err)
{
    await_shares(sender);
    for (size_t i = 0; i < sender->share_count; i++) {
        if (sender->shares[i].err.code) {
            *err = sender->shares[i].err;
            return -1;
        }
    }
    sender->share_count = 0;
    send_if_due(sender);
    return 0;
}
