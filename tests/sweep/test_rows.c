/* Rows on their way from a worker to the lines of a result file. */
#include "support/unit.h"
#include "tools/sweep/define.h"
#include "tools/sweep/row_text.h"

enum { ROWS = 5000 };

/* Every seventh row fails, and every eleventh is rejected. */
static void make_rows(struct clr_rows *rows, uint32_t *points, GString *expected)
{
    clr_rows_resize(rows, ROWS);
    for (uint32_t i = 0; i < ROWS; i++) {
        points[i] = i;
        clr_row_numbers(rows, i)[0] = (struct clr_number){.is_real = true, .real = i + 0.5};
        clr_row_numbers(rows, i)[1] = (struct clr_number){.integer = UINT64_MAX - i};
        rows->outcomes->data[i] = i % 7 == 0    ? CLR_ROW_FAILED
                                  : i % 11 == 0 ? CLR_ROW_REJECTED
                                                : CLR_ROW_OK;
        if (rows->outcomes->data[i] != CLR_ROW_OK)
            rows->reasons->pdata[i] = g_strdup_printf("no, %u", i);
        g_string_append_printf(expected, "%u,%u,", i, i + 1);
        if (i % 7)
            g_string_append_printf(expected, "%u.5,ffffffffffff%04x", i, 0xffff - i);
        else
            g_string_append_c(expected, ',');
        if (i % 7 && i % 11)
            g_string_append(expected, ",ok\n");
        else
            g_string_append_printf(expected, ",\"no, %u\"\n", i);
    }
}

static void rows_arrive_as_their_lines_or_are_refused(void **state)
{
    struct clr_sweep sweep = {
        .settings = {.options = {.vary = (const char *[]){"k.a=1..5000", NULL},
                                 .measures = (const char *[]){"mean(last)", " Hash (last)", NULL},
                                 .program = (const char *[]){"true", NULL}}}};
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    struct clr_rows sent = clr_rows_new(2);
    struct clr_rows received = clr_rows_new(2);
    struct clr_rows_message message;
    uint32_t points[ROWS];
    struct clr_error err;

    (void)state;
    assert_int_equal(clr_sweep_define(&sweep, &err), 0);
    make_rows(&sent, points, expected);
    message = clr_rows_pack(&sent, reasons);
    assert_true(clr_rows_unpack(&received, &message));
    clr_append_rows(text, &sweep, (struct clr_finished_rows){.points = points, .rows = &received});
    assert_string_equal(text->str, expected->str);

    message.reasons.count--;
    assert_false(clr_rows_unpack(&received, &message));
    message.reasons.count++;
    message.numbers.size--;
    assert_false(clr_rows_unpack(&received, &message));
    clr_rows_clear(&sent);
    clr_rows_clear(&received);
    clr_sweep_clear(&sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_arrive_as_their_lines_or_are_refused)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
