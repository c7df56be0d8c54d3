#include "tools/scrub/kernel_objects.h"

#include "graph/calls/call_records.h"

struct making {
    const struct clr_function *function;
    uint64_t source; /* This is the program, or the kernel object that is cloned. */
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

static void take_call(struct clr_kernel_objects *objects, const struct clr_call_record *call)
{
    const struct clr_function *function = clr_function_of_record(call);
    const struct clr_call_value *values = call->values.items;
    struct making *making;
    size_t length;

    g_hash_table_remove(objects->calls, GSIZE_TO_POINTER(objects->thread));
    if (!function ||
        (function->result != CLR_ROLE_KERNEL && function->roles[2] != CLR_ROLE_KERNELS_OUT))
        return;
    length = values[1].form == CLR_IS_BYTES ? values[1].number : 0;
    making = g_malloc0(sizeof *making + length + 1);
    making->function = function;
    making->source = values[0].number;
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
    if (making->function->roles[0] == CLR_ROLE_KERNEL) {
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

struct clr_set_bytes clr_bytes_set_by(const struct clr_kernel_objects *objects,
                                      const struct clr_record *record)
{
    enum { KERNEL, INDEX, SIZE, VALUE };
    const struct clr_function *function =
        record->kind == CLR_CALL ? clr_function_of_record(&record->call) : NULL;
    const struct clr_call_value *values = record->call.values.items;
    const struct clr_kernel *kernel;

    if (!function || function->roles[VALUE] != CLR_ROLE_ARGUMENT ||
        values[VALUE].form != CLR_IS_BYTES)
        return (struct clr_set_bytes){0};
    kernel = find(objects, values[KERNEL].number);
    if (!kernel || values[INDEX].number >= kernel->count)
        return (struct clr_set_bytes){0};
    return (struct clr_set_bytes){.kernel = kernel, .index = values[INDEX].number, .value = VALUE};
}
