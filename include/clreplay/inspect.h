/* Looking into traces: diff and extract. Each function does what the command of that name does with
 * the replay's trace, and loads no driver. It returns NULL on failure, and fails if the replay has
 * patches. */
#ifndef CLREPLAY_INSPECT_H
#define CLREPLAY_INSPECT_H

#include <clreplay/triage.h>

CLR_BEGIN_DECLARATIONS

struct clr_diff_options {
    size_t size;
    const char *other; /* This is the path of the second trace. */
    bool all;          /* No difference, and no line of a source, is left out for brevity. */
};

/* The status is `same` or `differs`. */
CLR_API const struct clr_triage_result *clr_replay_diff(struct clr_replay *replay,
                                                        const struct clr_diff_options *options,
                                                        struct clr_error *err);

struct clr_extract_options {
    size_t size;
    const char *output; /* This is a new or empty folder. */
    /* Each is "programs", "uploads", "outputs", or a name such as "write3". NULL means all. */
    const char *const *only;
    bool npy; /* Arrays are NumPy's files, and not raw bytes. */
};

/* The status is `written`. */
CLR_API const struct clr_triage_result *
clr_replay_extract(struct clr_replay *replay, const struct clr_extract_options *options,
                   struct clr_error *err);

CLR_END_DECLARATIONS

#endif
