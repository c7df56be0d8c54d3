/* What every part of clreplay shares with its callers: versions and the error convention. */
#ifndef CLREPLAY_BASE_H
#define CLREPLAY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLR_API __attribute__((visibility("default")))

/* clang-format off */
#ifdef __cplusplus
#define CLR_BEGIN_DECLARATIONS extern "C" {
#define CLR_END_DECLARATIONS }
#else
#define CLR_BEGIN_DECLARATIONS
#define CLR_END_DECLARATIONS
#endif
/* clang-format on */

CLR_BEGIN_DECLARATIONS

#define CLR_VERSION "0.1.0"

/* The trace format that this release writes; it reads all earlier ones. See docs/format.md. */
#define CLR_FORMAT 4

/* The version of the library in use, which may be newer than the header's CLR_VERSION. */
CLR_API const char *clr_version(void);

/* Each code is also the exit status of the command line. */
enum clr_code {
    CLR_OK = 0,
    CLR_FAILED = 1,       /* differs, crashed or hung */
    CLR_BAD_INPUT = 2,    /* a bad command line or a bad file */
    CLR_CANNOT_RUN = 125, /* on this device; `git bisect run` skips */
    CLR_SIGNALLED = 128,  /* plus the signal's number */
};

/* Why a function failed. Act on this, and never on the text of the message, which may change. Later
 * releases may add causes. */
enum clr_cause {
    CLR_CAUSE_OTHER,        /* none of the following */
    CLR_CAUSE_BAD_INPUT,    /* an option, a patch or the content of a file is wrong */
    CLR_CAUSE_FILE,         /* the system could not open, read or write a file */
    CLR_CAUSE_NO_DEVICE,    /* there is no device, or none that matches */
    CLR_CAUSE_UNSUPPORTED,  /* this device or this machine lacks what the work needs */
    CLR_CAUSE_BUILD_FAILED, /* the driver's compiler refused a program */
    CLR_CAUSE_CRASHED,      /* a worker died */
    CLR_CAUSE_HUNG,         /* a worker ran past its timeout */
    CLR_CAUSE_LIMIT,        /* the work needs more memory or time than it is allowed */
    CLR_CAUSE_SIGNAL,       /* SIGINT, SIGTERM or SIGHUP stopped the call */
};

/* A function that fails returns -1 or NULL, and fills the error that it was given. */
struct clr_error {
    int code;
    char message[4092];
    enum clr_cause cause;
};

CLR_END_DECLARATIONS

#endif
