#include "replay/probes.h"

#include "replay/executor.h"
#include "replay/programs.h"

/* Runs the kernel clr_probe, whose one argument is the buffer for the answer. */
static int run_probe(struct clr_device *device, struct clr_program *program, struct clr_range range,
                     void *answer, size_t size, struct clr_error *err)
{
    struct clr_param param = {.name = "", .type = ""};
    struct clr_kernel *kernel =
        clr_kernel_new(0, program, "clr_probe", (struct clr_params){1, &param});
    struct clr_memory *buffer = clr_buffer_new(0, size, 0);
    struct clr_output *output = clr_object_new(CLR_OBJECT_OUTPUT, 0);
    struct clr_executor *executor = clr_executor_new(device, NULL, 0);
    struct clr_op launch = {.kind = CLR_OP_LAUNCH, .launch = {kernel, kernel->args, range}};
    struct clr_op read = {
        .kind = CLR_OP_READ,
        .transfer = {.from = {buffer}, .extent = clr_whole_extent(buffer), .output = output},
    };
    uint64_t launches = device->progress->launches;
    uint64_t set_arg_calls = device->progress->set_arg_calls;
    int status;

    kernel->args[0] = clr_value_of_object(buffer);
    output->size = size;
    clr_executor_be_careful(executor, true);
    status = clr_execute(executor, &launch, err) < 0 ? -1 : clr_execute(executor, &read, err);
    if (status == 0)
        memcpy(answer, output->bytes, size);
    /* The counts are of the trace's own work. */
    device->progress->launches = launches;
    device->progress->set_arg_calls = set_arg_calls;
    device->progress->in_op = false;
    clr_progress_tick(device->progress, true);
    clr_executor_free(executor);
    clr_unref(output);
    clr_unref(buffer);
    clr_unref(kernel);
    return status;
}

/* -1 / 2 is 0 if the type is signed, 0x7f... if unsigned, and negative if it is real. */
static struct clr_type type_of_answer(const unsigned char *answer)
{
    size_t size = answer[CLR_MAX_TYPE_SIZE];
    unsigned lanes = answer[CLR_MAX_TYPE_SIZE + 1];
    enum clr_family family = CLR_SIGNED;
    unsigned char top;

    if (!lanes || size < lanes)
        return (struct clr_type){0};
    top = answer[size / lanes - 1];
    if (top)
        family = top & 0x80 ? CLR_REAL : CLR_UNSIGNED;
    return (struct clr_type){clr_scalar_find(family, size / lanes), lanes};
}

static int ask_type(void *context, struct clr_program *program, const char *name,
                    struct clr_type *type, struct clr_error *err)
{
    struct clr_device *device = context;
    g_autofree char *bare = g_strstrip(g_strndup(name, strcspn(name, "*")));
    unsigned char answer[CLR_MAX_TYPE_SIZE + 2];
    struct clr_program *probe;
    int status;

    *type = (struct clr_type){0};
    if (program->form != CLR_FORM_SOURCE || strchr(bare, ' ') || strcmp(bare, "void") == 0)
        return 0;
    probe = clr_program_variant(
        program,
        g_strdup_printf("%s\n\ntypedef %s clr_type;\n"
                        "__kernel void clr_probe(__global uchar *clr_answer) {\n"
                        "  *(__global clr_type *)clr_answer = (clr_type)(-1) / (clr_type)(2);\n"
                        "  clr_answer[%d] = sizeof(clr_type);\n"
                        "  clr_answer[%d] = vec_step(clr_type);\n"
                        "}\n",
                        (const char *)g_bytes_get_data(program->code, NULL), bare,
                        CLR_MAX_TYPE_SIZE, CLR_MAX_TYPE_SIZE + 1));
    /* If only the probe fails to build, the type is a struct. */
    if (!clr_program_handle(device, probe, err))
        status = clr_program_handle(device, program, err) ? 0 : -1;
    else if ((status = run_probe(device, probe, (struct clr_range){.dimensions = 1, .global = {1}},
                                 answer, sizeof answer, err)) == 0)
        *type = type_of_answer(answer);
    clr_unref(probe);
    return status;
}

struct clr_type_oracle clr_device_oracle(struct clr_device *device)
{
    return (struct clr_type_oracle){ask_type, device};
}

int clr_probe_local_size(struct clr_device *device, struct clr_range *range, struct clr_error *err)
{
    struct clr_program *probe = clr_program_variant(
        &(struct clr_program){.options = (char[]){""}},
        g_strdup("__kernel void clr_probe(__global uint *size) { size[0] = get_local_size(0);\n"
                 "  size[1] = get_local_size(1); size[2] = get_local_size(2); }\n"));
    cl_uint answer[3];
    int status = run_probe(device, probe, *range, answer, sizeof answer, err);

    for (size_t i = 0; status == 0 && i < range->dimensions; i++)
        range->local[i] = answer[i];
    clr_unref(probe);
    return status;
}
