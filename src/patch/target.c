#include "patch/target.h"

char *clr_split_assignment(const char *text, const char **value, struct clr_error *err)
{
    GString *target = g_string_new(NULL);
    const char *at = text;

    for (; *at && *at != '='; at++) {
        at += at[0] == '\\' && at[1] == '=';
        g_string_append_c(target, *at);
    }
    if (!*at) {
        g_string_free(target, true);
        clr_error_set(err, CLR_BAD_INPUT, "it has no =; write the name, =, and then the value");
        return NULL;
    }
    *value = at + 1;
    return g_strstrip(g_string_free(target, false));
}

static uint64_t fetch_number(const GMatchInfo *match, const char *group, uint64_t absent)
{
    g_autofree char *digits = g_match_info_fetch_named(match, group);

    return digits && *digits ? g_ascii_strtoull(digits, NULL, 10) : absent;
}

int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err)
{
    const uint64_t absent = UINT64_MAX;
    g_autoptr(GRegex) pattern =
        g_regex_new("^((?<program>\\d{1,18})/)?(?<kernel>[^.@/:]+)"
                    "(@(?<first>\\d{1,18})(-(?<last>\\d{1,18})(:(?<step>\\d{1,18}))?)?)?"
                    "\\.(?<argument>[^.]+)$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    *target = (struct clr_target){0};
    if (!g_regex_match(pattern, text, 0, &match))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is not a target that this release can patch; write KERNEL.ARG, "
                        "KERNEL@3-9.ARG or 2/KERNEL.ARG, with the names from `clreplay info`",
                        text);
    target->program = fetch_number(match, "program", absent);
    target->any_program = target->program == absent;
    target->kernel = g_match_info_fetch_named(match, "kernel");
    target->argument = g_match_info_fetch_named(match, "argument");
    target->all_launches = fetch_number(match, "first", absent) == absent;
    target->first = fetch_number(match, "first", 0);
    target->last = fetch_number(match, "last", target->all_launches ? absent : target->first);
    target->step = fetch_number(match, "step", 1);
    if (target->last < target->first || !target->step)
        return clr_fail(err, CLR_BAD_INPUT,
                        "its launches must count upwards, as in @3-9 or @0-99:3");
    return 0;
}

void clr_target_clear(struct clr_target *target)
{
    g_free(target->kernel);
    g_free(target->argument);
}

bool clr_target_names(const struct clr_target *target, const struct clr_kernel *kernel)
{
    return strcmp(target->kernel, kernel->name) == 0 &&
           (target->any_program || target->program == kernel->program->number);
}

bool clr_target_selects(const struct clr_target *target, uint64_t launch)
{
    return launch >= target->first && launch <= target->last &&
           (launch - target->first) % target->step == 0;
}

bool clr_target_find_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                              size_t *index)
{
    guint64 number;

    if (g_ascii_string_to_unsigned(target->argument, 10, 0, CLR_MAX_PARAMS, &number, NULL)) {
        *index = number;
        return number < kernel->count;
    }
    for (*index = 0; *index < kernel->count; ++*index)
        if (strcmp(kernel->params[*index].name, target->argument) == 0)
            return true;
    return false;
}
