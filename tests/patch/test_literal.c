#include "patch/literal.h"
#include "support/unit.h"

/* The bytes in memory order, or NULL if the text must be refused. */
static const struct {
    const char *type, *text, *hex;
} literals[] = {
    {"char", "-128", "80"},
    {"char", "128", NULL},
    {"unsigned char", "255", "ff"},
    {"uchar", "-0", "00"},
    {"uchar", "256", NULL},
    {"int", "010", "0a000000"},
    {"int", "-0x10", "f0ffffff"},
    {"int", "+1e3", "e8030000"},
    {"int", "2.0", "02000000"},
    {"int", "--2", NULL},
    {"int", "", NULL},
    {"int", "1,000", NULL},
    {"int", "nan", NULL},
    {"uint", "7U", "07000000"},
    {"long", "-9223372036854775808", "0000000000000080"},
    {"long", "9007199254740993.0", NULL},
    {"ulong", "18446744073709551615", "ffffffffffffffff"},
    {"ulong", "18446744073709551616", NULL},
    {"half", "1.5", "003e"},
    {"half", "65520", NULL},
    {"float", "2.5f", "00002040"},
    {"float", "-inf", "000080ff"},
    {"float", "0x1p-149", "01000000"},
    /* Just above a tie, which a detour through double would round down. */
    {"float", "1.00000005960464477539062501", "0100803f"},
    {"float", "1e39", NULL},
    {"float", "1e-50", NULL},
    {"float", "0,5", NULL},
    {"double", "5e-324", "0100000000000000"},
    {"double", "1e309", NULL},
    {"uchar3", "( 1, 2 ,3 )", "01020300"},
    {"short2", "7", "07000700"},
    {"short2", "(7)", NULL},
    {"short2", "(1,40000)", NULL},
};

static void reads_or_refuses_each_literal(void **state)
{
    (void)state;
    for (size_t i = 0; i < CLR_COUNT(literals); i++) {
        struct clr_type type = clr_type_parse(literals[i].type);
        g_autoptr(GString) hex = g_string_new(NULL);
        char bytes[CLR_MAX_TYPE_SIZE];
        struct clr_error err;
        bool read = clr_parse_literal(literals[i].text, type, bytes, &err) == 0;

        if (read)
            clr_append_literal(hex, (struct clr_type){0}, bytes, clr_type_size(type));
        if (g_strcmp0(read ? hex->str + strlen("hex:") : NULL, literals[i].hex) != 0)
            fail_msg("%s %s gave %s", literals[i].type, literals[i].text,
                     read ? hex->str : err.message);
    }
}

static void reads_back_what_it_prints(void **state)
{
    static const char *const types[] = {"char2", "ulong", "long4", "half", "float8", "double2"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    (void)state;
    for (size_t round = 0; round < 6000; round++) {
        struct clr_type type = clr_type_parse(types[round % CLR_COUNT(types)]);
        g_autoptr(GString) text = g_string_new(NULL);
        guint32 bytes[8];
        guint32 again[8];
        struct clr_error err;

        for (size_t i = 0; i < CLR_COUNT(bytes); i++)
            bytes[i] = g_rand_int(random);
        clr_append_literal(text, type, bytes, clr_type_size(type));
        assert_int_equal(clr_parse_literal(text->str, type, again, &err), 0);
        if (!strstr(text->str, "nan"))
            assert_memory_equal(bytes, again, clr_type_size(type));
    }
}

static void prints_sums_past_64_bits(void **state)
{
    char text[CLR_NUMBER_TEXT];

    (void)state;
    assert_string_equal(clr_number_text((struct clr_number){.integer = -((clr_wide)1 << 70)}, text),
                        "-1180591620717411303424");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_or_refuses_each_literal),
        cmocka_unit_test(reads_back_what_it_prints),
        cmocka_unit_test(prints_sums_past_64_bits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
