#include "patch/target.h"

#include "base/texts.h"

#define PROGRAM "((?<program>\\d{1,18})/)?"
#define KERNEL \
    PROGRAM "(?<kernel>[^.@/:]+)" \
            "(@(?<first>\\d{1,18})(-(?<last>\\d{1,18})(:(?<step>\\d{1,18}))?)?)?"
#define PATH "(?<path>(\\.\\w+|\\[\\d{1,18}\\])*)"

/* Each kind: what it starts with, what follows, and how a message shows it. */
static const struct {
    const char *prefix, *pattern, *example;
} forms[] = {
    [CLR_TARGET_ARGUMENT] = {"", KERNEL "\\.(?<name>[^.\\[]+)" PATH,
                             "KERNEL.ARG, KERNEL@3-9.ARG.FIELD, local-size:KERNEL, "
                             "global-size:KERNEL, define:NAME, options, constant:NAME, text:OLD "
                             "or source:N"},
    [CLR_TARGET_LOCAL_SIZE] = {"local-size:", KERNEL "(?<path>\\.[xyz])?",
                               "local-size:KERNEL or local-size:KERNEL.x"},
    [CLR_TARGET_GLOBAL_SIZE] = {"global-size:", KERNEL "(?<path>\\.[xyz])?",
                                "global-size:KERNEL or global-size:KERNEL.x"},
    [CLR_TARGET_SOURCE] = {"source:", "(?<program>\\d{1,18})", "source:N for program N"},
    [CLR_TARGET_TEXT] = {"text:", "(?<name>.+)", "text:OLD"},
    [CLR_TARGET_OPTIONS] = {"options", "", ""},
    [CLR_TARGET_MORE_OPTIONS] = {"options+", "", ""},
    [CLR_TARGET_DEFINE] = {"define:",
                           PROGRAM "(?<name>[A-Za-z_*?][\\w*?]*)(?<path>\\([\\w, .]*\\))?",
                           "define:NAME"},
    [CLR_TARGET_CONSTANT] = {"constant:", PROGRAM "(?<name>[\\w*?]+)" PATH,
                             "constant:NAME or constant:NAME.FIELD"},
};

static const char *after_program(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits && text[digits] == '/' ? text + digits + 1 : text;
}

enum clr_target_kind clr_target_kind_of(const char *text)
{
    text = after_program(text);
    for (size_t kind = CLR_COUNT(forms) - 1; kind > CLR_TARGET_ARGUMENT; kind--) {
        size_t length = strlen(forms[kind].prefix);

        if (g_ascii_strncasecmp(text, forms[kind].prefix, length) == 0 &&
            (*forms[kind].pattern || !text[length]))
            return (enum clr_target_kind)kind;
    }
    return CLR_TARGET_ARGUMENT;
}

char *clr_split_assignment(const char *text, const char **value, struct clr_error *err)
{
    GString *target = g_string_new(NULL);
    const char *at = text + strspn(text, " \t");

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
    if (clr_target_kind_of(target->str) != CLR_TARGET_TEXT)
        g_strchomp(target->str);
    return g_string_free(target, false);
}

char *clr_join_assignment(const char *target, const char *value)
{
    GString *text = g_string_new(target);

    g_string_replace(text, "=", "\\=", 0);
    g_string_append_printf(text, "=%s", value);
    return g_string_free(text, false);
}

static char *fetch_text(const GMatchInfo *match, const char *group)
{
    char *text = g_match_info_fetch_named(match, group);

    return text ? text : g_strdup("");
}

static uint64_t fetch_number(const GMatchInfo *match, const char *group, uint64_t absent)
{
    g_autofree char *digits = fetch_text(match, group);

    return *digits ? g_ascii_strtoull(digits, NULL, 10) : absent;
}

int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err)
{
    const uint64_t absent = UINT64_MAX;
    enum clr_target_kind kind = clr_target_kind_of(text);
    const char *rest = after_program(text);
    g_autofree char *pattern = g_strconcat("^", forms[kind].pattern, "\\z", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    *target = (struct clr_target){.kind = kind};
    if (!g_regex_match(regex, rest + strlen(forms[kind].prefix), 0, &match))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is not a target; write %s, with the names from `clreplay info`",
                        text, forms[kind].example);
    target->program = fetch_number(
        match, "program", rest > text ? MIN(g_ascii_strtoull(text, NULL, 10), absent - 1) : absent);
    target->any_program = target->program == absent;
    target->kernel = clr_targets_program(kind) ? NULL : fetch_text(match, "kernel");
    target->name = fetch_text(match, "name");
    target->path = fetch_text(match, "path");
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
    g_free(target->name);
    g_free(target->path);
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

bool clr_target_selects(const struct clr_target *target, uint64_t launch)
{
    return launch >= target->first && launch <= target->last &&
           (launch - target->first) % target->step == 0;
}

bool clr_target_names_argument(const struct clr_target *target, const struct clr_kernel *kernel,
                               size_t index)
{
    guint64 number;

    if (g_ascii_string_to_unsigned(target->name, 10, 0, CLR_MAX_PARAMS, &number, NULL))
        return number == index;
    return clr_glob_matches(target->name, kernel->params[index].name);
}
