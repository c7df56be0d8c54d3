#include "tools/function/definition.h"

#include "options/sweep_limits.h"
#include "options/table.h"
#include "patch/target.h"
#include "patch/variables.h"
#include "points/measure_text.h"

enum { DEFAULT_REPEATS = 5 };

/* After a colon, brackets give a shape, and not an index. */
static bool names_array(const char *output)
{
    return !clr_measure_is_from(output, CLR_FROM_TIMES) &&
           g_regex_match_simple("^ *(\\w*|[-\\w@/:*]+\\.\\w+) *(:[\\w ]*(\\[[^]]*\\])? *)?$",
                                output, G_REGEX_RAW, 0);
}

static int check_options(const struct clr_function_options *options, struct clr_error *err)
{
    if (options->executor > CLR_EXECUTOR_BATCHED || options->measure_on > CLR_MEASURE_ON_DEVICE)
        return clr_fail(err, CLR_BAD_INPUT, "there is no such executor or place to measure");
    if (options->warmup > CLR_MAX_RUNS || options->repeats > CLR_MAX_RUNS)
        return clr_fail(err, CLR_BAD_INPUT, "a point gets at most 1,000,000 runs");
    return 0;
}

static int check_set_variables(const struct clr_function_definition *definition,
                               struct clr_texts patches, GHashTable *used, struct clr_error *err)
{
    g_autoptr(GHashTable) variables = clr_variables_of(patches);

    for (char **parameter = definition->parameters; parameter && *parameter; parameter++)
        if (clr_is_variable(*parameter))
            clr_variables_add(variables, *parameter, "0");
    for (size_t i = 0; i < patches.count; i++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(patches.items[i], &value, err);

        if (target && clr_is_variable(target) &&
            (clr_check_variable_name(target, used, err) < 0 ||
             clr_check_variable_value(variables, value, err) < 0))
            return clr_fail_in(err, "--set %s", patches.items[i]);
    }
    return 0;
}

/* Any number will do for each parameter. */
static int make_space(struct clr_function_definition *definition,
                      const struct clr_replay_options *replay, struct clr_error *err)
{
    struct clr_texts parameters = clr_texts_of(definition->parameters);
    g_autoptr(GHashTable) used = clr_name_set_new();
    g_autofree const char **cells = g_new(const char *, parameters.count);
    struct clr_sweep_settings settings = {
        .replay = *replay, .columns = parameters, .cells = {parameters.count, cells}};

    clr_add_names_of_patches(used, clr_texts_of(replay->patches));
    for (char **output = definition->output_texts; *output; output++)
        clr_add_names_of_measure(used, *output);
    for (size_t i = 0; i < parameters.count; i++) {
        struct clr_target target = {0};
        int status = clr_target_parse(&target, parameters.items[i], err);

        clr_target_clear(&target);
        if (status < 0 || (clr_is_variable(parameters.items[i]) &&
                           clr_check_variable_name(parameters.items[i], used, err) < 0))
            return clr_fail_in(err, "parameter %s", parameters.items[i]);
        cells[i] = "0";
    }
    if (check_set_variables(definition, clr_texts_of(replay->patches), used, err) < 0)
        return -1;
    return clr_space_make(&definition->space, &settings, err);
}

static void add_output(struct clr_function_definition *definition, const char *text,
                       GPtrArray *measures, GPtrArray *saves)
{
    struct clr_function_output *output = &definition->outputs[definition->output_count++];

    output->is_array = names_array(text);
    output->is_series = !output->is_array && clr_measure_is_series(text);
    output->one.element = !output->is_array && clr_measure_is_from(text, CLR_FROM_BYTES)
                              ? CLR_ELEMENT_ULONG
                              : CLR_ELEMENT_DOUBLE;
    if (output->is_array)
        g_ptr_array_add(saves, g_strconcat(text, "=" CLR_ARRAY_FILE, NULL));
    else
        g_ptr_array_add(measures, (void *)text);
    definition->measure_count = measures->len;
}

int clr_function_define(struct clr_function_definition *definition,
                        const struct clr_replay_options *replay,
                        const struct clr_function_options *options, struct clr_error *err)
{
    static const char *const last[] = {"last", NULL};
    struct clr_texts outputs =
        clr_texts_of(clr_texts_of(options->outputs).count ? options->outputs : last);
    g_autoptr(GPtrArray) measures = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autoptr(GPtrArray) saves = g_ptr_array_new_null_terminated(1, g_free, true);
    struct clr_sweep_options sweep = {
        .verify = options->verify,
        .warmup = options->warmup ? MAX(options->warmup, 0) : 1,
        .repeats = options->repeats ? options->repeats : DEFAULT_REPEATS,
        .executor = options->executor,
        .measure_on = options->measure_on,
    };
    struct clr_arguments view = clr_options_view("sweep", replay, &sweep);

    *definition = (struct clr_function_definition){
        .parameters = g_strdupv((char **)options->parameters),
        .output_texts = g_strdupv((char **)outputs.items),
        .outputs = g_new0(struct clr_function_output, outputs.count)};
    for (char **text = definition->output_texts; *text; text++)
        add_output(definition, *text, measures, saves);
    sweep.measures = (void *)measures->pdata;
    sweep.saves = (void *)saves->pdata;
    definition->packed_options = clr_options_pack(&view);
    definition->set_up =
        (struct clr_message){.kind = CLR_MESSAGE_DEFINE,
                             .prepare = {.options = clr_texts_of(definition->packed_options),
                                         .columns = clr_texts_of(definition->parameters),
                                         .check_replay = !options->no_replay_check}};
    definition->recovery = clr_recovery_new(&definition->set_up.prepare, options->executor);
    return check_options(options, err) < 0 ? -1 : make_space(definition, replay, err);
}

void clr_grant_files_of_function(struct clr_grants *grants,
                                 const struct clr_function_definition *definition)
{
    for (char **output = definition->output_texts; *output; output++) {
        g_auto(GStrv) paths = clr_files_of_measure(*output);

        for (char **path = paths; *path; path++)
            clr_grant_input(grants, *path);
    }
}

void clr_function_definition_clear(struct clr_function_definition *definition)
{
    clr_recovery_clear(&definition->recovery);
    clr_space_clear(&definition->space);
    g_strfreev(definition->packed_options);
    g_strfreev(definition->parameters);
    g_strfreev(definition->output_texts);
    g_free(definition->outputs);
}
