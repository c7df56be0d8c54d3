#include "patch/target.h"

#include "clc/declared.h"
#include "patch/kinds.h"
#include "patch/literal.h"

#define PROGRAM "((?<program>\\d{1,18})/)?"
#define NUMBERS "(@(?<first>\\d{1,18})(-(?<last>\\d{1,18})(:(?<step>\\d{1,18}))?)?)?"
#define KERNEL PROGRAM "(?<kernel>[^.@/:]+|(?=@))" NUMBERS
#define PATH "(?<path>(\\.\\w+|\\[\\d{1,18}\\])*)"

enum { ANY_FORM = 0xff, SOURCE = 1 << CLR_FORM_SOURCE };

/* A new kind is a row here, with its functions. Those without a prefix come last. */
static const struct clr_patch_kind kinds[] = {
    {.prefix = "local-size:",
     .pattern = KERNEL "(?<path>\\.[xyz])?",
     .example = "local-size:KERNEL or local-size:KERNEL.x",
     .bind = clr_bind_range,
     .edit = clr_edit_range,
     .read = clr_read_range,
     .short_name = "local_size",
     .range_member = offsetof(struct clr_range, local)},
    {.prefix = "global-size:",
     .pattern = KERNEL "(?<path>\\.[xyz])?",
     .example = "global-size:KERNEL or global-size:KERNEL.x",
     .bind = clr_bind_range,
     .edit = clr_edit_range,
     .read = clr_read_range,
     .short_name = "global_size",
     .range_member = offsetof(struct clr_range, global)},
    {.prefix = "source:",
     .pattern = "(?<program>\\d{1,18})",
     .example = "source:N for program N",
     .syntax = CLR_TAKES_SOURCE_FILE,
     .apply = clr_apply_source,
     .forms = ANY_FORM & ~(1 << CLR_FORM_LINKED)},
    {.prefix = "text:",
     .pattern = "(?<name>.+)",
     .example = "text:OLD",
     .syntax = CLR_TAKES_ANY_TEXT,
     .apply = clr_apply_text,
     .order = 1,
     .forms = SOURCE,
     .noun = "the text"},
    {.prefix = "options",
     .pattern = "",
     .syntax = CLR_TAKES_OPTIONS,
     .apply = clr_apply_options,
     .order = 2,
     .forms = ANY_FORM & ~(1 << CLR_FORM_BINARY)},
    {.prefix = "options+",
     .pattern = "",
     .syntax = CLR_TAKES_OPTIONS,
     .apply = clr_apply_more_options,
     .order = 2,
     .forms = ANY_FORM & ~(1 << CLR_FORM_BINARY)},
    {.prefix = "define:",
     .pattern = PROGRAM "(?<name>[A-Za-z_*?][\\w*?]*)(?<path>\\([\\w, .]*\\))?",
     .example = "define:NAME",
     .syntax = CLR_TAKES_LINE,
     .apply = clr_apply_define,
     .order = 3,
     .forms = SOURCE,
     .noun = "the macro",
     .recorded_text = clr_macro_text},
    {.prefix = "constant:",
     .pattern = PROGRAM "(?<name>[\\w*?]+)" PATH,
     .example = "constant:NAME or constant:NAME.FIELD",
     .apply = clr_apply_constant,
     .order = 4,
     .forms = SOURCE,
     .noun = "the program-scope constant"},
    {.prefix = "fill:",
     .pattern = "(?<name>\\w+)" NUMBERS "(?<path>\\[\\d{1,3}\\])?",
     .example = "fill:float, fill:int@3 or fill:float@0-9[2]",
     .is_fill = true},
    {.prefix = "write",
     .pattern = "(?<first>\\d{1,9})(-(?<last>\\d{1,9}))?",
     .example = "write0, or write0-2 for several inputs from one file",
     .syntax = CLR_TAKES_INPUT},
    {.prefix = "layout:",
     .pattern = "(?i)write(?<first>\\d{1,9})",
     .example = "layout:write0",
     .syntax = CLR_TAKES_LAYOUT},
    {.prefix = "",
     .pattern = KERNEL "\\.(?<name>[^.\\[]+)" PATH,
     .example =
         "KERNEL.ARG, KERNEL@3-9.ARG.FIELD, @LAUNCH.ARG, local-size:KERNEL, global-size:KERNEL, "
         "define:NAME, options, constant:NAME, text:OLD, source:N or write0",
     .bind = clr_bind_arguments,
     .edit = clr_edit_argument,
     .read = clr_read_argument},
    /* Its whole name decides, so no search by prefix gets here. */
    {.prefix = "", .pattern = "\\w+", .is_variable = true},
};

static const char *after_program(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits && text[digits] == '/' ? text + digits + 1 : text;
}

static bool is_numbered(const char *name, const char *prefix)
{
    const char *digits = clr_after_prefix(name, prefix);

    return digits && *digits && !digits[strspn(digits, "0123456789")];
}

bool clr_is_variable(const char *target)
{
    return (g_ascii_isalpha(*target) || *target == '_') &&
           !target[strspn(target, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] &&
           g_ascii_strcasecmp(target, "options") != 0 && !is_numbered(target, "write");
}

const struct clr_patch_kind *clr_target_kind_of(const char *text)
{
    if (clr_is_variable(text))
        return &kinds[CLR_COUNT(kinds) - 1];
    for (const struct clr_patch_kind *kind = kinds;; kind++) {
        const char *rest = clr_after_prefix(after_program(text), kind->prefix);

        /* A kernel's name may start with "write" too. */
        if (rest && kind->syntax == CLR_TAKES_INPUT &&
            (!g_ascii_isdigit(*rest) || strchr(rest, '.')))
            continue;
        if (rest && (*kind->pattern || !*rest))
            return kind;
    }
}

char *clr_target_of_short_name(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(kinds); i++)
        if (kinds[i].short_name && g_str_has_prefix(name, kinds[i].short_name))
            return g_strconcat(kinds[i].prefix, "*", name + strlen(kinds[i].short_name), NULL);
    return NULL;
}

char *clr_split_assignment(const char *text, const char **value, struct clr_error *err)
{
    GString *target = g_string_new(NULL);
    const char *at = text + strspn(text, " \t");

    for (; *at && *at != '='; at++) {
        if (at[0] == '\\' && at[1] == '=')
            at++;
        g_string_append_c(target, *at);
    }
    if (!*at) {
        g_string_free(target, true);
        clr_error_set(err, CLR_BAD_INPUT, "it has no =; write the name, =, and then the value");
        return NULL;
    }
    *value = at + 1;
    if (clr_target_kind_of(target->str)->syntax != CLR_TAKES_ANY_TEXT)
        g_strchomp(target->str);
    return g_string_free(target, false);
}

int clr_check_assignment(const char *text, struct clr_error *err)
{
    const char *value;
    g_autofree char *spelling = clr_split_assignment(text, &value, err);
    struct clr_target target = {0};
    int status = spelling ? clr_target_parse(&target, spelling, err) : -1;

    clr_target_clear(&target);
    return status;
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

/* It is compiled only once, since that takes longer than all else in a warm run. */
static const GRegex *regex_of(const struct clr_patch_kind *kind)
{
    static GRegex *regexes[CLR_COUNT(kinds)];
    GRegex **regex = &regexes[kind - kinds];

    if (g_once_init_enter(regex)) {
        g_autofree char *pattern = g_strconcat("^", kind->pattern, "\\z", NULL);

        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
    }
    return *regex;
}

/* Reports say "launch 7", and no kernel has such a name. */
static void take_launch_number(struct clr_target *target)
{
    const char *words = clr_after_prefix(target->kernel, "launch ");
    guint64 number;

    target->is_by_number = !*target->kernel;
    if (words && target->all_launches &&
        g_ascii_string_to_unsigned(words, 10, 0, INT64_MAX, &number, NULL)) {
        target->is_by_number = true;
        target->all_launches = false;
        target->first = target->last = number;
    }
    if (target->is_by_number) {
        g_free(target->kernel);
        target->kernel = g_strdup("*");
    }
}

int clr_target_parse(struct clr_target *target, const char *text, struct clr_error *err)
{
    const uint64_t absent = UINT64_MAX;
    const struct clr_patch_kind *kind = clr_target_kind_of(text);
    const char *rest = after_program(text);
    g_autoptr(GMatchInfo) match = NULL;

    *target = (struct clr_target){.kind = kind};
    if (!g_regex_match(regex_of(kind), rest + strlen(kind->prefix), 0, &match))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is not a target; write %s, with the names from `clreplay info`",
                        text, kind->example);
    target->program = fetch_number(
        match, "program", rest > text ? MIN(g_ascii_strtoull(text, NULL, 10), absent - 1) : absent);
    target->any_program = target->program == absent;
    target->kernel = fetch_text(match, "kernel");
    target->name = fetch_text(match, "name");
    target->path = fetch_text(match, "path");
    target->all_launches = fetch_number(match, "first", absent) == absent;
    target->first = fetch_number(match, "first", 0);
    target->last = fetch_number(match, "last", target->all_launches ? absent : target->first);
    target->step = fetch_number(match, "step", 1);
    if (clr_targets_launch(kind))
        take_launch_number(target);
    if (target->last < target->first || !target->step)
        return clr_fail(err, CLR_BAD_INPUT,
                        clr_targets_input(kind)
                            ? "its inputs must count upwards, as in write0-2"
                            : "its launches must count upwards, as in @3-9 or @0-99:3");
    return 0;
}

void clr_target_clear(struct clr_target *target)
{
    g_free(target->kernel);
    g_free(target->name);
    g_free(target->path);
}
