/* Makes the library calls that its input names, one a line, with tabs between the words. It answers
 * each with a line "ok TEXT", or "error CAUSE MESSAGE". Notes go to the file `notes`.
 * Usage: client TRACE [timeout=SECONDS] [ulp=BOUND] [signals=] */
#include "workers.h"

#include <clreplay/clreplay.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_LINE = 1 << 16 };

static struct clr_error err;
static struct clr_replay *replay;
static struct clr_stepper *stepper;
static char *words[MAX_WORDS];
static FILE *answer;

static uint64_t number(int word)
{
    return strtoull(words[word], NULL, 10);
}

static int put_bytes(const void *bytes, const size_t *size)
{
    for (size_t i = 0; bytes && i < *size; i++)
        fprintf(answer, "%02x", ((const unsigned char *)bytes)[i]);
    return bytes ? 0 : -1;
}

static int put_result(const struct clr_run_result *result)
{
    return result ? fputs(result->json, answer) : -1;
}

static int set(void)
{
    return clr_replay_set(replay, words[1], &err);
}

static int unset(void)
{
    clr_replay_unset_all(replay);
    return 0;
}

static const struct clr_run_result *run_and_keep(char **outputs)
{
    struct clr_run_options options = {.size = sizeof options, .outputs = (void *)outputs};

    return clr_replay_run(replay, &options, &err);
}

static int run(void)
{
    return put_result(run_and_keep(words + 1));
}

static int output(void)
{
    size_t size;

    return put_bytes(clr_replay_output(replay, words[1], &size, &err), &size);
}

static int edit(void)
{
    struct clr_edit_options options = {.size = sizeof options, .output = words[1]};

    return put_result(clr_replay_edit(replay, &options, &err));
}

/* The words are a target, the first value and the number of runs. */
static int repeat(void)
{
    for (uint64_t value = number(2); value < number(2) + number(3); value++) {
        char patch[256];

        snprintf(patch, sizeof patch, "%s=%zu", words[1], value);
        if (clr_replay_set(replay, patch, &err) < 0 || !run_and_keep((char *[]){"last", NULL}))
            return -1;
    }
    return 0;
}

static void *run_here(void *status)
{
    *(int *)status = run();
    return NULL;
}

static int run_in_a_thread(void)
{
    pthread_t thread;
    int status;

    pthread_create(&thread, NULL, run_here, &status);
    pthread_join(thread, NULL);
    return status;
}

/* The child runs with the given patch, if any, and frees the replay. Answers with its status. */
static int fork_and_free(void)
{
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        const struct clr_run_result *result =
            words[1] && set() == 0 ? run_and_keep((char *[]){"last", NULL}) : NULL;
        bool is_wrong = words[1] && (!result || result->code);

        clr_replay_free(replay);
        _exit(is_wrong);
    }
    waitpid(child, &status, 0);
    return fprintf(answer, "%d", status);
}

/* The child has all descriptors of this process, until the input ends. */
static int fork_and_stay(void)
{
    if (fork() == 0) {
        close(STDERR_FILENO);
        /* This waits for the pipe to be closed. A read would take the parent's next command. */
        poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, -1);
        _exit(0);
    }
    return 0;
}

static int ignore_children(void)
{
    signal(SIGCHLD, SIG_IGN);
    return 0;
}

static int change_folder(void)
{
    return chdir(words[1]);
}

static int worker(void)
{
    return fprintf(answer, "%d", find_worker());
}

static int start_stepping(void)
{
    clr_stepper_free(stepper);
    stepper = clr_stepper_new(replay, &err);
    return stepper ? 0 : -1;
}

static int run_to(void)
{
    return clr_stepper_run_to(stepper, number(1), &err);
}

static int run_through(void)
{
    return clr_stepper_run_through(stepper, number(1), &err);
}

static bool put_memory(void *unused, const struct clr_memory_object *memory)
{
    (void)unused;
    fprintf(answer, "%s,%zu,%s,%s,%zu ", memory->name, memory->id, memory->kind, memory->type,
            memory->size);
    return true;
}

static int list(void)
{
    return clr_stepper_walk_memory(stepper, put_memory, NULL, &err);
}

static int read_memory(void)
{
    size_t size;

    return put_bytes(clr_stepper_read(stepper, words[1], &size, &err), &size);
}

/* The words are a name, an offset, and uints. */
static int write_memory(void)
{
    uint32_t values[MAX_WORDS];
    size_t count = 0;

    for (; words[3 + count]; count++)
        values[count] = (uint32_t)number(3 + (int)count);
    return clr_stepper_write(stepper, words[1], number(2), values, count * sizeof *values, &err);
}

static int snapshot(void)
{
    int taken = clr_stepper_snapshot(stepper, &err);

    return taken < 0 ? -1 : fprintf(answer, "%d", taken);
}

static int restore(void)
{
    return clr_stepper_restore(stepper, (int)number(1), &err);
}

static int drop(void)
{
    clr_stepper_drop_snapshot(stepper, (int)number(1));
    return 0;
}

#define CALL(name) \
    { \
#name, name \
    }
static const struct {
    const char *name;
    int (*make)(void);
} calls[] = {
    CALL(set),
    CALL(unset),
    CALL(run),
    CALL(output),
    CALL(edit),
    CALL(repeat),
    CALL(run_in_a_thread),
    CALL(fork_and_free),
    CALL(fork_and_stay),
    CALL(ignore_children),
    CALL(change_folder),
    CALL(worker),
    CALL(start_stepping),
    CALL(run_to),
    CALL(run_through),
    CALL(list),
    CALL(read_memory),
    CALL(write_memory),
    CALL(snapshot),
    CALL(restore),
    CALL(drop),
};

static void serve(char *line)
{
    char *text;
    size_t size;
    size_t call = 0;
    int status;

    line[strcspn(line, "\n")] = '\0';
    for (size_t i = 0; i < MAX_WORDS; i++)
        words[i] = strsep(&line, "\t");
    while (strcmp(calls[call].name, words[0]) != 0)
        call++;
    answer = open_memstream(&text, &size);
    status = calls[call].make();
    fclose(answer);
    if (status < 0)
        printf("error %d %.*s\n", err.cause, (int)strcspn(err.message, "\n"), err.message);
    else
        printf("ok %s\n", text);
    fflush(stdout);
    free(text);
}

static void note(void *file, const char *text)
{
    fprintf(file, "%s\n", text);
    fflush(file);
}

static const char *setting(char **arguments, const char *start)
{
    for (; *arguments; arguments++)
        if (strncmp(*arguments, start, strlen(start)) == 0)
            return *arguments + strlen(start);
    return NULL;
}

int main(int argc, char **argv)
{
    static char line[MAX_LINE];
    const char *timeout = setting(argv, "timeout=");
    struct clr_replay_options options = {
        .size = sizeof options,
        .timeout = timeout ? strtod(timeout, NULL) : 0,
        .ulp = setting(argv, "ulp="),
        .stop_on_signals = setting(argv, "signals="),
        .note = note,
        .context = fopen("notes", "ae"),
    };
    struct clr_trace *trace = argc > 1 ? clr_trace_open(argv[1], &err) : NULL;

    replay = trace ? clr_replay_new(trace, &options, &err) : NULL;
    clr_trace_close(trace);
    while (replay && fgets(line, sizeof line, stdin))
        serve(line);
    clr_stepper_free(stepper);
    clr_replay_free(replay);
    return replay ? 0 : err.code;
}
