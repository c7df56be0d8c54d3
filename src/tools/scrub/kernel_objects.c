#include "tools/scrub/kernel_objects.h"

#include "graph/calls/call_records.h"
#include "trace/codec/updates.h"

struct making {
    const struct clr_function *function;
    uint64_t source; /* This is the program, or the kernel object that is cloned or stored. */
    char name[];     /* It is empty unless the call names the kernel. */
};

void clr_kernel_objects_init(struct clr_kernel_objects *objects)
{
    *objects = (struct clr_kernel_objects){
        .by_id = g_hash_table_new_full(NULL, NULL, NULL, clr_unref),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clr_unref),
        .calls = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void clr_kernel_objects_clear(struct clr_kernel_objects *objects)
{
    g_hash_table_unref(objects->by_id);
    g_hash_table_unref(objects->by_name);
    g_hash_table_unref(objects->calls);
}

static char *name_key(uint64_t program, const char *name)
{
    return g_strdup_printf("%zu %s", program, name);
}

static struct clr_kernel *find(const struct clr_kernel_objects *objects, uint64_t id)
{
    return g_hash_table_lookup(objects->by_id, GSIZE_TO_POINTER(id));
}

static void add(struct clr_kernel_objects *objects, uint64_t id, struct clr_kernel *kernel)
{
    if (id && kernel && kernel->program)
        g_hash_table_insert(objects->by_id, GSIZE_TO_POINTER(id), clr_ref(kernel));
}

static bool makes_kernels(const struct clr_function *function)
{
    return function->result == CLR_ROLE_KERNEL || function->roles[2] == CLR_ROLE_KERNELS_OUT ||
           (function->effect == CLR_STORES_COMMAND &&
            clr_parameter_index(function, CLR_ROLE_KERNEL) >= 0);
}

static void take_call(struct clr_kernel_objects *objects, const struct clr_call_record *call)
{
    const struct clr_function *function = clr_function_of_record(call);
    const struct clr_call_value *values = call->values.items;
    struct making *making;
    int kernel = function ? clr_parameter_index(function, CLR_ROLE_KERNEL) : -1;
    size_t length;

    g_hash_table_remove(objects->calls, GSIZE_TO_POINTER(objects->thread));
    if (!function || !makes_kernels(function))
        return;
    length = values[1].form == CLR_IS_BYTES ? values[1].number : 0;
    making = g_malloc0(sizeof *making + length + 1);
    making->function = function;
    making->source = values[MAX(kernel, 0)].number;
    if (length)
        memcpy(making->name, values[1].bytes, length);
    g_hash_table_insert(objects->calls, GSIZE_TO_POINTER(objects->thread), making);
}

static void take_return(struct clr_kernel_objects *objects, struct clr_resolver *resolver,
                        struct clr_call_values results)
{
    const struct making *making =
        g_hash_table_lookup(objects->calls, GSIZE_TO_POINTER(objects->thread));
    g_autofree char *key = NULL;

    if (!making || !results.count)
        return;
    if (making->function->effect == CLR_STORES_COMMAND) {
        add(objects, results.items[results.count - 1].number, find(objects, making->source));
    } else if (making->function->roles[0] == CLR_ROLE_KERNEL) {
        add(objects, results.items[0].number, find(objects, making->source));
    } else if (making->function->result == CLR_ROLE_KERNEL) {
        key = name_key(making->source, making->name);
        add(objects, results.items[0].number, g_hash_table_lookup(objects->by_name, key));
    } else if (results.count > 1) {
        const struct clr_call_value *pairs = &results.items[1];

        for (size_t i = 0; i + 1 < clr_value_length(pairs); i += 2)
            add(objects, pairs->items[i],
                clr_resolver_find(resolver, pairs->items[i + 1], CLR_OBJECT_KERNEL));
    }
}

void clr_kernel_objects_take(struct clr_kernel_objects *objects, struct clr_resolver *resolver,
                             const struct clr_record *record)
{
    struct clr_kernel *kernel =
        record->kind == CLR_KERNEL
            ? clr_resolver_find(resolver, record->kernel.id, CLR_OBJECT_KERNEL)
            : NULL;

    if (kernel)
        g_hash_table_insert(objects->by_name, name_key(record->kernel.program, kernel->name),
                            clr_ref(kernel));
    else if (record->kind == CLR_THREAD)
        objects->thread = record->thread.id;
    else if (record->kind == CLR_CALL)
        take_call(objects, &record->call);
    else if (record->kind == CLR_RETURNED)
        take_return(objects, resolver, record->returned.values);
}

int clr_arguments_index(const struct clr_call_record *call)
{
    const struct clr_function *function = clr_function_of_record(call);

    for (int i = 0; function && (size_t)i < call->values.count; i++)
        if (call->values.items[i].number &&
            ((function->roles[i] == CLR_ROLE_ARGUMENT &&
              call->values.items[i].form == CLR_IS_BYTES) ||
             (function->roles[i] == CLR_ROLE_UPDATES && call->values.items[i].form == CLR_IS_LIST)))
            return i;
    return -1;
}

static void visit_updates(const struct clr_kernel_objects *objects, uint64_t *items, size_t count,
                          clr_argument_visitor visit, void *context)
{
    const struct clr_stored_update *update;

    for (size_t at = 0; (update = clr_next_update(items, count, &at));) {
        const struct clr_kernel *kernel = find(objects, update->command);
        const struct clr_stored_argument *arguments = clr_updated_arguments(update);

        for (size_t i = 0; kernel && i < update->argument_count; i++) {
            const struct clr_stored_argument *argument = &arguments[i];
            uint64_t *bytes = items + (&argument->number - items);

            if (argument->form == CLR_UPDATE_BYTES && argument->index < kernel->count &&
                argument->size <= sizeof *bytes)
                visit(context, kernel, argument->index, (unsigned char *)bytes, argument->size);
        }
    }
}

void *clr_visit_arguments(const struct clr_kernel_objects *objects,
                          const struct clr_call_record *call, struct clr_call_value *value,
                          clr_argument_visitor visit, void *context)
{
    enum { KERNEL, INDEX };
    const struct clr_call_value *values = call->values.items;
    const struct clr_kernel *kernel = find(objects, values[KERNEL].number);
    bool is_list = value->form == CLR_IS_LIST;
    void *copy = g_memdup2(value->bytes, value->number * (is_list ? sizeof *value->items : 1));

    value->bytes = copy;
    if (is_list)
        visit_updates(objects, copy, value->number, visit, context);
    else if (kernel && values[INDEX].number < kernel->count)
        visit(context, kernel, values[INDEX].number, copy, value->number);
    return copy;
}
