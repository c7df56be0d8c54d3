/* Turns a trace's ops into the function of an exported program that makes portable calls. */
#include "graph/resolve/resolver.h"
#include "tools/export/c_program.h"

struct pass {
    struct clr_c_program *out;
    GHashTable *awaited; /* This has the id of each event that something waits for. */
    struct clr_c_function function;
};

static int note_waits(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;

    (void)err;
    for (size_t i = 0; i < op->wait_count; i++)
        g_hash_table_add(pass->awaited, GSIZE_TO_POINTER(op->waits[i]->object.id));
    return 0;
}

static int take(void *context, const struct clr_op *op, struct clr_error *err)
{
    struct pass *pass = context;
    struct clr_op own = *op;

    if (op->event && !g_hash_table_contains(pass->awaited, GSIZE_TO_POINTER(op->event->object.id)))
        own.event = NULL;
    if (clr_emit_op(pass->out, &own, err) < 0)
        return -1;
    clr_c_function_add(&pass->function, pass->out->code->str);
    g_string_truncate(pass->out->code, 0);
    return 0;
}

static int resolve(struct pass *pass, struct clr_sink sink, struct clr_error *err)
{
    struct clr_route route = {.sink = sink};

    if (pass->out->patches)
        route.filter = clr_patches_start(pass->out->patches);
    return clr_resolve(pass->out->reader, route, NULL, err);
}

int clr_emit_ops(struct clr_c_program *out, struct clr_c_parts *parts, struct clr_error *err)
{
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    struct pass pass = {out, awaited, clr_c_function_begin(parts->functions, "run")};
    int status = resolve(&pass, (struct clr_sink){note_waits, &pass}, err);

    g_ptr_array_add(parts->headers, "portable.h");
    g_string_append(out->variables, "static cl_command_queue queue;\n");
    g_string_append(parts->set_up,
                    "    CREATE(context, clCreateContext(NULL, 1, &device, NULL, NULL, &status));\n"
                    "    CREATE(queue, new_queue(0));\n");
    clr_reader_rewind(out->reader);
    if (status == 0)
        status = resolve(&pass, (struct clr_sink){take, &pass}, err);
    clr_c_function_add(&pass.function, out->finishes->str);
    clr_c_function_end(&pass.function);
    return status;
}
