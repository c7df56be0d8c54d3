/* What every part of clreplay shares with its callers: versions and the error convention. */
#ifndef CLREPLAY_BASE_H
#define CLREPLAY_BASE_H

#define CLR_VERSION "0.1.0"

/* The trace format that this release writes; it reads all earlier ones. See docs/format.md. */
#define CLR_FORMAT 4

/* Each code is also the exit status of the command line. */
enum clr_code {
    CLR_OK = 0,
    CLR_FAILED = 1,       /* differs, crashed or hung */
    CLR_BAD_INPUT = 2,    /* a bad command line or a bad file */
    CLR_CANNOT_RUN = 125, /* on this device; `git bisect run` skips */
    CLR_SIGNALLED = 128,  /* plus the signal's number */
};

/* Why a function failed, for a caller that acts on it. Later releases may add causes. */
enum clr_cause {
    CLR_CAUSE_OTHER,
};

/* A function that fails returns -1 or NULL, and fills the error that it was given. */
struct clr_error {
    int code;
    char message[4092];
    enum clr_cause cause;
};

#endif
