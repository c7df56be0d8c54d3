/* The table of options: through <clreplay/commands.h>, and as requests and labels use it. */
#include "api/option_files.h"
#include "support/unit.h"

#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})

static struct clr_error err;

/* Each word is NAME or NAME=TEXT. Returns NULL if one is refused. */
static struct clr_arguments *parse(const char *command, const char *const *words)
{
    struct clr_arguments *arguments = clr_arguments_new(command, &err);

    for (; arguments && *words; words++) {
        g_auto(GStrv) parts = g_strsplit(*words, "=", 2);

        if (clr_arguments_set(arguments, parts[0], parts[1], &err) < 0)
            g_clear_pointer(&arguments, clr_arguments_free);
    }
    return arguments;
}

static const char *const sweep_words[] = {
    "vary=k.a=1,2",    "vary=k.b=3", "output=r.csv", "executor=Batched",  "warmup=0",
    "seed=4294967295", "budget=7",   "verify",       "timeout=0.5",       "define=N",
    "set=k.c=2",       "ulp=k*=8",   "ulp=4",        "memory-limit=1.5G", NULL};

static void check_sweep(struct clr_arguments *arguments)
{
    const struct clr_sweep_options *own = clr_arguments_options(arguments);
    const struct clr_replay_options *shared = clr_arguments_replay(arguments);

    assert_int_equal(own->size, sizeof *own);
    assert_int_equal(shared->size, sizeof *shared);
    assert_true(g_strv_equal(own->vary, TEXTS("k.a=1,2", "k.b=3")));
    assert_string_equal(own->output, "r.csv");
    assert_int_equal(own->executor, CLR_EXECUTOR_BATCHED);
    assert_int_equal(own->search, CLR_SEARCH_RANDOM);
    assert_true(own->warmup == -1 && own->seed == UINT32_MAX && own->budget == 7);
    assert_true(own->verify && !own->resume && !own->measures && !own->points_file);
    assert_true(shared->timeout == 0.5);
    assert_true(g_strv_equal(shared->patches, TEXTS("define:N=1", "k.c=2")));
    assert_string_equal(shared->ulp, "4,k*=8");
    assert_int_equal(shared->memory_limit, 1536 << 20);
}

static void fills_the_structs_and_carries_them_to_a_worker(void **state)
{
    struct clr_arguments *arguments = parse("sweep", sweep_words);
    struct clr_arguments *received;
    char **packed;

    (void)state;
    assert_int_equal(clr_arguments_finish(arguments, TEXTS("t.cltrace"), NULL, &err), 0);
    check_sweep(arguments);
    assert_string_equal(clr_arguments_value(arguments, "executor"), "Batched");
    assert_null(clr_arguments_value(arguments, "resume"));
    packed = clr_options_pack(arguments);
    clr_arguments_free(arguments);
    received = clr_options_unpack("sweep", clr_texts_of(packed));
    g_strfreev(packed);
    check_sweep(received);
    clr_arguments_free(received);
}

static void refuses_bad_texts(void **state)
{
    static const struct {
        const char *words[3], *message;
    } cases[] = {
        {{"executor=fast"}, "--executor fast: it takes auto, plain or batched"},
        {{"repeats=0"}, "--repeats 0: it takes a whole number from 1 to 1000000"},
        {{"seed=4294967296"}, "from 0 to 4294967295"},
        {{"timeout=nan"}, "it takes seconds"},
        {{"timeout=1s"}, "it takes seconds"},
        {{"memory-limit=8X"}, "it takes a size"},
        {{"memory-limit=G"}, "it takes a size"},
        {{"memory-limit=1e30"}, "it takes a size"},
        {{"shard=2/2"}, "it takes I/N"},
        {{"points=a", "points=b"}, "--points is given twice"},
        {{"verify=yes"}, "--verify takes no value"},
        {{"vary"}, "--vary takes TARGET=VALUES"},
        {{"profile"}, "sweep has no option --profile"},
    };

    (void)state;
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        assert_null(parse("sweep", cases[i].words));
        assert_non_null(strstr(err.message, cases[i].message));
        assert_int_equal(err.cause, CLR_CAUSE_BAD_INPUT);
    }
    assert_null(clr_arguments_new("sleep", &err));
}

static void check_unfinished(const char *command, const char *const *operands, const char *message)
{
    struct clr_arguments *arguments = clr_arguments_new(command, &err);

    assert_int_equal(clr_arguments_finish(arguments, operands, NULL, &err), -1);
    assert_string_equal(err.message, message);
    clr_arguments_free(arguments);
}

static void names_what_is_missing(void **state)
{
    (void)state;
    check_unfinished("run", NULL, "TRACE is missing");
    check_unfinished("run", TEXTS("a", "b"), "\"b\" is one operand too many");
    check_unfinished("edit", TEXTS("a"), "-o NEW is missing");
    check_unfinished("record", NULL, "-- PROGRAM [ARGUMENT...] is missing");
}

static void keep_setting(void *settings, const char *name, const char *value)
{
    g_string_append_printf(settings, "%s=%s ", name, value ? value : "none");
}

static void lists_the_settings_of_a_label(void **state)
{
    const struct clr_sweep_options own = {.warmup = -1, .repeats = 5, .resume = true};
    const struct clr_replay_options shared = {.open_loop = true, .rtol = "1e-6", .timeout = 9};
    struct clr_arguments view = clr_options_view("sweep", &shared, &own);
    g_autoptr(GString) settings = g_string_new(NULL);

    (void)state;
    clr_options_settings(&view, keep_setting, settings);
    assert_string_equal(settings->str,
                        "verify=off warmup=0 repeats=5 budget=none seed=0 env=none ulp=none "
                        "rtol=1e-6 atol=none type=none open-loop=on open-loop-reads=none ");
}

static void checks_the_files_of_a_callers_struct(void **state)
{
    struct clr_run_options own = {.saves = TEXTS("last=/no/a.bin"), .timeline = "/no/a.bin"};
    struct clr_arguments view = clr_options_view("run", NULL, &own);

    (void)state;
    assert_int_equal(clr_check_option_files(&view, &err), -1);
    assert_non_null(strstr(err.message, "--save and --timeline name one file"));
    own.timeline = "/no/a.json";
    assert_int_equal(clr_check_option_files(&view, &err), 0);
}

/* These are the mistakes in a new row that the compiler cannot see. */
static void check_row(const struct clr_command_row *command, const struct clr_option_row *row)
{
    const struct clr_option_member *member = &row->member;
    bool is_choice = row->about.argument && strchr(row->about.argument, '|');

    assert_ptr_equal(clr_find_option(command, row->about.name), row);
    assert_non_null(row->about.help);
    assert_true(!row->required || row->about.letter);
    if (member->type == CLR_NO_MEMBER) {
        assert_false(row->in_label);
        return;
    }
    assert_true(member->is_shared || member->offset + member->size <= command->size);
    assert_true((member->type == CLR_MEMBER_FLAG) == !row->about.argument);
    if (member->type == CLR_MEMBER_INTEGER) {
        assert_true(member->size == sizeof(uint32_t) || member->size == sizeof(uint64_t));
        assert_true(is_choice || row->parse || row->most > row->least);
    }
}

static void each_row_is_well_formed(void **state)
{
    const struct clr_command_info *about;
    const struct clr_option_row *row;

    (void)state;
    for (size_t i = 0; (about = clr_command_at(i)); i++) {
        const struct clr_command_row *command = clr_find_command(about->name);

        assert_ptr_equal(&command->about, about);
        assert_true(about->summary && about->description && about->example);
        for (size_t j = 0; (row = clr_option_at(command, j)); j++)
            check_row(command, row);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_the_structs_and_carries_them_to_a_worker),
        cmocka_unit_test(refuses_bad_texts),
        cmocka_unit_test(names_what_is_missing),
        cmocka_unit_test(lists_the_settings_of_a_label),
        cmocka_unit_test(checks_the_files_of_a_callers_struct),
        cmocka_unit_test(each_row_is_well_formed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
