/* Writes a trace from made-up records. It has one queue and one program, whose kernel is
 * add(values, amount). */
#ifndef SUPPORT_MADE_UP_TRACE_H
#define SUPPORT_MADE_UP_TRACE_H

#include "graph/resolve/ops.h"
#include "support/unit.h"
#include "trace/rewriter.h"

#include <CL/cl.h>
#include <unistd.h>

enum { CONTEXT = 1, QUEUE, PROGRAM, KERNEL, FIRST_ID };

static struct {
    char *path;
    struct clr_outfile *file;
    struct clr_rewriter *rewriter;
    struct clr_reader *reader;
    struct clr_ops *ops;
    uint64_t next_id;
} trace;

static struct clr_error err;

static inline void put(struct clr_record record)
{
    if (clr_is_command(record.kind))
        record.command.queue = QUEUE;
    assert_int_equal(clr_rewriter_add(trace.rewriter, &record, &err), 0);
}

static inline void begin_trace(const char *source, const char *options)
{
    const struct clr_param params[] = {
        {.name = "values", .type = "int*", .address = CL_KERNEL_ARG_ADDRESS_GLOBAL},
        {.name = "amount", .type = "int", .address = CL_KERNEL_ARG_ADDRESS_PRIVATE}};

    close(g_file_open_tmp(NULL, &trace.path, NULL));
    trace.file = clr_outfile_open(trace.path, &err);
    trace.rewriter = clr_rewriter_new(trace.file, NULL, true);
    trace.next_id = FIRST_ID;
    put((struct clr_record){CLR_CONTEXT, .context = {CONTEXT, "", "", ""}});
    put((struct clr_record){CLR_QUEUE, .queue = {QUEUE, CONTEXT}});
    put((struct clr_record){CLR_SOURCE, .source = {PROGRAM, CONTEXT, {strlen(source), source}}});
    put((struct clr_record){CLR_BUILD, .build = {PROGRAM, options, ""}});
    put((struct clr_record){CLR_KERNEL, .kernel = {KERNEL, PROGRAM, "add", {2, params}}});
}

static inline uint64_t put_buffer(size_t size)
{
    put((struct clr_record){CLR_BUFFER, .buffer = {trace.next_id, CONTEXT, 0, size}});
    return trace.next_id++;
}

static inline struct clr_record launch_record(uint64_t buffer, int amount)
{
    static struct clr_arg args[2];
    static int value;

    value = amount;
    args[0] = (struct clr_arg){.index = 0, .form = CLR_ARG_OBJECT, .number = buffer};
    args[1] = (struct clr_arg){.index = 1, .form = CLR_ARG_BYTES, .number = 4, .bytes = &value};
    return (struct clr_record){CLR_LAUNCH, .launch = {KERNEL, {2, args}, {1, {1}}}};
}

static inline void put_read(uint64_t buffer, size_t offset, size_t size)
{
    put((struct clr_record){CLR_READ, .read = {trace.next_id, {buffer, {offset}}, {{size, 1, 1}}}});
    put((struct clr_record){CLR_RESULT, .result = {trace.next_id++}});
}

static inline struct clr_ops *end_trace(void)
{
    put((struct clr_record){CLR_END, .end = {""}});
    assert_int_equal(clr_outfile_commit(trace.file, "", &err), 0);
    trace.reader = clr_reader_open(trace.path, &err);
    assert_non_null(trace.reader);
    trace.ops = clr_ops_new(trace.reader);
    return trace.ops;
}

static inline int remove_trace(void **state)
{
    (void)state;
    clr_ops_free(trace.ops);
    clr_reader_close(trace.reader);
    clr_rewriter_free(trace.rewriter);
    clr_outfile_close(trace.file);
    unlink(trace.path);
    g_free(trace.path);
    memset(&trace, 0, sizeof trace);
    return 0;
}

#endif
