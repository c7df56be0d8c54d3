/* Running a program with the winners that sweeps have kept. Nothing is recorded. */
#ifndef CLREPLAY_APPLY_H
#define CLREPLAY_APPLY_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

struct clr_apply_options {
    size_t size;
    const char *tuned;          /* the file that `best` of a sweep or a merge has written */
    const char *const *program; /* its command line */
    bool force_source, keep_loader;

    /* This gets all that the command would say, once the program has ended. */
    void (*note)(void *context, const char *text);
    /* This is called every 100 ms, and when a signal reaches the calling thread. It returns a
     * signal to send to the program, or else 0 or less. */
    int (*interrupt)(void *context);
    void *context;
};

struct clr_apply_result {
    /* This is the program's exit status, as a shell gives it, or 125 if a winner was torn. */
    int code;
    size_t tuned, left_alone; /* so many pairs of a kernel and a size are in each list of `json` */
    const char *json;         /* as from `clreplay apply --json` */
};

/* Runs the program to its end, with the caller's streams. It returns NULL only if the program was
 * not started. */
CLR_API struct clr_apply_result *clr_apply(const struct clr_apply_options *options,
                                           struct clr_error *err);
CLR_API void clr_apply_result_free(struct clr_apply_result *result);

CLR_END_DECLARATIONS

#endif
