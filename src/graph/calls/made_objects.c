#include "graph/calls/made_objects.h"

#include <CL/cl.h>

enum { MAX_REJECTED_CODE = 64 << 20 };

void clr_made_objects_init(struct clr_made_objects *made, struct clr_reader *reader,
                           const struct clr_survey *survey, struct clr_regions *regions)
{
    *made = (struct clr_made_objects){.reader = reader,
                                      .survey = survey,
                                      .regions = regions,
                                      .fixed_kernels = g_hash_table_new(NULL, NULL)};
}

void clr_made_objects_clear(struct clr_made_objects *made)
{
    g_hash_table_unref(made->fixed_kernels);
}

static int take_code(struct clr_made_objects *made, struct clr_resolver *resolver,
                     struct clr_call *call, const struct clr_source_record *source,
                     struct clr_error *err)
{
    const struct clr_program *program = clr_resolver_find(resolver, source->id, CLR_OBJECT_PROGRAM);
    GBytes *included = g_hash_table_lookup(made->survey->sources, GSIZE_TO_POINTER(source->id));
    size_t size = MIN(source->data.size, MAX_REJECTED_CODE);
    void *bytes;

    if (call->code)
        return 0;
    if (program) {
        call->code = g_bytes_ref(included ? included : program->given);
        return 0;
    }
    bytes = clr_reader_load_part(made->reader, &source->data, 0, size, err);
    if (bytes)
        call->code = g_bytes_new_take(bytes, size);
    return bytes ? 0 : -1;
}

static void take_memory(struct clr_made_objects *made, struct clr_resolver *resolver,
                        struct clr_pending_action *item, uint64_t id)
{
    struct clr_call *call = item->action.call;

    if (call->memory)
        return;
    call->memory = clr_ref(clr_resolver_find(resolver, id, CLR_OBJECT_MEMORY));
    if (call->memory && call->function->result == CLR_ROLE_MEMORY)
        clr_regions_create(made->regions, item);
}

int clr_made_objects_take_record(struct clr_made_objects *made, struct clr_resolver *resolver,
                                 struct clr_pending_action *item, const struct clr_record *record,
                                 struct clr_error *err)
{
    struct clr_call *call = item->action.call;
    struct clr_call_value devices;

    switch (record->kind) {
    case CLR_SOURCE:
    case CLR_BINARY:
    case CLR_SPIRV:
        return take_code(made, resolver, call, &record->source, err);
    case CLR_BUFFER:
    case CLR_SUB_BUFFER:
    case CLR_IMAGE:
    case CLR_PIPE:
    case CLR_ALLOCATION:
        /* Each of these has its id first. */
        take_memory(made, resolver, item, record->buffer.id);
        return 0;
    case CLR_CONTENTS:
        clr_regions_fill(made->regions, item, &record->contents.data);
        return 0;
    case CLR_QUEUE:
        if (record->status >= 0)
            clr_completions_add_queue(
                made->regions->completions, record->queue.id,
                !(record->queue.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        return 0;
    case CLR_CONTEXT:
        devices = clr_list_value(record->context.devices.items, record->context.devices.count);
        call->devices = (struct clr_numbers){devices.number, clr_call_keep(call, &devices).items};
        return 0;
    default:
        return 0;
    }
}

/* The attribute stands between the end of what comes before the kernel and the kernel's body. One
 * that a macro hides is missed, which only leaves an answer unchecked on other drivers. */
static bool requires_sub_group_size(const struct clr_program *program, const char *name)
{
    const char *text = g_bytes_get_data(program->code, NULL);
    g_autofree char *escaped = NULL;
    g_autofree char *pattern = NULL;

    if (program->form != CLR_FORM_SOURCE || !text || !strstr(text, "reqd_sub_group_size"))
        return false;
    escaped = g_regex_escape_string(name, -1);
    pattern = g_strdup_printf("reqd_sub_group_size[^;{}#]*\\b%s\\s*\\(", escaped);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* The record has the id of each kernel's function after its own. */
static void name_kernels(struct clr_resolver *resolver, struct clr_call *call,
                         struct clr_call_value *result)
{
    size_t count = clr_value_length(result) / 2;
    uint64_t *ids = clr_call_allocate(call, count * sizeof *ids);

    call->kernel_names = clr_call_allocate(call, count * sizeof *call->kernel_names);
    for (size_t i = 0; i < count; i++) {
        const struct clr_kernel *kernel =
            clr_resolver_find(resolver, result->items[2 * i + 1], CLR_OBJECT_KERNEL);

        ids[i] = result->items[2 * i];
        call->kernel_names[i] = kernel ? kernel->name : "";
    }
    *result = clr_list_value(ids, count);
}

void clr_made_objects_take_call(struct clr_made_objects *made, struct clr_resolver *resolver,
                                struct clr_call *call)
{
    const struct clr_call_value *name = clr_call_value_of(call, CLR_ROLE_TEXT);
    int kernels = clr_parameter_index(call->function, CLR_ROLE_KERNELS_OUT);
    const struct clr_program *program;

    if (kernels >= 0)
        name_kernels(resolver, call, &call->results[kernels]);
    if (call->function->result != CLR_ROLE_KERNEL || !call->made || name->form != CLR_IS_BYTES)
        return;
    program = clr_resolver_find(resolver, call->values[0].number, CLR_OBJECT_PROGRAM);
    if (program && requires_sub_group_size(program, name->bytes))
        g_hash_table_add(made->fixed_kernels, GSIZE_TO_POINTER(call->made));
}

void clr_made_objects_forget(struct clr_made_objects *made, uint64_t id)
{
    g_hash_table_remove(made->fixed_kernels, GSIZE_TO_POINTER(id));
}

bool clr_made_kernel_fixes_sub_groups(const struct clr_made_objects *made, uint64_t id)
{
    return g_hash_table_contains(made->fixed_kernels, GSIZE_TO_POINTER(id));
}
