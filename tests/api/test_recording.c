/* Recording, recovering and listing devices through the shared library, with examples/heat.c. */
#include "support/unit.h"

#include <clreplay/clreplay.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEPS = 200 };

#define TEXTS(...) ((const char *[]){__VA_ARGS__, NULL})

static char folder[] = "/tmp/clreplay-test-XXXXXX";
static struct clr_error err;
static char notes[8192];
static struct clr_record_options options;

static void keep_note(void *kept, const char *text)
{
    snprintf((char *)kept + strlen(kept), sizeof notes - strlen(kept), "%s\n", text);
}

static int reset(void **state)
{
    (void)state;
    *notes = '\0';
    options = (struct clr_record_options){.size = sizeof options,
                                          .output = "t.cltrace",
                                          .log = "log",
                                          .note = keep_note,
                                          .context = notes};
    return 0;
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

static bool keep_rate(void *rate, const struct clr_trace_launch *launch)
{
    *(double *)rate = strtod(launch->values[2], NULL);
    return true;
}

static void check_trace(const char *path, uint64_t launches, double rate)
{
    struct clr_trace *trace = clr_trace_open(path, &err);
    double found = 0;

    assert_non_null(trace);
    assert_int_equal(clr_trace_describe(trace, false, &err)->launches, launches);
    assert_int_equal(clr_trace_walk_launches(trace, keep_rate, &found, &err), 0);
    assert_true(found == rate);
    clr_trace_close(trace);
}

static void records_each_process_with_patches(void **state)
{
    struct clr_record_result *result;

    (void)state;
    options.program = TEXTS("sh", "-c", "\"$0\"; \"$0\"; exit 7", HEAT);
    options.patches = TEXTS("diffuse.rate=0.125");
    options.launches = "10-14";
    result = clr_record(&options, &err);
    assert_true(result->code == 7 && result->program_status == 7 && !result->error);
    assert_string_equal(result->traces[1], "t.1.cltrace");
    assert_null(result->traces[2]);
    check_trace(result->traces[0], 5, 0.125);
    check_trace(result->traces[1], 5, 0.125);
    assert_non_null(strstr(notes, "wrote t.1.cltrace: 5 launches"));
    assert_int_equal(count_files("clreplay-spool-*"), 0);
    clr_record_result_free(result);
}

static void tells_of_a_patch_that_matches_nothing(void **state)
{
    struct clr_record_result *result;

    (void)state;
    options.program = TEXTS(HEAT);
    options.patches = TEXTS("blur.radius=1");
    result = clr_record(&options, &err);
    assert_true(result->code == CLR_BAD_INPUT && result->program_status == 0);
    assert_int_equal(result->cause, CLR_CAUSE_BAD_INPUT);
    assert_non_null(strstr(result->error, "blur"));
    check_trace(result->traces[0], STEPS, 0.25);
    clr_record_result_free(result);
}

static void refuses_before_it_starts(void **state)
{
    (void)state;
    assert_null(clr_record(NULL, &err));
    options.program = TEXTS("./absent");
    assert_null(clr_record(&options, &err));
    assert_true(err.code == CLR_CANNOT_RUN && err.cause == CLR_CAUSE_FILE);
    options.program = TEXTS(HEAT);
    options.launches = "5-4";
    assert_null(clr_record(&options, &err));
    assert_int_equal(err.code, CLR_BAD_INPUT);
    options.launches = NULL;
    options.output = "t.png";
    assert_null(clr_record(&options, &err));
    assert_non_null(strstr(err.message, "promises"));
    assert_int_equal(count_files("clreplay-spool-*"), 0);
}

static int ask_to_stop(void *context)
{
    (void)context;
    return SIGUSR1;
}

static void stops_on_a_timeout_or_an_interruption(void **state)
{
    struct clr_record_result *result;

    (void)state;
    options.program = TEXTS("sleep", "60");
    options.timeout = 0.05;
    result = clr_record(&options, &err);
    assert_true(result->hung && result->program_status == CLR_SIGNALLED + SIGTERM);
    assert_true(result->code == CLR_CANNOT_RUN && !result->traces[0]);
    clr_record_result_free(result);
    options.timeout = 0;
    options.interrupt = ask_to_stop;
    result = clr_record(&options, &err);
    assert_true(!result->hung && result->program_status == CLR_SIGNALLED + SIGUSR1);
    clr_record_result_free(result);
}

static int check_signals(void *context)
{
    struct sigaction action;
    sigset_t mask;

    (void)context;
    sigaction(SIGCHLD, NULL, &action);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    assert_true(action.sa_handler == SIG_DFL && sigisemptyset(&mask));
    return 0;
}

static void leaves_the_callers_children_and_signals_alone(void **state)
{
    pid_t child = fork();
    int status;

    (void)state;
    if (child == 0)
        _exit(9);
    options.program = TEXTS("true");
    options.interrupt = check_signals;
    clr_record_result_free(clr_record(&options, &err));
    assert_int_equal(wait(&status), child);
    assert_int_equal(WEXITSTATUS(status), 9);
    assert_int_equal(wait(&status), -1);
    assert_null(getenv("CLREPLAY_SPOOL"));
}

static void recovers_what_a_killed_recorder_left(void **state)
{
    struct clr_recover_options recover = {.size = sizeof recover, .output = "saved.cltrace"};
    struct clr_record_result *result;
    pid_t recorder;

    (void)state;
    assert_null(clr_recover(&recover, &err));
    options.program = TEXTS("sh", "-c", "\"$0\" >log; kill -9 $PPID", HEAT);
    options.log = NULL;
    recorder = fork();
    if (recorder == 0)
        _exit(clr_record(&options, &err) ? 0 : 1);
    waitpid(recorder, NULL, 0);
    result = clr_recover(&recover, &err);
    assert_true(result->code == CLR_OK && !result->error);
    assert_string_equal(result->traces[0], "saved.cltrace");
    check_trace("saved.cltrace", STEPS, 0.25);
    assert_int_equal(count_files("clreplay-spool-*"), 0);
    clr_record_result_free(result);
}

static void count_device(void *count, const struct clr_device_info *device)
{
    ++*(int *)count;
    assert_string_equal(device->id, "0:0");
    assert_string_equal(device->platform, "Portable Computing Language");
}

static void lists_devices(void **state)
{
    const struct clr_replay_options empty = {.size = sizeof empty, .device = folder};
    int count = 0;

    (void)state;
    assert_int_equal(clr_walk_devices(NULL, count_device, &count, &err), 0);
    assert_int_equal(clr_walk_devices(&empty, count_device, &count, &err), -1);
    assert_int_equal(err.cause, CLR_CAUSE_NO_DEVICE);
    assert_int_equal(count, 1);
}

static int enter_folder(void **state)
{
    (void)state;
    return !mkdtemp(folder) || chdir(folder) < 0 || setenv("TMPDIR", folder, true) < 0;
}

static void lets_no_log_replace_a_trace(void **state)
{
    (void)state;
    options.program = TEXTS(HEAT);
    options.output = "kept";
    clr_record_result_free(clr_record(&options, &err));
    options.log = "kept";
    assert_null(clr_record(&options, &err));
    options.output = "other.cltrace";
    assert_null(clr_record(&options, &err));
    assert_non_null(strstr(err.message, "would replace a trace"));
    check_trace("kept", STEPS, 0.25);
}

static int remove_folder(void **state)
{
    (void)state;
    return system("rm -r \"$TMPDIR\"");
}

#define TEST(name) cmocka_unit_test_setup(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(records_each_process_with_patches),
        TEST(tells_of_a_patch_that_matches_nothing),
        TEST(refuses_before_it_starts),
        TEST(lets_no_log_replace_a_trace),
        TEST(stops_on_a_timeout_or_an_interruption),
        TEST(leaves_the_callers_children_and_signals_alone),
        TEST(recovers_what_a_killed_recorder_left),
        TEST(lists_devices),
    };

    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
