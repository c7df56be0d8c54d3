/* Reading a trace. These functions load no driver, and are safe on any file. */
#ifndef CLREPLAY_TRACE_H
#define CLREPLAY_TRACE_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

struct clr_trace;

CLR_API struct clr_trace *clr_trace_open(const char *path, struct clr_error *err);
CLR_API void clr_trace_close(struct clr_trace *trace);

struct clr_trace_info {
    unsigned format;
    bool complete; /* whether it goes up to the program's end */
    uint64_t launches, outputs;
    const char *platform, *device, *driver;
    const char *damage; /* NULL, or a message if the file was cut off */
    const char *json;   /* as from `clreplay info --json` */
    uint64_t inputs;
};

/* Reads the whole trace. The JSON lists the first and last ten inputs and outputs, or all. The
 * result lasts until the next such call. */
CLR_API const struct clr_trace_info *clr_trace_describe(struct clr_trace *trace, bool all_outputs,
                                                        struct clr_error *err);

struct clr_trace_array {
    const void *bytes; /* They are aligned for any C type, and rows have no gaps. */
    size_t size;
    /* This is the OpenCL C type of one number, such as "float", or NULL if nothing tells. */
    const char *type;
    /* The shape counts numbers, or without a type bytes. Channels and lanes are its last axis. */
    size_t rank;
    const size_t *shape;
    const char *channels; /* This is their order, such as "bgra", or NULL if nothing tells. */
};

/* Returns what the program uploaded or read, for a name such as "write0", "read2", "last" or
 * "last:float[64,64]". The result lasts until the next such call. */
CLR_API const struct clr_trace_array *clr_trace_read(struct clr_trace *trace, const char *name,
                                                     struct clr_error *err);

/* Calls clr_trace_read, and returns an HTML page with a picture or a curve of that array. The page
 * lasts until the next such call. */
CLR_API const char *clr_trace_plot(struct clr_trace *trace, const char *name,
                                   struct clr_error *err);

struct clr_trace_record {
    uint64_t number;
    const char *kind;
    int status;       /* what the OpenCL call returned */
    const char *json; /* as from `clreplay dump --json` */
};

struct clr_trace_launch {
    uint64_t number;
    const char *kernel;
    size_t dimensions;
    size_t global[3], local[3], offset[3];
    size_t argument_count;
    const char *const *names;  /* an index where the driver gave no name */
    const char *const *values; /* for all arguments, spelled as patches take them */
};

/* Each calls `visit` from the start of the trace, until that returns false. They return 0 at the
 * end, 1 if stopped, or -1; a file that was cut off fails after its last whole frame. */
CLR_API int clr_trace_walk(struct clr_trace *trace,
                           bool (*visit)(void *context, const struct clr_trace_record *record),
                           void *context, struct clr_error *err);
CLR_API int clr_trace_walk_launches(struct clr_trace *trace,
                                    bool (*visit)(void *context,
                                                  const struct clr_trace_launch *launch),
                                    void *context, struct clr_error *err);

/* A cursor gives single launches, and has memory for none of the others. It reads on from the last
 * one, or for an earlier one from the start. The trace may be closed. */
struct clr_launch_cursor;

CLR_API struct clr_launch_cursor *clr_launch_cursor_new(const struct clr_trace *trace,
                                                        struct clr_error *err);
CLR_API void clr_launch_cursor_free(struct clr_launch_cursor *cursor);

/* The result lasts until the next such call. */
CLR_API const struct clr_trace_launch *
clr_launch_cursor_seek(struct clr_launch_cursor *cursor, uint64_t number, struct clr_error *err);

/* One build, compile or link. */
struct clr_trace_program {
    uint64_t number;  /* as in the target source:N */
    const char *form; /* source, binary, spirv, built-in or linked */
    const void *code; /* as the program gave it; NULL for a link */
    size_t size;
    const char *options;
    const char *const *include_paths, *const *include_texts; /* the files that it includes */
};

/* Returns 0 at the end, 1 if `visit` has returned false, or -1. */
CLR_API int clr_trace_walk_programs(struct clr_trace *trace,
                                    bool (*visit)(void *context,
                                                  const struct clr_trace_program *program),
                                    void *context, struct clr_error *err);

CLR_END_DECLARATIONS

#endif
