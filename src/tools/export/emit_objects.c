/* The statements that make an exported program's objects. */
#include "base/texts.h"
#include "graph/source/program_parts.h"
#include "report/host_paths.h"
#include "tools/export/c_program.h"

#include <CL/cl.h>

struct constant {
    uint64_t value;
    const char *name;
};

/* clang-format off */
#define N(name) {CL_##name, "CL_" #name}
static const struct constant constants[] = {
    N(R), N(A), N(RG), N(RA), N(RGB), N(RGBA), N(BGRA), N(ARGB), N(INTENSITY), N(LUMINANCE), N(DEPTH),
    N(SNORM_INT8), N(SNORM_INT16), N(UNORM_INT8), N(UNORM_INT16), N(SIGNED_INT8), N(SIGNED_INT16),
    N(SIGNED_INT32), N(UNSIGNED_INT8), N(UNSIGNED_INT16), N(UNSIGNED_INT32), N(HALF_FLOAT), N(FLOAT),
    N(MEM_OBJECT_IMAGE1D), N(MEM_OBJECT_IMAGE1D_ARRAY), N(MEM_OBJECT_IMAGE1D_BUFFER),
    N(MEM_OBJECT_IMAGE2D), N(MEM_OBJECT_IMAGE2D_ARRAY), N(MEM_OBJECT_IMAGE3D), N(ADDRESS_NONE),
    N(ADDRESS_CLAMP_TO_EDGE), N(ADDRESS_CLAMP), N(ADDRESS_REPEAT), N(ADDRESS_MIRRORED_REPEAT),
    N(FILTER_NEAREST), N(FILTER_LINEAR),
};
/* clang-format on */

static const char *constant_name(uint64_t value)
{
    g_autofree char *number = g_strdup_printf("0x%x", (unsigned)value);

    for (size_t i = 0; i < CLR_COUNT(constants); i++)
        if (constants[i].value == value)
            return constants[i].name;
    return clr_intern(number);
}

const char *clr_emit_queue(struct clr_c_program *out, struct clr_queue *queue)
{
    const char *name = queue ? clr_variable_of(out, queue) : "queue";

    if (name)
        return name;
    if (queue->properties & CL_QUEUE_ON_DEVICE) {
        clr_emit(out, "if (!device_queue)");
        clr_emit(
            out,
            "    CREATE(device_queue, clCreateCommandQueueWithProperties(context, device, "
            "(cl_queue_properties[]){"
            "CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | "
            "CL_QUEUE_ON_DEVICE_DEFAULT, 0}, &status));");
        if (!out->has_device_queue)
            g_string_append(out->variables, "static cl_command_queue device_queue;\n");
        out->has_device_queue = true;
        return "device_queue";
    }
    name = clr_emit_variable(out, queue, "cl_command_queue", "queue");
    g_string_append_printf(out->finishes, "    CHECK(clFinish(%s));\n", name);
    clr_emit(out, "CREATE(%s, new_queue(%s));", name,
             queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
                 ? "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"
                 : "0");
    return name;
}

static void emit_image(struct clr_c_program *out, const struct clr_image_record *image,
                       const char *name, const char *flags, const char *parent,
                       const char *contents)
{
    const size_t *size = image->extent.size;
    bool is_line =
        image->type == CL_MEM_OBJECT_IMAGE1D || image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    bool is_lines = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;

    clr_emit(out, "CREATE(%s, clCreateImage(context, %s, (&(cl_image_format){%s, %s}),", name,
             flags, constant_name(image->order), constant_name(image->channel_type));
    clr_emit(out,
             "    (&(cl_image_desc){.image_type = %s, .image_width = %zu, .image_height = %zu, "
             ".image_depth = %zu,",
             constant_name(image->type), size[0], is_line || is_lines ? 0 : size[1],
             image->type == CL_MEM_OBJECT_IMAGE3D ? size[2] : 0);
    clr_emit(
        out,
        "        .image_array_size = %zu, .image_row_pitch = %zu, .buffer = %s}), %s, &status));",
        is_lines                                     ? size[1]
        : image->type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? size[2]
                                                     : 0,
        parent ? image->row_pitch : 0, parent ? parent : "NULL", contents ? contents : "NULL");
}

/* Transfers reach an allocation through a buffer that has it as its storage. */
static void emit_allocation(struct clr_c_program *out, const struct clr_memory *memory,
                            const char *name)
{
    g_string_append_printf(out->variables, "static char *%s_svm;\n", name);
    clr_emit(out, "%s_svm = allocate_shared(0x%zx, %zu);", name, memory->offset, memory->size);
    clr_emit(out, "CREATE(%s, clCreateBuffer(context, CL_MEM_USE_HOST_PTR, %zu, %s_svm, &status));",
             name, memory->size, name);
    clr_emit(out, "CHECK(clEnqueueFillBuffer(queue, %s, &filler, 1, 0, %zu, 0, NULL, NULL));", name,
             memory->size);
    clr_emit(out, "CHECK(clFinish(queue));");
    out->has_filled = true;
}

/* `contents` is an expression, or "" if a write of all follows; with NULL, it gets the filler. */
const char *clr_emit_memory(struct clr_c_program *out, struct clr_memory *memory,
                            const char *contents)
{
    const char *name = clr_variable_of(out, memory);
    const char *parent =
        !name && memory->parent ? clr_emit_memory(out, memory->parent, NULL) : NULL;
    const char *hint = g_hash_table_lookup(out->hints, GSIZE_TO_POINTER(memory->object.id));
    const struct clr_memory *owner = clr_memory_owner(memory);
    bool is_filled = !contents && !parent && !memory->pipe.id;
    g_autofree char *bytes = is_filled
                                 ? g_strdup_printf("allocate(%zu, filler)", memory->size)
                                 : g_strdup(contents && *contents && !parent ? contents : NULL);
    g_autofree char *flags = g_strconcat(memory->flags & CL_MEM_READ_ONLY    ? "CL_MEM_READ_ONLY"
                                         : memory->flags & CL_MEM_WRITE_ONLY ? "CL_MEM_WRITE_ONLY"
                                                                             : "CL_MEM_READ_WRITE",
                                         bytes ? " | CL_MEM_COPY_HOST_PTR" : "", NULL);

    if (name)
        return name;
    name = clr_emit_variable(out, memory, "cl_mem",
                             hint && *hint        ? hint
                             : memory->image.type ? "image"
                                                  : "buffer");
    out->has_filled |= is_filled;
    if (clr_memory_is_allocation(memory))
        emit_allocation(out, memory, name);
    else if (memory->image.type)
        emit_image(out, &memory->image, name, flags, parent, bytes);
    else if (memory->pipe.id)
        clr_emit(out, "CREATE(%s, clCreatePipe(context, 0, %zu, %zu, NULL, &status));", name,
                 memory->pipe.packet_size, memory->pipe.packets);
    else if (clr_memory_is_allocation(owner))
        clr_emit(out,
                 "CREATE(%s, clCreateBuffer(context, %s | CL_MEM_USE_HOST_PTR, %zu, %s_svm + %zu, "
                 "&status));",
                 name, flags, memory->size, clr_variable_of(out, owner),
                 memory->offset - owner->offset);
    else if (parent)
        clr_emit(out,
                 "CREATE(%s, clCreateSubBuffer(%s, %s, CL_BUFFER_CREATE_TYPE_REGION, "
                 "(&(cl_buffer_region){%zu, %zu}), &status));",
                 name, parent, flags, memory->offset - memory->parent->offset, memory->size);
    else
        clr_emit(out, "CREATE(%s, clCreateBuffer(context, %s, %zu, %s, &status));", name, flags,
                 memory->size, bytes ? bytes : "NULL");
    return name;
}

const char *clr_emit_sampler(struct clr_c_program *out, struct clr_sampler *sampler)
{
    const char *name = clr_variable_of(out, sampler);

    if (name)
        return name;
    name = clr_emit_variable(out, sampler, "cl_sampler", "sampler");
    clr_emit(out, "CREATE(%s, clCreateSampler(context, %s, %s, %s, &status));", name,
             sampler->settings.normalized ? "CL_TRUE" : "CL_FALSE",
             constant_name(sampler->settings.addressing), constant_name(sampler->settings.filter));
    return name;
}

/* Returns the count and the arrays of a compile or link. */
static char *emit_inputs(struct clr_c_program *out, const struct clr_program *program)
{
    guint count = program->inputs ? program->inputs->len : 0;
    GString *text = g_string_new(NULL);

    if (!count)
        return g_string_free(g_string_append(text, "0, NULL, NULL"), false);
    g_string_printf(text, "%u, ((cl_program[]){", count);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               clr_emit_program(out, program->inputs->pdata[i]));
    for (guint i = 0; program->header_names && i < count; i++) {
        g_autofree char *header = clr_c_string(program->header_names[i]);

        g_string_append_printf(text, "%s%s", i ? ", " : "}), ((const char *[]){", header);
    }
    return g_string_free(g_string_append(text, "})"), false);
}

/* The trace has been scrubbed, but a patch may bring new paths. */
static GBytes *code_to_share(const struct clr_program *program)
{
    char *text;

    if (!program->patches || program->form != CLR_FORM_SOURCE)
        return g_bytes_ref(program->code);
    text = clr_source_without_paths(g_bytes_get_data(program->code, NULL), &(bool){false});
    return g_bytes_new_take(text, strlen(text));
}

static void emit_code(struct clr_c_program *out, const struct clr_program *program,
                      const char *name)
{
    static const char *const forms[][2] = {[CLR_FORM_SOURCE] = {"source", "cl"},
                                           [CLR_FORM_BINARY] = {"binary", "bin"},
                                           [CLR_FORM_SPIRV] = {"spirv", "spv"},
                                           [CLR_FORM_BUILT_IN] = {"built_in", "txt"}};
    g_autofree char *file = g_strdup_printf("%s.%s", name, forms[program->form][1]);
    g_autoptr(GList) ids = program->constants ? g_hash_table_get_keys(program->constants) : NULL;
    g_autoptr(GBytes) code = code_to_share(program);

    clr_emit(out, "CREATE(%s, from_%s(\"%s\"));", name, forms[program->form][0],
             clr_emit_file(out, file, g_bytes_get_data(code, NULL), g_bytes_get_size(code)));
    for (const GList *link = ids; link; link = link->next) {
        GBytes *value = g_hash_table_lookup(program->constants, link->data);
        g_autofree char *data =
            g_strdup_printf("data/%s_constant_%zu.bin", name, GPOINTER_TO_SIZE(link->data));

        clr_emit(out, "CHECK(clSetProgramSpecializationConstant(%s, %zu, %zu, load(\"%s\")));",
                 name, GPOINTER_TO_SIZE(link->data), g_bytes_get_size(value),
                 clr_emit_file(out, data, g_bytes_get_data(value, NULL), g_bytes_get_size(value)));
    }
}

const char *clr_emit_program(struct clr_c_program *out, struct clr_program *program)
{
    const char *name = clr_variable_of(out, program);
    g_autofree char *own = clr_own_options(program);
    g_autofree char *shared =
        !name && program->patches ? clr_options_without_paths(own, &(bool){false}) : NULL;
    g_autofree char *inputs = name ? NULL : emit_inputs(out, program);
    g_autofree char *options = NULL;

    if (name)
        return name;
    options = clr_c_string(shared ? shared : own);
    name = clr_emit_variable(out, program, "cl_program", "program");
    if (program->form == CLR_FORM_LINKED) {
        clr_emit(out,
                 "CREATE(%s, clLinkProgram(context, 1, &device, %s, %s, NULL, NULL, &status));",
                 name, options, program->inputs->len ? inputs : "0, NULL");
        return name;
    }
    emit_code(out, program, name);
    if (program->step == CLR_STEP_BUILD)
        clr_emit(out, "CHECK(logged(%s, clBuildProgram(%s, 1, &device, %s, NULL, NULL)));", name,
                 name, options);
    else if (program->step == CLR_STEP_COMPILE)
        clr_emit(out, "CHECK(logged(%s, clCompileProgram(%s, 1, &device, %s, %s, NULL, NULL)));",
                 name, name, options, inputs);
    return name;
}

const char *clr_emit_kernel(struct clr_c_program *out, struct clr_kernel *kernel)
{
    const char *name = clr_variable_of(out, kernel);
    g_autofree char *string = name ? NULL : clr_c_string(kernel->name);
    const char *program = clr_emit_program(out, kernel->program);

    if (name)
        return name;
    name = clr_emit_variable(out, kernel, "cl_kernel", kernel->name);
    clr_emit(out, "CREATE(%s, clCreateKernel(%s, %s, &status));", name, program, string);
    return name;
}
