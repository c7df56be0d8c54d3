#include "tools/reduce/calls/added_check.h"

#include <CL/cl.h>

static const uint64_t in_the_host[] = {0, 0};

const struct clr_step *clr_place_for_check(const struct clr_call_trace *trace)
{
    const struct clr_step *first = NULL;
    bool needs_check = false;
    bool checks_text = true;

    for (guint i = 0; i < trace->entries->len; i++) {
        const struct clr_entry *entry = clr_entry_at(trace, i);
        enum clr_kind kind = entry->record.kind;

        if (!entry->step || entry->step->is_dropped || entry->record.status < 0)
            continue;
        if ((kind == CLR_RESULT || kind == CLR_DIGEST) && entry->record.result.data.size &&
            !entry->step->is_unchecked)
            return NULL;
        checks_text &= kind != CLR_PRINTED || !entry->step->is_unchecked;
        if (kind == CLR_PRINTED && entry->record.printed.data.size && checks_text)
            return NULL;
        needs_check |=
            kind == CLR_LAUNCH || kind == CLR_READ || kind == CLR_MAP || kind == CLR_LOAD;
        if (!first && entry->step->is_command && entry->step->queue)
            first = entry->step;
    }
    return needs_check ? first : NULL;
}

static uint64_t context_of(const struct clr_call_trace *trace, const struct clr_step *command)
{
    for (size_t i = 0; i < command->first; i++) {
        const struct clr_record *record = &clr_entry_at(trace, i)->record;

        if (record->kind == CLR_QUEUE && record->queue.id == command->queue)
            return record->queue.context;
    }
    return 0;
}

/* Returns the contents of a buffer that the command's queue can read, and that still has them. */
static const struct clr_contents_record *
find_contents(const struct clr_call_trace *trace, const struct clr_step *command, uint64_t context)
{
    const uint64_t obstacles = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY | CL_MEM_USE_HOST_PTR;
    const struct clr_contents_record *found = NULL;
    uint64_t readable = 0;

    for (size_t i = 0; i < command->first; i++) {
        const struct clr_entry *entry = clr_entry_at(trace, i);
        const struct clr_record *record = &entry->record;

        if (!entry->step || entry->step->is_dropped || entry->step->last > command->first)
            continue;
        if (record->kind == CLR_BUFFER && record->status == 0 &&
            record->buffer.context == context && !(record->buffer.flags & obstacles))
            readable = record->buffer.id;
        if (record->kind == CLR_CONTENTS && record->contents.memory == readable &&
            record->contents.data.size)
            found = &record->contents;
        if (record->kind == CLR_RELEASE && found && record->release.id == found->memory)
            found = NULL;
    }
    return found;
}

static int write_all(struct clr_record_sink sink, const struct clr_record *records, size_t count,
                     struct clr_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (sink.take(sink.context, &records[i], err) < 0)
            return -1;
    return 0;
}

static int write_buffer(struct clr_record_sink sink, uint64_t context,
                        const struct clr_contents_record *contents, struct clr_error *err)
{
    const struct clr_call_value made = clr_number_value(contents->memory);
    const struct clr_call_value values[] = {
        clr_number_value(context), clr_number_value(CL_MEM_COPY_HOST_PTR),
        clr_number_value(contents->data.size), clr_list_value(in_the_host, CLR_COUNT(in_the_host)),
        clr_number_value(1)};
    const struct clr_record records[] = {
        {.kind = CLR_CALL,
         .status = CLR_RETURNS_LATER,
         .call = {.function = "clCreateBuffer", .values = {CLR_COUNT(values), values}}},
        {.kind = CLR_BUFFER,
         .buffer = {.id = contents->memory,
                    .context = context,
                    .flags = CL_MEM_COPY_HOST_PTR,
                    .size = contents->data.size}},
        {.kind = CLR_CONTENTS, .contents = *contents},
        {.kind = CLR_RETURNED, .returned = {.values = {1, &made}}}};

    return write_all(sink, records, CLR_COUNT(records), err);
}

static int write_read(struct clr_record_sink sink, uint64_t queue, uint64_t id, uint64_t memory,
                      struct clr_payload expected, struct clr_error *err)
{
    enum { QUEUE, MEMORY, BLOCKING, OFFSET, SIZE, POINTER, WAIT_COUNT, WAITS, EVENT, VALUES };
    const struct clr_call_value values[VALUES] = {
        [QUEUE] = clr_number_value(queue),
        [MEMORY] = clr_number_value(memory),
        [BLOCKING] = clr_number_value(CL_TRUE),
        [SIZE] = clr_number_value(expected.size),
        [POINTER] = clr_list_value(in_the_host, CLR_COUNT(in_the_host))};
    const struct clr_record records[] = {
        {.kind = CLR_CALL, .call = {.function = "clEnqueueReadBuffer", .values = {VALUES, values}}},
        {.kind = CLR_READ,
         .command = {.queue = queue},
         .read = {.id = id,
                  .from = {.memory = memory},
                  .extent = {{expected.size, 1, 1}},
                  .blocking = true}},
        {.kind = CLR_RESULT, .result = {.read = id, .data = expected}}};

    return write_all(sink, records, CLR_COUNT(records), err);
}

int clr_write_check(const struct clr_call_trace *trace, const struct clr_step *command,
                    struct clr_record_sink sink, struct clr_error *err)
{
    static const uint32_t word = 0;
    uint64_t id = clr_spare_id(trace, trace->entries->len);
    uint64_t context = context_of(trace, command);
    const struct clr_contents_record own = {.memory = id + 1, .data = {sizeof word, &word}};
    const struct clr_contents_record *found = find_contents(trace, command, context);
    const struct clr_contents_record *contents = found ? found : &own;
    size_t size = MIN(contents->data.size, sizeof word);
    g_autofree void *bytes = clr_reader_load_part(trace->reader, &contents->data, 0,
                                                  MIN(contents->data.size, CLR_PIECE_SIZE), err);

    if (!bytes || (!found && write_buffer(sink, context, &own, err) < 0))
        return -1;
    return write_read(sink, command->queue, id, contents->memory, (struct clr_payload){size, bytes},
                      err);
}
