/* Finding out why a trace fails, and passing it on: compare, check, reduce, trim, pack and export.
 *
 * Each function does what the command of that name does, with the replay's trace, device, timeout,
 * confinement and tolerances. The members of its options mean what the command's flags do. Where
 * the command has a --candidate, that is the replay's device.
 *
 * Each returns NULL if there is no verdict or nothing was written. Only a comparison takes the
 * replay's patches, as --candidate-set; the others fail if there are any. */
#ifndef CLREPLAY_TRIAGE_H
#define CLREPLAY_TRIAGE_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

/* It lasts until the replay's next call of a function in this header. */
struct clr_triage_result {
    const char *status;  /* each function lists its own */
    int code;            /* the command's exit status */
    const char *json;    /* as the command prints it with --json */
    const char *text;    /* the lines that the command prints without --json; may be "" */
    const char *summary; /* NULL, or the line that it then ends with on stderr */
};

struct clr_compare_options {
    size_t size;
    const char *const *traces; /* traces and folders of them, in place of the replay's trace */
    const char *baseline;      /* a device or stored baselines; the default is the recording */
    bool every_launch;
    const char *slower_than; /* such as "1.2" or "20%" */
    uint64_t rounds;         /* 0 is 20 */
    const char *known;
    const char *junit, *html;
    /* Gets each part of the result's text as soon as it is known. It may be NULL. */
    void (*progress)(void *context, const char *text);
    void *context;
    /* Each is a TARGET=VALUE, and a NAME=VALUE, for the baseline alone. */
    const char *const *baseline_patches, *const *baseline_environment;
    const char *keep_builds; /* a folder for both sides' build logs and binaries */
};

/* The status is the verdict of the first trace that decides the code: same, unstable, differs,
 * crashed, hung, build-failed, slower, error, inconclusive or unsupported. If the code is 0, it is
 * the first verdict other than `same`, which may be a known failure. */
CLR_API const struct clr_triage_result *
clr_replay_compare(struct clr_replay *replay, const struct clr_compare_options *options,
                   struct clr_error *err);

struct clr_baseline_options {
    size_t size;
    const char *const *traces; /* traces and folders of them, in place of the replay's trace */
    const char *output;        /* a file or a folder; the default is beside each trace */
    const char *keep;          /* "all", or a share such as "25%" */
    /* Gets each part of the result's text as soon as it is known. It may be NULL. */
    void (*progress)(void *context, const char *text);
    void *context;
};

/* Stores what a later comparison needs of the replay's device. The status is `written`, or `failed`
 * if some of several traces have got no baseline. */
CLR_API const struct clr_triage_result *
clr_replay_baseline(struct clr_replay *replay, const struct clr_baseline_options *options,
                    struct clr_error *err);

struct clr_bounds_options {
    size_t size;
    const char *const *traces;  /* traces and folders of them, in place of the replay's trace */
    const char *const *devices; /* two or more, in place of the replay's device */
    const char *output;
    uint64_t margin; /* 0 is 4 */
};

/* Proposes a file for the replay option `bounds`. The status is `written`, or else the verdict that
 * decides the code; the file is then written too, and allows nothing that is wrong. */
CLR_API const struct clr_triage_result *clr_replay_bounds(struct clr_replay *replay,
                                                          const struct clr_bounds_options *options,
                                                          struct clr_error *err);

struct clr_check_options {
    size_t size;
    const char *const *also; /* devices to try the builds on, beside the installed drivers */
    /* Gets each part of the result's text as soon as it is known. It may be NULL. */
    void (*progress)(void *context, const char *text);
    void *context;
};

/* The status is `findings`, `clean`, or `inconclusive` if there are none and a rule did not run. */
CLR_API const struct clr_triage_result *clr_replay_check(struct clr_replay *replay,
                                                         const struct clr_check_options *options,
                                                         struct clr_error *err);

struct clr_view_options {
    size_t size;
    const char *output;
    const char *const *after;   /* launches whose buffers are shown: "17", "17-20" or "blur@3" */
    const char *const *buffers; /* uploads and outputs that go before the others: "read7" */
    uint64_t max_data;          /* the bytes of buffers that the page may hold; 0 is 16 MiB */
    bool no_replay;
};

/* Writes the trace as one web page. The status is `written`, even if there is no device for the
 * times or the replay fails: the page and the JSON then say so. */
CLR_API const struct clr_triage_result *clr_replay_view(struct clr_replay *replay,
                                                        const struct clr_view_options *options,
                                                        struct clr_error *err);

/* The following write files for other people, and their status is `written`. The replay's `note`
 * gets a line for each private thing that has to stay in them. */

struct clr_reduce_options {
    size_t size;
    const char *output;
    const char *baseline;
    const char *test;  /* a shell command whose exit status must stay, in place of a verdict */
    double time_limit; /* seconds; 0 is 600, and a negative one never ends */
    /* Each is a TARGET=VALUE, and a NAME=VALUE, for the baseline alone. */
    const char *const *baseline_patches, *const *baseline_environment;
    bool keep_kernels;   /* the kernels' bodies stay whole, even if C-Vise is installed */
    const char *trusted; /* a second device that is right, to judge each smaller kernel */
};

/* Once the failure is confirmed, the output is the smallest trace so far, even if this fails. */
CLR_API const struct clr_triage_result *clr_replay_reduce(struct clr_replay *replay,
                                                          const struct clr_reduce_options *options,
                                                          struct clr_error *err);

struct clr_trim_options {
    size_t size;
    const char *output;
    const char *launches; /* counted from 0: "7", "7-9" or "7-" */
};

CLR_API const struct clr_triage_result *clr_replay_trim(struct clr_replay *replay,
                                                        const struct clr_trim_options *options,
                                                        struct clr_error *err);

struct clr_pack_options {
    size_t size;
    const char *output; /* the default is to replace the trace */
};

CLR_API const struct clr_triage_result *clr_replay_pack(struct clr_replay *replay,
                                                        const struct clr_pack_options *options,
                                                        struct clr_error *err);

struct clr_export_options {
    size_t size;
    const char *output;   /* a new or empty folder */
    const char *baseline; /* the driver that gives the expected values; NULL is the recording */
    /* Each is a TARGET=VALUE, and a NAME=VALUE, for the baseline alone. */
    const char *const *baseline_patches, *const *baseline_environment;
};

CLR_API const struct clr_triage_result *clr_replay_export(struct clr_replay *replay,
                                                          const struct clr_export_options *options,
                                                          struct clr_error *err);

CLR_END_DECLARATIONS

#endif
