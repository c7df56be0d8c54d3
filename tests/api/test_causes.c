/* Each way to fail gives a caller its own cause. */
#include "support/unit.h"

#include <clreplay/clreplay.h>
#include <glib.h>
#include <unistd.h>

#define HEAT TRACES "/heat.cltrace"
#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})

static char *folder;

/* Returns the cause with which an edit of the trace fails. */
static enum clr_cause cause_of(const char *path, struct clr_replay_options options,
                               const char *output)
{
    g_autofree char *new_path = g_build_filename(folder, output, NULL);
    const struct clr_edit_options edit = {.size = sizeof edit, .output = new_path};
    struct clr_error err;
    struct clr_trace *trace = clr_trace_open(path, &err);
    struct clr_replay *replay;

    options.size = sizeof options;
    replay = trace ? clr_replay_new(trace, &options, &err) : NULL;
    assert_true(!replay || !clr_replay_edit(replay, &edit, &err));
    clr_replay_free(replay);
    clr_trace_close(trace);
    return err.cause;
}

static enum clr_cause cause_with(struct clr_replay_options options)
{
    return cause_of(HEAT, options, "new.cltrace");
}

static enum clr_cause cause_of_patch(const char *patch)
{
    return cause_with((struct clr_replay_options){.patches = TEXTS(patch)});
}

static void files(void **state)
{
    const struct clr_replay_options defaults = {0};

    (void)state;
    assert_int_equal(cause_of(TRACES "/absent", defaults, "new.cltrace"), CLR_CAUSE_FILE);
    assert_int_equal(cause_of(HEAT, defaults, "absent/new.cltrace"), CLR_CAUSE_FILE);
    assert_int_equal(cause_of_patch("diffuse.now=file:/absent.bin"), CLR_CAUSE_FILE);
}

static void bad_input(void **state)
{
    const struct clr_replay_options defaults = {0};

    (void)state;
    assert_int_equal(cause_of(TRACES "/README.md", defaults, "new.cltrace"), CLR_CAUSE_BAD_INPUT);
    assert_int_equal(cause_of_patch("diffuse.speed=1"), CLR_CAUSE_BAD_INPUT);
}

static void the_machine(void **state)
{
    (void)state;
    assert_int_equal(cause_with((struct clr_replay_options){.device = "no such device"}),
                     CLR_CAUSE_NO_DEVICE);
    assert_int_equal(cause_with((struct clr_replay_options){.memory_limit = 1 << 20}),
                     CLR_CAUSE_LIMIT);
}

static void the_driver(void **state)
{
    const char *const *spins = TEXTS("text:next[i]=for (;;) *(volatile global float *)next");

    (void)state;
    assert_int_equal(cause_of_patch("text:int i=no such type i"), CLR_CAUSE_BUILD_FAILED);
    assert_int_equal(cause_of_patch("diffuse.next=null"), CLR_CAUSE_CRASHED);
    assert_int_equal(cause_with((struct clr_replay_options){.patches = spins, .timeout = 0.2}),
                     CLR_CAUSE_HUNG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files),
        cmocka_unit_test(bad_input),
        cmocka_unit_test(the_machine),
        cmocka_unit_test(the_driver),
    };
    int failed;

    folder = g_dir_make_tmp(NULL, NULL);
    failed = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failed;
}
