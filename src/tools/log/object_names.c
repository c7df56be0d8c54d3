#include "tools/log/object_names.h"

#include "graph/source/source.h"

enum { MAX_SHOWN_BYTES = 256 };

/* To guess a type reads the source, and to spell a real number takes several tries. */
struct argument {
    char *name;
    struct clr_type type;
    size_t size; /* The type and the text are for a value of this size, unless that is 0. */
    unsigned char bytes[16];
    GString *text; /* It spells those bytes, if they are all of the value. */
};

struct described_kernel {
    struct clr_kernel *kernel;
    char *name;
    struct argument arguments[];
};

static void free_kernel(void *pointer)
{
    struct described_kernel *described = pointer;

    for (size_t i = 0; i < described->kernel->count; i++) {
        g_free(described->arguments[i].name);
        if (described->arguments[i].text)
            g_string_free(described->arguments[i].text, true);
    }
    clr_unref(described->kernel);
    g_free(described->name);
    g_free(described);
}

void clr_object_names_init(struct clr_object_names *names, struct clr_resolver *resolver)
{
    *names = (struct clr_object_names){
        .resolver = resolver, .kernels = g_hash_table_new_full(NULL, NULL, NULL, free_kernel)};
    clr_kernel_objects_init(&names->kernel_objects);
}

void clr_object_names_clear(struct clr_object_names *names)
{
    for (size_t i = 0; i < CLR_COUNT(names->parameters); i++)
        g_strfreev(names->parameters[i]);
    g_hash_table_unref(names->kernels);
    clr_kernel_objects_clear(&names->kernel_objects);
}

void clr_object_names_take(struct clr_object_names *names, const struct clr_record *record)
{
    clr_kernel_objects_take(&names->kernel_objects, names->resolver, record);
    if (record->kind != CLR_RELEASE)
        return;
    g_hash_table_remove(names->kernel_objects.by_id, GSIZE_TO_POINTER(record->release.id));
    g_hash_table_remove(names->kernels, GSIZE_TO_POINTER(record->release.id));
}

struct clr_kernel *clr_kernel_of(const struct clr_object_names *names, uint64_t id)
{
    struct clr_kernel *kernel =
        g_hash_table_lookup(names->kernel_objects.by_id, GSIZE_TO_POINTER(id));

    return kernel ? kernel : clr_resolver_find(names->resolver, id, CLR_OBJECT_KERNEL);
}

/* A rebuild can give the id to another kernel. */
static struct described_kernel *described(struct clr_object_names *names, struct clr_kernel *kernel)
{
    void *key = GSIZE_TO_POINTER(kernel->object.id);
    struct described_kernel *found = g_hash_table_lookup(names->kernels, key);

    if (found && found->kernel == kernel)
        return found;
    found = g_malloc0(sizeof *found + kernel->count * sizeof *found->arguments);
    found->kernel = clr_ref(kernel);
    found->name = clr_plain_name(kernel->name);
    for (size_t i = 0; i < kernel->count; i++)
        found->arguments[i].name = clr_plain_name(clr_argument_name(kernel, i));
    g_hash_table_insert(names->kernels, key, found);
    return found;
}

const char *clr_plain_kernel_name(struct clr_object_names *names, struct clr_kernel *kernel)
{
    return described(names, kernel)->name;
}

const char *clr_plain_argument_name(struct clr_object_names *names, struct clr_kernel *kernel,
                                    size_t index)
{
    return described(names, kernel)->arguments[index].name;
}

static const char *memory_noun(const struct clr_memory *memory)
{
    if (!memory)
        return "memory#";
    if (clr_memory_is_allocation(memory))
        return "allocation#";
    if (memory->pipe.id)
        return "pipe#";
    return memory->image.type ? "image#" : "buffer#";
}

static enum clr_role role_of(struct clr_object_names *names, uint64_t id)
{
    static const struct {
        enum clr_object_kind kind;
        enum clr_role role;
    } roles[] = {{CLR_OBJECT_MEMORY, CLR_ROLE_MEMORY},   {CLR_OBJECT_SAMPLER, CLR_ROLE_SAMPLER},
                 {CLR_OBJECT_QUEUE, CLR_ROLE_QUEUE},     {CLR_OBJECT_EVENT, CLR_ROLE_EVENT},
                 {CLR_OBJECT_PROGRAM, CLR_ROLE_PROGRAM}, {CLR_OBJECT_KERNEL, CLR_ROLE_KERNEL}};

    for (size_t i = 0; i < CLR_COUNT(roles); i++)
        if (clr_resolver_find(names->resolver, id, roles[i].kind))
            return roles[i].role;
    return CLR_ROLE_NOTHING;
}

void clr_put_object(GString *text, struct clr_object_names *names, enum clr_role role, uint64_t id)
{
    static const char *const nouns[] = {
        [CLR_ROLE_NOTHING] = "object#",  [CLR_ROLE_PLATFORM] = "platform#",
        [CLR_ROLE_DEVICE] = "device#",   [CLR_ROLE_CONTEXT] = "context#",
        [CLR_ROLE_QUEUE] = "queue#",     [CLR_ROLE_SAMPLER] = "sampler#",
        [CLR_ROLE_PROGRAM] = "program#", [CLR_ROLE_KERNEL] = "kernel#",
        [CLR_ROLE_EVENT] = "event#",     [CLR_ROLE_COMMAND_BUFFER] = "command_buffer#"};
    struct clr_kernel *kernel;

    if (!id || id == CLR_UNKNOWN_ID) {
        clr_put(text, id ? "invalid" : "NULL");
        return;
    }
    if (role == CLR_ROLE_NOTHING)
        role = role_of(names, id);
    clr_put(text, role == CLR_ROLE_MEMORY
                      ? memory_noun(clr_resolver_find(names->resolver, id, CLR_OBJECT_MEMORY))
                      : nouns[role]);
    clr_put_number(text, id);
    kernel = role == CLR_ROLE_KERNEL ? clr_kernel_of(names, id) : NULL;
    if (kernel) {
        clr_put(text, ":");
        clr_put(text, clr_plain_kernel_name(names, kernel));
    }
}

static void put_bytes(GString *text, struct described_kernel *kernel, size_t index,
                      const void *bytes, size_t size)
{
    struct argument *argument = &kernel->arguments[index];
    bool is_small = size <= sizeof argument->bytes;

    if (!size || size > MAX_SHOWN_BYTES) {
        g_string_append_printf(text, "%zu bytes", size);
        return;
    }
    /* A program that the driver refuses may try any number of sizes. */
    if (!argument->text) {
        argument->text = g_string_new(NULL);
        argument->type =
            clr_guess_type(kernel->kernel->program, kernel->kernel->params[index].type, 0);
        if (!argument->type.scalar)
            argument->type =
                clr_guess_type(kernel->kernel->program, kernel->kernel->params[index].type, size);
    }
    if (argument->size != size || !is_small || memcmp(argument->bytes, bytes, size) != 0)
        clr_append_literal(g_string_truncate(argument->text, 0), argument->type, bytes, size);
    argument->size = size;
    memcpy(argument->bytes, bytes, MIN(size, sizeof argument->bytes));
    clr_put_bytes(text, argument->text->str, argument->text->len);
}

void clr_put_argument_bytes(GString *text, struct clr_object_names *names,
                            struct clr_kernel *kernel, size_t index, const void *bytes, size_t size)
{
    put_bytes(text, described(names, kernel), index, bytes, size);
}

void clr_put_argument(GString *text, struct clr_object_names *names, struct clr_kernel *kernel,
                      size_t index, const struct clr_value *value)
{
    switch (value->kind) {
    case CLR_VALUE_BYTES:
        clr_put_argument_bytes(text, names, kernel, index, clr_value_bytes(value), value->size);
        break;
    case CLR_VALUE_LOCAL:
        clr_put(text, "local:");
        clr_put_number(text, value->size);
        break;
    case CLR_VALUE_MEMORY:
        clr_put(text, memory_noun(value->memory));
        clr_put_number(text, value->object->id);
        if (clr_memory_is_allocation(value->memory) && value->offset)
            g_string_append_printf(text, "+%zu", value->offset);
        break;
    case CLR_VALUE_SAMPLER:
        clr_put_object(text, names, CLR_ROLE_SAMPLER, value->object->id);
        break;
    case CLR_VALUE_DEVICE_QUEUE:
        clr_put_object(text, names, CLR_ROLE_QUEUE, value->size);
        break;
    case CLR_VALUE_NULL:
        clr_put(text, "NULL");
        break;
    default:
        clr_put(text, value->kind == CLR_VALUE_UNSET ? "unset" : "invalid");
        break;
    }
}

void clr_describe_kernel(struct clr_log_entry *entry, struct clr_object_names *names,
                         struct clr_kernel *kernel)
{
    const struct described_kernel *known = described(names, kernel);
    const struct clr_kernel_setting *setting = clr_resolver_setting(names->resolver, kernel);
    struct clr_fields *fields = &entry->kernel_arguments;

    clr_put(g_string_truncate(entry->kernel, 0), known->name);
    for (size_t i = 0; i < kernel->count; i++) {
        clr_put_argument(clr_field_begin(fields, known->arguments[i].name), names, kernel, i,
                         &setting->args[i]);
        clr_field_end(fields);
    }
}
