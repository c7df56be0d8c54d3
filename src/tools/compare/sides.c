#include "tools/compare/sides.h"

#include "patch/effects.h"
#include "patch/target.h"
#include "replay/session/driver_variables.h"
#include "report/shell_word.h"
#include "tools/run/saved_builds.h"

int clr_take_sides(struct clr_tool_call *call, const char **baseline, const char *const *patches,
                   const char *const *environment, struct clr_error *err)
{
    call->baseline_patches = clr_texts_of(patches);
    call->baseline_variables = clr_texts_of(environment);
    for (size_t i = 0; i < call->baseline_patches.count; i++)
        if (clr_check_assignment(patches[i], err) < 0)
            return clr_fail_in(err, "--baseline-set %s", patches[i]);
    if (!*baseline && !clr_sides_are_plain(call))
        *baseline = call->session.device ? call->session.device : "";
    return clr_check_driver_variables(call->baseline_variables, &call->session, err);
}

struct clr_side_facts clr_side_of(const struct clr_comparison *comparison,
                                  enum clr_comparison_role role)
{
    struct clr_session_options options = clr_comparison_options(comparison, role);

    return (struct clr_side_facts){.device = comparison->devices[role],
                                   .patches = *options.patches,
                                   .variables = options.confinement.variables};
}

void clr_name_sides(const struct clr_comparison *comparison, struct clr_compared *compared)
{
    struct clr_side_facts *sides = compared->sides;

    sides[CLR_BASELINE] = clr_side_of(comparison, CLR_BASELINE);
    sides[CLR_BASELINE].device = compared->baseline;
    compared->baseline = clr_describe_side(&sides[CLR_BASELINE]);
    sides[CLR_CANDIDATE] = clr_side_of(comparison, CLR_CANDIDATE);
    sides[CLR_CANDIDATE].device = compared->candidate;
    compared->candidate = clr_describe_side(&sides[CLR_CANDIDATE]);
}

int clr_save_builds_of_sides(const struct clr_comparison *comparison, const char *trace,
                             const char *folder, struct clr_error *err)
{
    g_autofree char *name = g_path_get_basename(trace);

    for (enum clr_comparison_role role = CLR_BASELINE; role <= CLR_CANDIDATE; role++) {
        g_autofree char *side =
            g_build_filename(folder, role == CLR_BASELINE ? "baseline" : "candidate", NULL);
        g_autofree char *path = clr_unused_path(side, name);

        if (comparison->sessions[role] &&
            clr_save_builds(clr_comparison_options(comparison, role), trace, path, err) < 0)
            return -1;
    }
    return 0;
}

bool clr_sides_are_plain(const struct clr_tool_call *call)
{
    return !call->patches.count && !call->session.confinement.variables.count &&
           !call->baseline_patches.count && !call->baseline_variables.count;
}

static bool are_equal(struct clr_texts one, struct clr_texts other)
{
    for (size_t i = 0; i < MIN(one.count, other.count); i++)
        if (strcmp(one.items[i], other.items[i]) != 0)
            return false;
    return one.count == other.count;
}

bool clr_sides_are_alike(const struct clr_tool_call *call)
{
    return are_equal(call->patches, call->baseline_patches) &&
           are_equal(call->session.confinement.variables, call->baseline_variables);
}

bool clr_sides_allow_bisection(const struct clr_tool_call *call)
{
    return clr_patches_keep_commands(call->patches) &&
           clr_patches_keep_commands(call->baseline_patches);
}

static void append_option(GString *command, const char *option, const char *value)
{
    g_autofree char *word = value && *value ? clr_shell_word(value) : NULL;

    if (word)
        g_string_append_printf(command, "%s %s", option, word);
}

static void append_list(GString *command, const char *option, struct clr_texts values)
{
    for (size_t i = 0; i < values.count; i++)
        append_option(command, option, values.items[i]);
}

char *clr_comparison_command(const struct clr_comparison *comparison, const char *trace)
{
    const struct clr_tool_call *call = comparison->call;
    const char *lines = call->bounds ? NULL : call->tolerances.rules;
    g_auto(GStrv) rules = lines ? g_strsplit(lines, "\n", 0) : NULL;
    GString *command = g_string_new(NULL);

    append_option(command, "clreplay compare", trace);
    append_option(command, " --baseline", comparison->baseline);
    append_option(command, " --candidate", call->session.device);
    append_list(command, " --baseline-set", call->baseline_patches);
    append_list(command, " --baseline-env", call->baseline_variables);
    append_list(command, " --candidate-set", call->patches);
    append_list(command, " --candidate-env", call->session.confinement.variables);
    append_option(command, " --ulp", call->tolerances.ulp);
    append_option(command, " --rtol", call->tolerances.rtol);
    append_option(command, " --atol", call->tolerances.atol);
    append_option(command, " --type", call->tolerances.type);
    append_option(command, " --bounds", call->bounds);
    append_list(command, " --rule", clr_texts_of(rules));
    append_list(command, " --allow", call->session.confinement.allow);
    if (call->session.confinement.no_sandbox)
        g_string_append(command, " --no-sandbox");
    return g_string_free(command, false);
}
