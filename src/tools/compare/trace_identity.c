#include "tools/compare/trace_identity.h"

#include "clc/inlined_files.h"
#include "graph/resolve/resolver.h"
#include "report/host_paths.h"

#include <xxhash.h>

enum { PART_SIZE = 256 * CLR_PIECE_SIZE };

struct pass {
    struct clr_reader *reader;
    struct clr_trace_identity identity;
    uint64_t records;
    GHashTable *programs; /* It has those that are in the digest, and holds a reference to each. */
};

static void add_bytes(struct pass *pass, const void *bytes, size_t size)
{
    pass->identity.content = XXH3_64bits_withSeed(bytes, size, pass->identity.content);
}

static void add_number(struct pass *pass, uint64_t number)
{
    add_bytes(pass, &number, sizeof number);
}

static void add_text(struct pass *pass, const char *text)
{
    add_bytes(pass, text, text ? strlen(text) : 0);
}

/* The table has no order. */
static void add_constant(void *id, void *value, void *pass)
{
    ((struct pass *)pass)->identity.content += XXH3_64bits_withSeed(
        g_bytes_get_data(value, NULL), g_bytes_get_size(value), GPOINTER_TO_SIZE(id));
}

/* The headers of a compile are in its code. */
static void add_program(struct pass *pass, struct clr_program *program)
{
    g_autofree char *options = NULL;
    g_autofree char *needed = NULL;
    g_autofree char *source = NULL;

    if (!program || g_hash_table_contains(pass->programs, program))
        return;
    g_hash_table_add(pass->programs, clr_ref(program));
    options = clr_options_without_paths(program->options ? program->options : "", &(bool){false});
    add_text(pass, g_strstrip(options));
    if (program->form == CLR_FORM_SOURCE) {
        needed = clr_source_without_skipped_files(g_bytes_get_data(program->code, NULL));
        source = clr_source_without_paths(needed, &(bool){false});
        add_text(pass, source);
    } else if (program->code) {
        add_bytes(pass, g_bytes_get_data(program->code, NULL), g_bytes_get_size(program->code));
    }
    if (program->constants)
        g_hash_table_foreach(program->constants, add_constant, pass);
    for (guint i = 0; program->form == CLR_FORM_LINKED && i < program->inputs->len; i++)
        add_program(pass, program->inputs->pdata[i]);
}

static void add_memory(struct pass *pass, const struct clr_memory *memory)
{
    add_number(pass, memory->object.id);
    add_number(pass, memory->offset);
    add_number(pass, clr_whole_size(memory));
    if (memory->image.type) {
        add_number(pass, memory->image.order);
        add_number(pass, memory->image.channel_type);
    }
}

static void add_sampler(struct pass *pass, const struct clr_sampler_record *settings)
{
    add_number(pass, settings->normalized);
    add_number(pass, settings->addressing);
    add_number(pass, settings->filter);
}

static void add_launch(struct pass *pass, const struct clr_launch *launch)
{
    add_program(pass, launch->kernel->program);
    add_text(pass, launch->kernel->name);
    add_bytes(pass, &launch->range, sizeof launch->range);
    for (size_t i = 0; i < launch->kernel->count; i++) {
        const struct clr_value *value = &launch->args[i];

        if (value->kind == CLR_VALUE_BYTES)
            add_bytes(pass, clr_value_bytes(value), value->size);
        else if (value->kind == CLR_VALUE_LOCAL || value->kind == CLR_VALUE_MEMORY)
            add_number(pass, value->size);
        else if (value->kind == CLR_VALUE_SAMPLER)
            add_sampler(pass, &value->sampler->settings);
    }
}

static int add_payload(struct pass *pass, const struct clr_payload *data, struct clr_error *err)
{
    for (size_t at = 0; at < data->size; at += PART_SIZE) {
        size_t size = MIN(data->size - at, (size_t)PART_SIZE);
        g_autofree void *bytes = clr_reader_load_part(pass->reader, data, at, size, err);

        if (!bytes)
            return -1;
        add_bytes(pass, bytes, size);
    }
    return 0;
}

static int add_op(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;
    const struct clr_transfer *transfer = &op->transfer;
    struct clr_memory *memory;

    if (op->kind == CLR_OP_BUILD)
        add_program(pass, op->program);
    if (!clr_op_is(op, CLR_TRAIT_USES_MEMORY))
        return 0;
    CLR_EACH_MEMORY (op, memory)
        add_memory(pass, memory);
    if (clr_launch_of(op)) {
        add_launch(pass, &op->launch);
        return 0;
    }
    add_bytes(pass, transfer->from.place.origin, sizeof transfer->from.place.origin);
    add_bytes(pass, transfer->to.place.origin, sizeof transfer->to.place.origin);
    add_bytes(pass, &transfer->extent, sizeof transfer->extent);
    return add_payload(pass, &transfer->data, err);
}

static int add_record(void *context, struct clr_resolver *resolver, const struct clr_record *record,
                      struct clr_error *err)
{
    struct pass *pass = context;
    uint64_t *numbering = &pass->identity.numbering;

    if (record->kind == CLR_CALL) {
        add_text(pass, record->call.function);
        *numbering = XXH3_64bits_withSeed(&pass->records, sizeof pass->records, *numbering);
    }
    pass->records++;
    return clr_resolver_take(resolver, record, err);
}

int clr_identify_trace(const char *trace, struct clr_trace_identity *identity,
                       struct clr_error *err)
{
    g_autoptr(GHashTable) programs = g_hash_table_new_full(NULL, NULL, clr_unref, NULL);
    struct pass pass = {.reader = clr_reader_open(trace, err), .programs = programs};
    struct clr_route route = {.sink = {add_op, &pass}, .observe = add_record};
    int status = -1;

    if (pass.reader && clr_resolve(pass.reader, route, NULL, err) == 0)
        status = clr_reader_check_whole(pass.reader, err);
    clr_reader_close(pass.reader);
    *identity = pass.identity;
    return status;
}
