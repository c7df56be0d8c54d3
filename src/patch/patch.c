#include "patch/patch.h"

#include "base/texts.h"
#include "patch/literal.h"

const GPtrArray *clr_target_kernels(const struct clr_target *target,
                                    const struct clr_catalog *catalog, struct clr_error *err)
{
    if (!target->is_by_number)
        return catalog->kernels;
    return clr_catalog_kernels_of(catalog, target->first, target->last, target->step, err);
}

bool clr_target_covers(const struct clr_target *target, const struct clr_program *program)
{
    return target->any_program || target->program == program->number;
}

bool clr_target_names(const struct clr_target *target, const struct clr_kernel *kernel)
{
    return clr_target_covers(target, kernel->program) &&
           clr_glob_matches(target->kernel, kernel->name);
}

bool clr_target_names_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                               size_t index)
{
    guint64 number;

    if (g_ascii_isdigit(*target->name) &&
        g_ascii_string_to_unsigned(target->name, 10, 0, CLR_MAX_PARAMS, &number, NULL))
        return number == index;
    /* The name may also be the one that the driver gives. */
    if (g_str_has_prefix(target->name, CLR_POCL_PREFIX) &&
        strcmp(target->name + strlen(CLR_POCL_PREFIX), kernel->params[index].name) == 0)
        return true;
    return clr_glob_matches(target->name, kernel->params[index].name);
}

void clr_patches_note(struct clr_patches *patches, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list arguments;

    va_start(arguments, format);
    text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (clr_names_add(&patches->notes, text) && patches->tools.note)
        patches->tools.note(text);
}

static int fail_for_numbers(const struct clr_patch *patch, struct clr_error *err)
{
    const struct clr_target *target = &patch->target;
    g_autofree char *arguments = clr_suggest_names(target->name, patch->arguments.list);

    if (patch->found_kernel && target->first == target->last)
        return clr_fail(err, CLR_BAD_INPUT, "launch %zu has no argument \"%s\"; %s", target->first,
                        target->name, arguments);
    if (patch->found_kernel)
        return clr_fail(err, CLR_BAD_INPUT, "none of those launches has an argument \"%s\"; %s",
                        target->name, arguments);
    if (patch->most_launches <= target->first)
        return clr_fail(err, CLR_BAD_INPUT,
                        "there is no launch %zu; the trace has %zu, counted from 0", target->first,
                        patch->most_launches);
    return clr_fail(err, CLR_BAD_INPUT,
                    "launch %zu cannot be reached%s; `clreplay calls --launches %zu` shows it",
                    target->first, target->any_program ? "" : " in that program", target->first);
}

static int fail_for_launches(const struct clr_patch *patch, struct clr_error *err)
{
    const struct clr_target *target = &patch->target;
    g_autofree char *kernels = clr_suggest_names(target->kernel, patch->candidates.list);
    g_autofree char *arguments = clr_suggest_names(target->name, patch->arguments.list);
    const char *digits = target->kernel + (*target->kernel == '#');

    if (patch->matched)
        return clr_fail(err, CLR_BAD_INPUT,
                        "kernel %s has the launches 0 to %zu; for launch %zu of the whole trace, "
                        "write @%zu without the kernel",
                        target->kernel, patch->most_launches - 1, target->first, target->first);
    if (*digits && !digits[strspn(digits, G_CSET_DIGITS)])
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s is no kernel; for launch %s, write @%s in its place", target->kernel,
                        digits, digits);
    if (patch->found_kernel)
        return clr_fail(err, CLR_BAD_INPUT, "kernel %s has no argument \"%s\"; %s", target->kernel,
                        target->name, arguments);
    return clr_fail(err, CLR_BAD_INPUT, "the trace launches no kernel \"%s\"%s; %s", target->kernel,
                    target->any_program ? "" : " from that program", kernels);
}

static int fail_for_programs(const struct clr_patch *patch, struct clr_error *err)
{
    const struct clr_target *target = &patch->target;
    const char *noun = target->kind->noun;
    g_autofree char *number = g_strdup_printf("%zu", target->program);
    g_autofree char *names =
        clr_suggest_names(noun ? target->name : number, patch->candidates.list);

    if (!noun)
        return clr_fail(err, CLR_BAD_INPUT, "the trace compiles no such program%s; %s",
                        target->kind->forms & 1U << CLR_FORM_BINARY ? "" : " from source", names);
    return clr_fail(err, CLR_BAD_INPUT, "no source of the trace%s%s has %s \"%s\"; %s",
                    target->any_program ? "" : "'s program ", target->any_program ? "" : number,
                    noun, target->name, names);
}

static int fail_for_inputs(const struct clr_patch *patch, struct clr_error *err)
{
    if (!patch->inputs_seen)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has no inputs: the program uploads nothing");
    return clr_fail(err, CLR_BAD_INPUT,
                    "there is no input write%zu; the trace has write0 to write%zu, which `clreplay "
                    "info` lists",
                    patch->target.last, patch->inputs_seen - 1);
}

static int check_fill(const struct clr_patch *patch, struct clr_error *err)
{
    struct clr_type type = clr_type_parse(patch->target.name);

    if (!type.scalar || type.lanes != 1)
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is no scalar type; write fill:float, or fill:float[1] for one lane",
                        patch->target.name);
    if (!patch->matched)
        return clr_fail(err, CLR_BAD_INPUT, "the fills of a running program cannot be patched");
    if (patch->most_launches <= patch->target.first)
        return clr_fail(err, CLR_BAD_INPUT, "the trace has %zu fills, which count from 0",
                        patch->most_launches);
    return 0;
}

int clr_patch_check_matched(const struct clr_patch *patch, struct clr_error *err)
{
    if (patch->target.kind->is_variable)
        return 0;
    if (patch->target.kind->is_fill)
        return check_fill(patch, err);
    if (clr_targets_input(patch->target.kind))
        return patch->inputs_seen > patch->target.last ? 0 : fail_for_inputs(patch, err);
    if (clr_targets_program(patch->target.kind))
        return patch->matched ? 0 : fail_for_programs(patch, err);
    if (patch->target.is_by_number)
        return patch->matched ? 0 : fail_for_numbers(patch, err);
    return patch->most_launches > patch->target.first ? 0 : fail_for_launches(patch, err);
}

bool clr_names_buffer(const char *value)
{
    return value && (g_ascii_strcasecmp(value, "null") == 0 || clr_after_prefix(value, "zeros:") ||
                     clr_after_prefix(value, "file:"));
}
