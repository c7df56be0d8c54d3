/* Recording a program into a trace. */
#ifndef CLREPLAY_RECORD_H
#define CLREPLAY_RECORD_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

enum clr_stored_outputs { CLR_STORE_BYTES, CLR_STORE_HASH };

/* The members mean what the flags of `clreplay record` do. */
struct clr_record_options {
    size_t size;
    const char *const *program; /* its command line */
    const char *output;
    const char *const *patches; /* TARGET=VALUE */
    const char *launches, *kernel;
    enum clr_stored_outputs outputs;
    bool force_source, exact_builds, exact;
    bool keep_command_line, keep_padding, keep_loader;
};

struct clr_recover_options {
    size_t size;
    const char *output;
};

CLR_END_DECLARATIONS

#endif
