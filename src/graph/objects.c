#include "graph/objects.h"

#include "base/texts.h"

#include <CL/cl.h>

void *clr_object_new(enum clr_object_kind kind, uint64_t id)
{
    static const size_t sizes[] = {
        [CLR_OBJECT_QUEUE] = sizeof(struct clr_queue),
        [CLR_OBJECT_MEMORY] = sizeof(struct clr_memory),
        [CLR_OBJECT_SAMPLER] = sizeof(struct clr_sampler),
        [CLR_OBJECT_PROGRAM] = sizeof(struct clr_program),
        [CLR_OBJECT_KERNEL] = sizeof(struct clr_kernel),
        [CLR_OBJECT_EVENT] = sizeof(struct clr_event),
        [CLR_OBJECT_OUTPUT] = sizeof(struct clr_output),
    };
    struct clr_object *object = g_malloc0(sizes[kind]);

    *object = (struct clr_object){.kind = kind, .references = 1, .id = id};
    clr_object_register(object);
    return object;
}

struct clr_output *clr_output_new(size_t size)
{
    struct clr_output *output = clr_object_new(CLR_OBJECT_OUTPUT, 0);

    output->size = size;
    return output;
}

void *clr_ref(void *object)
{
    if (object)
        ((struct clr_object *)object)->references++;
    return object;
}

static void clear_memory(struct clr_memory *memory)
{
    if (memory->root != memory)
        clr_unref(memory->root);
    clr_unref(memory->parent);
}

static void clear_program(struct clr_program *program)
{
    g_bytes_unref(program->given);
    g_bytes_unref(program->code);
    g_free(program->patches);
    g_free(program->guards);
    g_clear_pointer(&program->files, g_hash_table_unref);
    g_clear_pointer(&program->constants, g_hash_table_unref);
    g_clear_pointer(&program->inputs, g_ptr_array_unref);
    g_clear_pointer(&program->devices, g_array_unref);
    g_strfreev(program->header_names);
    clr_unref(program->earlier);
    g_free(program->options);
    clr_unref(program->state);
}

static void clear_kernel(struct clr_kernel *kernel)
{
    g_free(kernel->params);
    g_free(kernel->only_read);
    clr_unref(kernel->program);
}

void clr_unref(void *object)
{
    struct clr_object *base = object;

    if (!base || --base->references > 0)
        return;
    clr_object_unregister(base);
    if (base->kind == CLR_OBJECT_MEMORY)
        clear_memory(object);
    else if (base->kind == CLR_OBJECT_PROGRAM)
        clear_program(object);
    else if (base->kind == CLR_OBJECT_KERNEL)
        clear_kernel(object);
    else if (base->kind == CLR_OBJECT_OUTPUT)
        clr_unref(((struct clr_output *)object)->origin.program);
    g_free(object);
}

struct clr_memory *clr_buffer_new(uint64_t id, size_t size, uint64_t flags)
{
    struct clr_memory *memory = clr_object_new(CLR_OBJECT_MEMORY, id);

    memory->root = memory;
    memory->size = size;
    memory->flags = flags;
    memory->pixel_size = 1;
    return memory;
}

struct clr_memory *clr_sub_buffer_new(uint64_t id, struct clr_memory *parent, size_t offset,
                                      size_t size, uint64_t flags)
{
    struct clr_memory *memory = clr_buffer_new(id, size, flags);

    memory->root = clr_ref(parent->root);
    memory->parent = clr_ref(parent);
    memory->offset = parent->offset + offset;
    return memory;
}

struct clr_memory *clr_view_like(const struct clr_memory *model, struct clr_memory *parent)
{
    struct clr_memory *view =
        clr_sub_buffer_new(0, parent, model->offset - model->parent->offset, model->size, 0);

    view->image = model->image;
    view->channel_type = model->channel_type;
    view->pixel_size = model->pixel_size;
    return view;
}

struct clr_memory *clr_memory_like(const struct clr_memory *model)
{
    struct clr_memory *memory = clr_buffer_new(0, model->size, 0);

    memory->image = model->image;
    memory->channel_type = model->channel_type;
    memory->pixel_size = model->pixel_size;
    return memory;
}

struct clr_program *clr_program_like(const struct clr_program *model)
{
    struct clr_program *program = clr_object_new(CLR_OBJECT_PROGRAM, model->object.id);

    program->number = model->number;
    program->record = model->record;
    program->form = model->form;
    program->step = model->step;
    program->given = g_bytes_ref(model->given);
    program->code = g_bytes_ref(model->code);
    program->options = g_strdup(model->options);
    program->constants = model->constants ? g_hash_table_ref(model->constants) : NULL;
    program->files = model->files ? g_hash_table_ref(model->files) : NULL;
    program->header_names = g_strdupv(model->header_names);
    program->on_demand = model->on_demand;
    return program;
}

struct clr_program *clr_program_variant(const struct clr_program *model, char *source)
{
    struct clr_program *program = clr_object_new(CLR_OBJECT_PROGRAM, 0);

    program->number = model->number;
    program->given = g_bytes_new_take(source, strlen(source));
    program->code = g_bytes_ref(program->given);
    program->options = g_strdup(model->options);
    program->patches = g_strdup(model->patches);
    return program;
}

static bool has_text(const struct clr_program *program, const char *text)
{
    size_t size = 0;
    const void *code = program->code ? g_bytes_get_data(program->code, &size) : NULL;

    return code && program->form == CLR_FORM_SOURCE && memmem(code, size, text, strlen(text));
}

static const char *name_in_source(const struct clr_program *program, const char *name)
{
    if (!program || !g_str_has_prefix(name, CLR_POCL_PREFIX) || has_text(program, name))
        return name;
    for (guint i = 0; program->inputs && i < program->inputs->len; i++)
        if (has_text(program->inputs->pdata[i], name))
            return name;
    return name + strlen(CLR_POCL_PREFIX);
}

struct clr_kernel *clr_kernel_new(uint64_t id, struct clr_program *program, const char *name,
                                  struct clr_params params)
{
    struct clr_kernel *kernel = clr_object_new(CLR_OBJECT_KERNEL, id);

    kernel->program = clr_ref(program);
    kernel->name = clr_intern(name);
    kernel->count = params.count;
    kernel->params = g_memdup2(params.items, params.count * sizeof *params.items);
    for (size_t i = 0; i < params.count; i++) {
        kernel->params[i].name = clr_intern(name_in_source(program, params.items[i].name));
        kernel->params[i].type = clr_intern(params.items[i].type);
    }
    return kernel;
}

const char *clr_argument_name(const struct clr_kernel *kernel, size_t index)
{
    g_autofree char *number = *kernel->params[index].name ? NULL : g_strdup_printf("%zu", index);

    return number ? clr_intern(number) : kernel->params[index].name;
}

bool clr_image_is_normalized(const struct clr_memory *memory)
{
    uint64_t type = memory->image.channel_type;

    return type == CL_UNORM_INT8 || type == CL_UNORM_INT16 || type == CL_SNORM_INT8 ||
           type == CL_SNORM_INT16;
}

void clr_origin_assign(struct clr_origin *to, struct clr_origin from)
{
    clr_ref(from.program);
    clr_unref(to->program);
    *to = from;
}

static bool holds_object(const struct clr_value *value)
{
    return value->kind == CLR_VALUE_MEMORY || value->kind == CLR_VALUE_SAMPLER;
}

static bool holds_large(const struct clr_value *value)
{
    return value->kind == CLR_VALUE_BYTES && value->size > sizeof value->small;
}

struct clr_value clr_value_of_bytes(const void *bytes, size_t size)
{
    struct clr_value value = {.kind = CLR_VALUE_BYTES, .size = size};

    if (holds_large(&value))
        value.large = g_memdup2(bytes, size);
    else if (size)
        memcpy(value.small, bytes, size);
    return value;
}

struct clr_value clr_value_of_object(void *object)
{
    struct clr_object *base = clr_ref(object);
    struct clr_value value = {.kind = base->kind == CLR_OBJECT_MEMORY ? CLR_VALUE_MEMORY
                                                                      : CLR_VALUE_SAMPLER};

    value.object = base;
    return value;
}

struct clr_value clr_value_copy(const struct clr_value *value)
{
    struct clr_value copy = *value;

    if (holds_object(value))
        clr_ref(copy.object);
    else if (holds_large(value))
        copy.large = g_memdup2(value->large, value->size);
    return copy;
}

void clr_value_clear(struct clr_value *value)
{
    if (holds_object(value))
        clr_unref(value->object);
    else if (holds_large(value))
        g_free(value->large);
    *value = (struct clr_value){0};
}

static void clear_value(void *value)
{
    clr_value_clear(value);
}

GArray *clr_values_new(size_t count)
{
    GArray *values = g_array_new(false, true, sizeof(struct clr_value));

    g_array_set_clear_func(values, clear_value);
    return g_array_set_size(values, (guint)count);
}

bool clr_value_equal(const struct clr_value *one, const struct clr_value *other)
{
    if (one->kind != other->kind || one->size != other->size)
        return false;
    if (holds_large(one))
        return memcmp(one->large, other->large, one->size) == 0;
    /* This covers objects and small bytes: the rest of the union is always zero. */
    return memcmp(one->small, other->small, sizeof one->small) == 0;
}
