#include "points/axis.h"
#include "support/unit.h"

/* The values with a space after each, or NULL if the text must be refused. */
static const struct {
    const char *assignment, *values;
} axes[] = {
    {"k.t=1, 2,4 ", "1 2 4 "},
    {"k.t=-2..1", "-2 -1 0 1 "},
    {"k.t=1..10:4,0", "1 5 9 0 "},
    {"k.t=3..1:-1", "3 2 1 "},
    {"k.t=18446744073709551614..18446744073709551615",
     "18446744073709551614 18446744073709551615 "},
    {"k.t=lin:0:1:6", "0 0.2 0.4 0.6 0.8 1 "},
    {"k.t=LIN:5:9:1", "5 "},
    {"k.t=lin:-0.1:0.2:4", "-0.1 0 0.1 0.2 "},
    {"k.t=log:1e-3:1:4", "0.001 0.01 0.1 1 "},
    {"k.t=log:1:64:7", "1 2 4 8 16 32 64 "},
    {"k.t=(1,2),(3,4)", "(1,2) (3,4) "},
    {"k.t=local:8..24:8", "local:8 local:16 local:24 "},
    {"k.t=file:../a.npy,null", "file:../a.npy null "},
    {"f=../a..b.png,1..2", "../a..b.png 1 2 "},
    {"f=0.5..2", NULL},
    {"f=a,,b", NULL},
    {"k.t", NULL},
    {"k.t=", NULL},
    {"k.t=1,,2", NULL},
    {"k.t=3..1", NULL},
    {"k.t=1..3:0", NULL},
    {"k.t=1...3", NULL},
    {"k.t=0..1:0.25", NULL},
    {"k.t=lin:0:1", NULL},
    {"k.t=lin:0:inf:3", NULL},
    {"k.t=log:0:1:5", NULL},
};

static void lists_or_refuses_each_axis(void **state)
{
    (void)state;
    for (size_t i = 0; i < CLR_COUNT(axes); i++) {
        g_autoptr(GString) values = g_string_new(NULL);
        char room[CLR_VALUE_TEXT];
        struct clr_error err;
        struct clr_axis axis;
        bool read = clr_axis_parse(&axis, axes[i].assignment, &err) == 0;

        for (uint64_t index = 0; read && index < axis.count; index++)
            g_string_append_printf(values, "%s ", clr_axis_value(&axis, index, room));
        if (g_strcmp0(read ? values->str : NULL, axes[i].values) != 0)
            fail_msg("%s gave %s", axes[i].assignment, read ? values->str : err.message);
        clr_axis_clear(&axis);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lists_or_refuses_each_axis)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
