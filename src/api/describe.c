#include "api/describe.h"

#include "base/texts.h"
#include "graph/source/program_parts.h"
#include "graph/source/source.h"
#include "graph/value_text.h"
#include "report/json.h"

enum { LISTED_AT_EACH_END = 10 };

json_t *clr_describe_value(const struct clr_value *value, struct clr_type type)
{
    g_autofree char *text = clr_value_text(value, type);

    return json_string(text);
}

static json_t *describe_values(const struct clr_samples *samples, const struct clr_program *program,
                               const struct clr_param *param)
{
    const struct clr_value *first = samples->values;
    struct clr_type type =
        clr_guess_type(first->kind == CLR_VALUE_BYTES ? program : NULL, param->type, first->size);
    json_t *list = json_array();

    for (size_t i = 0; i < samples->count; i++)
        json_array_append_new(list, clr_describe_value(&samples->values[i], type));
    if (samples->more) {
        json_array_append_new(list, json_string("..."));
        json_array_append_new(list, clr_describe_value(&samples->last, type));
    }
    return list;
}

static json_t *describe_range(const struct clr_kernel_entry *entry)
{
    g_autofree char *text = clr_range_text(&entry->range);

    return json_sprintf("%s%s", entry->range_varies ? "first " : "", text);
}

static json_t *describe_kernel(const struct clr_kernel_entry *entry)
{
    const struct clr_kernel *kernel = entry->kernel;
    g_autoptr(GString) signature = g_string_new(kernel->name);
    json_t *arguments = json_array();

    g_string_append_c(signature, '(');
    for (size_t i = 0; i < kernel->count; i++) {
        const struct clr_param *param = &kernel->params[i];
        g_autofree char *type = clr_param_type_text(param);

        g_string_append_printf(signature, "%s%s%s%s", i ? ", " : "", type, *param->name ? " " : "",
                               param->name);
        json_array_append_new(arguments,
                              json_pack("{sI so so so}", "index", (json_int_t)i, "name",
                                        json_text(param->name), "type", json_text(type), "values",
                                        describe_values(&entry->args[i], kernel->program, param)));
    }
    g_string_append_c(signature, ')');
    return json_pack("{so sI sI so so so}", "name", json_text(kernel->name), "program",
                     (json_int_t)kernel->program->number, "launches", (json_int_t)entry->launches,
                     "signature", json_text(signature->str), "range", describe_range(entry),
                     "arguments", arguments);
}

static json_t *describe_shape(const struct clr_grid *grid, struct clr_type type, size_t size)
{
    struct clr_shape shape;
    json_t *sizes;

    if (!type.scalar || !size || size % clr_type_size(type))
        return json_null();
    clr_shape_of_grid(&shape, grid, type, size);
    sizes = json_array();
    for (size_t i = 0; i < shape.rank; i++)
        json_array_append_new(sizes, json_integer((json_int_t)shape.sizes[i]));
    return sizes;
}

/* This is what inputs and outputs both have. */
static json_t *describe_array(json_t *name, size_t bytes, const struct clr_grid *grid,
                              const struct clr_program *program, const char *spelling)
{
    struct clr_type type = clr_guess_type(program, spelling, 0);
    size_t size = clr_type_size(type);
    g_autofree char *bare = NULL;

    if (type.scalar)
        bare = g_strdup(clr_type_name(type));
    else if (spelling)
        bare = g_strndup(spelling, strcspn(spelling, "*"));
    return json_pack(
        "{so sI so so so so}", "name", name, "bytes", (json_int_t)bytes, "type", json_text(bare),
        "elements",
        size && bytes % size == 0 ? json_integer((json_int_t)(bytes / size)) : json_null(), "shape",
        describe_shape(grid, type, bytes), "image", json_text(clr_grid_order_name(grid)));
}

static json_t *describe_output(const struct clr_catalog *catalog, size_t number)
{
    const struct clr_output_entry *entry =
        &g_array_index(catalog->outputs, struct clr_output_entry, number);
    json_t *output = describe_array(json_sprintf("read%zu", number), entry->size, &entry->grid,
                                    entry->origin.program, entry->origin.type);

    json_object_update_new(output,
                           json_pack("{so sb sb}", "kernel", json_text(entry->origin.kernel),
                                     "recorded", entry->recorded, "hashed", entry->hashed));
    return output;
}

static json_t *describe_input(const struct clr_catalog *catalog, size_t number)
{
    static const char *const kinds[] = {[CLR_INPUT_BY_WRITE] = "write",
                                        [CLR_INPUT_BY_CREATION] = "creation",
                                        [CLR_INPUT_BY_MAP] = "map",
                                        [CLR_INPUT_BY_STORE] = "store"};
    const struct clr_input_entry *entry = clr_input_list_at(catalog->inputs, number);
    const struct clr_kernel *kernel = entry->kernel;
    json_t *input = describe_array(json_sprintf("write%zu", number), entry->size, &entry->grid,
                                   kernel ? kernel->program : NULL, entry->type);

    json_object_update_new(
        input, json_pack("{ss so so}", "kind", kinds[entry->way], "kernel",
                         json_text(kernel ? kernel->name : NULL), "argument",
                         json_text(kernel ? clr_argument_name(kernel, entry->argument) : NULL)));
    return input;
}

static json_t *describe_build(const struct clr_catalog *catalog, size_t index)
{
    const struct clr_program *program = catalog->programs->pdata[index];
    g_autofree char *options = clr_own_options(program);
    const char *step = program->step == CLR_STEP_COMPILE ? "compile" : "build";
    json_t *inputs = json_array();

    for (guint i = 0; program->inputs && i < program->inputs->len; i++)
        json_array_append_new(
            inputs,
            json_integer(
                (json_int_t)((const struct clr_program *)program->inputs->pdata[i])->number));
    return json_pack("{sI ss ss sI so so}", "program", (json_int_t)program->number, "step",
                     program->form == CLR_FORM_LINKED ? "link" : step, "form",
                     clr_form_name(program->form), "bytes",
                     (json_int_t)g_bytes_get_size(program->given), "options", json_text(options),
                     "inputs", inputs);
}

static json_t *describe_list(const struct clr_catalog *catalog, size_t count, bool all,
                             json_t *(*describe)(const struct clr_catalog *, size_t))
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++)
        if (all || i < LISTED_AT_EACH_END || i + LISTED_AT_EACH_END >= count)
            json_array_append_new(list, describe(catalog, i));
    return list;
}

static json_t *window_json(const struct clr_window_record *window)
{
    if (!window->kernel)
        return json_null();
    return json_pack("{so sI so}", "kernel", json_text(*window->kernel ? window->kernel : NULL),
                     "first", (json_int_t)window->first, "last",
                     window->count ? json_integer((json_int_t)(window->first + window->count - 1))
                                   : json_null());
}

json_t *clr_describe_catalog(const struct clr_header *header, const struct clr_catalog *catalog,
                             bool whole, bool all_outputs)
{
    const struct clr_summary *summary = &catalog->summary;
    struct clr_texts unrecorded = clr_texts_of_array(summary->unrecorded);
    json_t *kernels = json_array();
    json_t *reads = describe_list(catalog, catalog->outputs->len, all_outputs, describe_output);
    size_t inputs = clr_input_list_count(catalog->inputs);

    for (guint i = 0; i < catalog->kernels->len; i++)
        json_array_append_new(kernels, describe_kernel(catalog->kernels->pdata[i]));
    return json_pack(
        "{si sb so so so so so so sI sI sI sI sI sI sI so so so so so so sb sI sI so so}", "format",
        (int)header->format, "complete", whole && !summary->cut_short, "cut_short",
        json_text(whole ? summary->cut_short : "the file is cut off"), "ended_in",
        json_text(summary->ended_in), "program", json_texts(header->program), "platform",
        json_text(header->platform), "device", json_text(header->device), "driver",
        json_text(header->driver), "launches", (json_int_t)summary->launches, "arguments_set",
        (json_int_t)summary->arguments_set, "arguments_stored",
        (json_int_t)summary->arguments_stored, "outputs", (json_int_t)summary->outputs, "programs",
        (json_int_t)summary->programs, "binaries", (json_int_t)summary->binaries, "rejected",
        (json_int_t)summary->rejected, "unrecorded", json_texts(unrecorded), "includes",
        json_texts(clr_texts_of_array(summary->includes)), "patches",
        json_texts(clr_texts_of_array(summary->patches)), "window", window_json(&summary->window),
        "kernels", kernels, "reads", reads, "zeroed", header->zeroed != 0, "unwatched",
        (json_int_t)summary->unwatched, "inputs", (json_int_t)inputs, "writes",
        describe_list(catalog, inputs, all_outputs, describe_input), "builds",
        describe_list(catalog, catalog->programs->len, true, describe_build));
}
