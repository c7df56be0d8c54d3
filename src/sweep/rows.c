#include "sweep/rows.h"

#include "replay/channel.h"
#include "sweep/sweep.h"

enum { MAX_CELLS = 2048, MAX_DELAY_US = 50000 };

struct clr_rows_out {
    const struct clr_stage *stage;
    const GArray *measures;
    guint *reads; /* by measure: its place among the stage's reads */
    GPtrArray *cells;
    GStringChunk *texts;
    gint64 last_sent;
};

struct clr_rows_out *clr_rows_out_new(const struct clr_stage *stage, const GArray *measures)
{
    struct clr_rows_out *rows = g_new(struct clr_rows_out, 1);

    *rows = (struct clr_rows_out){stage,
                                  measures,
                                  g_new0(guint, measures->len),
                                  g_ptr_array_new(),
                                  g_string_chunk_new(64 << 10),
                                  0};
    for (guint i = 0; i < measures->len; i++)
        for (guint j = 0; j < stage->reads->len; j++)
            if (((const struct clr_op *)stage->reads->pdata[j])->transfer.output->number ==
                g_array_index(measures, struct clr_measure, i).output.number)
                rows->reads[i] = j;
    return rows;
}

static void send_cells(struct clr_rows_out *rows)
{
    clr_channel_send(&(struct clr_message){
        .kind = CLR_MESSAGE_ROWS,
        .rows = {{rows->cells->len, (const char *const *)rows->cells->pdata}},
    });
    g_ptr_array_set_size(rows->cells, 0);
    g_string_chunk_clear(rows->texts);
    rows->last_sent = g_get_monotonic_time();
}

static void add_cell(struct clr_rows_out *rows, const char *text)
{
    g_ptr_array_add(rows->cells, g_string_chunk_insert(rows->texts, text));
}

static void take_point(void *context, const unsigned char *const *outputs, const char *failure)
{
    struct clr_rows_out *rows = context;
    char text[CLR_NUMBER_TEXT];

    for (guint i = 0; i < rows->measures->len; i++)
        add_cell(rows, failure
                           ? ""
                           : clr_measure_take(&g_array_index(rows->measures, struct clr_measure, i),
                                              outputs[rows->reads[i]], text));
    add_cell(rows, failure ? failure : CLR_STATUS_OK);
    clr_progress_tick(rows->stage->device->progress, false);
    if (rows->stage->careful || rows->cells->len >= MAX_CELLS ||
        g_get_monotonic_time() - rows->last_sent > MAX_DELAY_US)
        send_cells(rows);
}

struct clr_point_sink clr_rows_out_sink(struct clr_rows_out *rows)
{
    return (struct clr_point_sink){take_point, rows};
}

void clr_rows_out_free(struct clr_rows_out *rows)
{
    send_cells(rows);
    g_ptr_array_unref(rows->cells);
    g_string_chunk_free(rows->texts);
    g_free(rows->reads);
    g_free(rows);
}
