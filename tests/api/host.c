/* A program on the library that has a locale of its own, and maybe closed standard descriptors. It
 * writes what it sees to the file `seen`, with its own locale's decimal mark.
 * Usage: host setlocale|uselocale TRACE DEVICE DEVICE
 *        host run TRACE PATCH SAVE TIMELINE
 *        host sweep TRACE VARY SAVE OUTPUT */
#include <clreplay/clreplay.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *seen;

static void note(void *unused, const char *text)
{
    (void)unused, (void)text;
    fprintf(seen, "note %.1f\n", 0.5);
}

static bool visit_point(void *unused, const struct clr_sweep_point *point)
{
    (void)unused;
    return fprintf(seen, "point %s %.17g\n", point->values[0], point->measures[0]) > 0;
}

static bool visit_launch(void *unused, const struct clr_trace_launch *launch)
{
    (void)unused;
    fprintf(seen, "launch %s %.1f\n", launch->values[2], 0.5);
    return false;
}

static void show_descriptors(void)
{
    fputs("open", seen);
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (fcntl(i, F_GETFD) >= 0)
            fprintf(seen, " %d", i);
    fputc('\n', seen);
}

static bool use_all(struct clr_trace *trace, struct clr_replay *replay, char **devices,
                    struct clr_error *err)
{
    const struct clr_trace_info *info = clr_trace_describe(trace, false, err);
    const struct clr_run_result *run;
    struct clr_sweep_options sweep = {
        .size = sizeof sweep,
        .vary = (const char *[]){"diffuse.rate=lin:0.125:0.5:13", NULL},
        .where = (const char *[]){"rate * 1.5 > 0.2", NULL},
        .measures = (const char *[]){"last[128]", NULL},
        .devices = (const char *const *)devices,
        .visit = visit_point,
        .output = "r.csv",
    };

    if (!info || clr_trace_walk_launches(trace, visit_launch, NULL, err) < 0 ||
        !clr_replay_sweep(replay, &sweep, err) ||
        clr_replay_set(replay, "diffuse.rate=0.125", err) < 0)
        return false;
    run = clr_replay_run(replay,
                         &(struct clr_run_options){.size = sizeof(struct clr_run_options),
                                                   .saves = (const char *[]){"last=out.bin", NULL},
                                                   .profile = true},
                         err);
    fprintf(seen, "info %s\nrun %s\nend %.1f\n", info->json, run ? run->json : "", 0.5);
    return run;
}

static bool write_files(struct clr_replay *replay, bool sweeps, char **words, struct clr_error *err)
{
    const char *saves[] = {words[1], NULL};
    struct clr_run_options run = {.size = sizeof run, .saves = saves, .timeline = words[2]};
    struct clr_sweep_options sweep = {.size = sizeof sweep,
                                      .vary = (const char *[]){words[0], NULL},
                                      .saves = saves,
                                      .output = words[2]};

    if (sweeps)
        return clr_replay_sweep(replay, &sweep, err);
    return clr_replay_set(replay, words[0], err) == 0 && clr_replay_run(replay, &run, err);
}

int main(int argc, char **argv)
{
    int file = open("seen", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct clr_replay_options options = {.size = sizeof options, .note = note};
    struct clr_replay *replay;
    struct clr_trace *trace;
    struct clr_error err;
    bool done;

    seen = fdopen(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    close(file);
    if (strstr(argv[1], "locale"))
        setlocale(LC_ALL, "");
    if (strcmp(argv[1], "uselocale") == 0) {
        uselocale(duplocale(LC_GLOBAL_LOCALE));
        setlocale(LC_ALL, "C");
    }
    trace = clr_trace_open(argv[2], &err);
    replay = trace ? clr_replay_new(trace, &options, &err) : NULL;
    done = replay && (argc == 5 ? use_all(trace, replay, argv + 3, &err)
                                : write_files(replay, *argv[1] == 's', argv + 3, &err));
    show_descriptors();
    if (!done)
        fprintf(seen, "error %s\n", err.message);
    clr_replay_free(replay);
    clr_trace_close(trace);
    return done ? 0 : err.code;
}
