/* What a trace says about its kernels' printing: the text, and the launches that it may be from. */
#ifndef CLR_VERIFY_PRINT_HISTORY_H
#define CLR_VERIFY_PRINT_HISTORY_H

#include "trace/reader.h"
#include "verify/print_formats.h"

struct clr_printing_launch {
    const char *kernel;
    uint64_t number, record;
};

/* A run of launches between two waits, and their text. Each ends where the next starts. */
struct clr_print_batch {
    size_t first_launch, text_start;
};

struct clr_print_history {
    struct clr_print_formats formats;
    GString *text;
    bool is_cut;      /* The recorder has given up on the text. */
    bool is_whole;    /* The program waited for each of these launches. */
    GArray *launches; /* These are the struct clr_printing_launch of programs that may print. */
    GArray *batches;
    GStringChunk *names;
};

/* Reads the whole trace. Clear the history even after a failure. */
int clr_print_history_read(struct clr_print_history *history, struct clr_reader *reader,
                           struct clr_error *err);
void clr_print_history_clear(struct clr_print_history *history);

#endif
