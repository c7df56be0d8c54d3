/* Reads what the simulator Oclgrind logs. A kernel's source text is quoted there, so any bytes may
 * come. */
#ifndef CLR_VERIFY_OCLGRIND_LOG_H
#define CLR_VERIFY_OCLGRIND_LOG_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CLR_OCLGRIND_PLATFORM "Oclgrind"

enum clr_oclgrind_kind {
    CLR_OCLGRIND_INVALID_ACCESS,
    CLR_OCLGRIND_RACE,
    CLR_OCLGRIND_UNINITIALISED,
    CLR_OCLGRIND_DIVERGENCE,
    CLR_OCLGRIND_OTHER,
    CLR_OCLGRIND_GIVES_UP, /* It cannot simulate an instruction, and has cut the launch short. */
};

enum { CLR_OCLGRIND_TEXT = 256 };

/* What Oclgrind does not tell is empty, or 0. */
struct clr_oclgrind_place {
    char work_item[64]; /* This is a global id, such as "(3,0,0)". */
    char instruction[CLR_OCLGRIND_TEXT];
    char file[CLR_OCLGRIND_TEXT];
    size_t line;
};

/* Its texts are valid UTF-8. */
struct clr_oclgrind_error {
    enum clr_oclgrind_kind kind;
    char text[CLR_OCLGRIND_TEXT]; /* This says what has happened, without the address. */
    char kernel[CLR_OCLGRIND_TEXT];
    char space[16]; /* This names the address space, if there is an address. */
    uint64_t address;
    struct clr_oclgrind_place places[2]; /* A race has two, and a divergence may have. */
};

/* All but `take` and its context start as zeros. */
struct clr_oclgrind_log {
    void (*take)(void *context, const struct clr_oclgrind_error *error);
    void *context;

    char line[2 * CLR_OCLGRIND_TEXT]; /* The rest of a longer line is dropped. */
    size_t length;
    struct clr_oclgrind_error error;
    size_t place; /* The next lines are about this one of the error's places. */
    bool has_error, awaits_instruction, awaits_quote, awaits_reason;
};

/* Takes the log in pieces of any size. An error is given to `take` when the next one starts. */
void clr_oclgrind_log_feed(struct clr_oclgrind_log *log, const char *bytes, size_t size);

/* Gives the last error to `take`, unless the log so far stops within a line. */
void clr_oclgrind_log_flush(struct clr_oclgrind_log *log);

#endif
