#include "replay/worker/sweep/row_sender.h"

#include "replay/worker/channel.h"

#include <uv.h>

enum { MAX_BYTES = 60 << 10, MAX_DELAY_US = 50000, MAX_SHARES = CLR_MAX_POOL_THREADS / 2 };

/* The part of a block for one thread. */
struct share {
    uv_work_t work;
    struct clr_row_sender *rows;
    size_t begin, end;
    struct clr_lines lines;
    struct clr_error err;
};

struct clr_row_sender {
    const struct clr_prepared_plan *prepared;
    const GArray *measures;
    struct clr_lines lines;
    gint64 last_sent;

    struct clr_block block;
    struct share shares[MAX_SHARES];
    size_t share_count, running;
};

struct clr_row_sender *clr_row_sender_new(const struct clr_prepared_plan *prepared,
                                          const GArray *measures)
{
    struct clr_row_sender *rows = g_new0(struct clr_row_sender, 1);

    rows->prepared = prepared;
    rows->measures = measures;
    rows->lines.text = g_string_new(NULL);
    for (size_t i = 0; i < MAX_SHARES; i++)
        rows->shares[i] =
            (struct share){{.data = &rows->shares[i]}, rows, .lines = {g_string_new(NULL)}};
    return rows;
}

static void await_shares(const struct clr_row_sender *rows)
{
    while (rows->running)
        uv_run(uv_default_loop(), UV_RUN_ONCE);
}

void clr_row_sender_free(struct clr_row_sender *rows)
{
    if (!rows)
        return;
    await_shares(rows);
    for (size_t i = 0; i < MAX_SHARES; i++)
        g_string_free(rows->shares[i].lines.text, true);
    g_string_free(rows->lines.text, true);
    g_free(rows);
}

void clr_row_sender_send(struct clr_row_sender *rows)
{
    struct clr_lines *lines = &rows->lines;

    if (lines->count)
        clr_channel_send(&(struct clr_message){
            .kind = CLR_MESSAGE_ROWS, .rows = {lines->text->str, lines->count, lines->failed}});
    *lines = (struct clr_lines){g_string_truncate(lines->text, 0)};
    rows->last_sent = g_get_monotonic_time();
}

static void send_if_due(struct clr_row_sender *rows)
{
    clr_progress_tick(rows->prepared->device->progress, false);
    if (rows->prepared->careful || rows->lines.text->len >= MAX_BYTES ||
        g_get_monotonic_time() - rows->last_sent > MAX_DELAY_US)
        clr_row_sender_send(rows);
}

static int take_point(void *context, const struct clr_result *result, struct clr_error *err)
{
    struct clr_row_sender *rows = context;

    if (clr_append_row(&rows->lines, rows->prepared->space, rows->measures, result, err) < 0)
        return -1;
    send_if_due(rows);
    return 0;
}

void clr_row_sender_fail(struct clr_row_sender *rows, size_t measures, uint64_t point,
                         const char *status)
{
    clr_append_failed_row(&rows->lines, rows->prepared->space, measures, point, status);
    send_if_due(rows);
}

struct clr_point_sink clr_row_sender_sink(struct clr_row_sender *rows)
{
    return (struct clr_point_sink){take_point, rows};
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
    const struct clr_row_sender *rows = share->rows;
    const struct clr_block *block = &rows->block;
    g_autofree const unsigned char **bytes = g_new(const unsigned char *, block->outputs->len);
    /* Copies, so that no two threads write to one cache line. */
    struct clr_lines lines = share->lines;
    GString text = *lines.text;

    lines.text = &text;
    for (size_t i = share->begin; i < share->end && !share->err.code; i++) {
        clr_block_outputs(block, rows->prepared, i, bytes);
        clr_append_row(&lines, rows->prepared->space, rows->measures,
                       &(struct clr_result){block->points.items[i], block->failures[i], bytes},
                       &share->err);
    }
    *share->lines.text = text;
    share->lines = (struct clr_lines){share->lines.text, lines.count, lines.failed};
}

static void on_measured(uv_work_t *work, int status)
{
    (void)status;
    ((struct share *)work->data)->rows->running--;
}

void clr_row_sender_start(struct clr_row_sender *rows, struct clr_block block)
{
    size_t count = block.points.count;

    rows->block = block;
    /* A CPU's cores are busy with the next batch, and this thread only waits for it. */
    if (rows->prepared->device->is_cpu && g_get_num_processors() < MAX_SHARES) {
        rows->share_count = 1;
        rows->shares[0].begin = 0;
        rows->shares[0].end = count;
        measure_share(&rows->shares[0].work);
        return;
    }
    rows->running = rows->share_count = MIN(MIN(g_get_num_processors(), MAX_SHARES), count);
    for (size_t i = 0; i < rows->share_count; i++) {
        rows->shares[i].begin = count * i / rows->share_count;
        rows->shares[i].end = count * (i + 1) / rows->share_count;
        uv_queue_work(uv_default_loop(), &rows->shares[i].work, measure_share, on_measured);
    }
}

int clr_row_sender_gather(struct clr_row_sender *rows, struct clr_error *err)
{
    size_t count = rows->share_count;

    await_shares(rows);
    rows->share_count = 0;
    for (struct share *share = rows->shares; share < rows->shares + count; share++) {
        g_string_append_len(rows->lines.text, share->lines.text->str,
                            (gssize)share->lines.text->len);
        rows->lines.count += share->lines.count;
        rows->lines.failed += share->lines.failed;
        share->lines = (struct clr_lines){g_string_truncate(share->lines.text, 0)};
        if (share->err.code) {
            *err = share->err;
            return -1;
        }
    }
    send_if_due(rows);
    return 0;
}
