#include "tools/sweep/sweep_variables.h"

#include "patch/literal.h"
#include "patch/target.h"
#include "patch/variables.h"
#include "points/measure_text.h"
#include "tools/sweep/placeholders.h"

struct check {
    GHashTable *variables;
    GHashTable *in_expressions, *used;
    struct clr_error *err;
    int status;
};

static void add_names_of_formulas(GHashTable *names, const struct clr_sweep_options *options)
{
    for (const char *const *where = options->where; where && *where; where++)
        clr_add_bare_names(names, *where);
    for (const char *const *measure = options->measures; measure && *measure; measure++)
        clr_add_names_of_measure(names, *measure);
}

static void mark_given(GHashTable *names, const char *const *assignments)
{
    for (; assignments && *assignments; assignments++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(*assignments, &value, &ignored);

        if (target && g_hash_table_contains(names, target))
            g_hash_table_insert(names, g_steal_pointer(&target), NULL);
    }
}

GHashTable *clr_names_in_options(const struct clr_sweep_settings *settings)
{
    GHashTable *names = clr_names_in_command(&settings->options);

    add_names_of_formulas(names, &settings->options);
    clr_add_names_of_patches(names, clr_texts_of(settings->replay.patches));
    for (const char *const *vary = settings->options.vary; vary && *vary; vary++)
        clr_add_bare_names(names, strcasestr(*vary, "expr:"));
    mark_given(names, settings->replay.patches);
    mark_given(names, settings->options.vary);
    /* A result file serves as points, and {point} is never its first column. */
    g_hash_table_remove(names, "point");
    return names;
}

static void gather(void *context, const char *option, const char *target, const char *value)
{
    const struct check *check = context;

    (void)option;
    clr_add_bare_names(check->in_expressions, clr_expression_in(value));
    clr_add_bare_names(check->used, clr_expression_in(value));
    if (clr_is_variable(target))
        clr_variables_add(check->variables, target, value);
}

static int check_value(const struct check *check, const char *name, const char *value)
{
    g_autofree char *bare = g_strstrip(g_strdup(value));
    struct clr_number number;

    if (clr_check_variable_name(name, check->used, check->err) < 0)
        return -1;
    if (clr_after_prefix(bare, "expr:"))
        return clr_check_variable_value(check->variables, bare, check->err);
    if (g_hash_table_contains(check->in_expressions, name) &&
        clr_parse_number(bare, &number, check->err) < 0)
        return clr_fail(check->err, CLR_BAD_INPUT,
                        "an expression uses it, and \"%s\" is not a number", bare);
    return 0;
}

static void check_item(void *context, const char *option, const char *target, const char *value)
{
    struct check *check = context;

    if (check->status == 0 && clr_is_variable(target) && check_value(check, target, value) < 0)
        check->status = clr_fail_in(check->err, "%s %s", option, target);
}

/* They may be meant for awk or a shell, or be mistyped. */
static void note_other_braces(const struct clr_sweep *sweep, GHashTable *variables)
{
    g_autoptr(GHashTable) names = clr_names_in_command(&sweep->settings.options);
    GHashTableIter each;
    void *name;

    g_hash_table_remove(names, "point");
    g_hash_table_iter_init(&each, names);
    while (g_hash_table_iter_next(&each, &name, NULL)) {
        g_autofree char *note = g_strdup_printf(
            "{%s} names no variable, so the program gets it as it is", (char *)name);

        if (!g_hash_table_contains(variables, name))
            clr_note(sweep->session.notes, note);
    }
}

int clr_check_sweep_variables(const struct clr_sweep *sweep, struct clr_error *err)
{
    const struct clr_sweep_options *options = &sweep->settings.options;
    g_autoptr(GHashTable) variables = clr_variables_of((struct clr_texts){0});
    g_autoptr(GHashTable) in_expressions = clr_name_set_new();
    g_autoptr(GHashTable) used = clr_names_in_command(options);
    struct check check = {
        .variables = variables, .in_expressions = in_expressions, .used = used, .err = err};

    for (const char *const *entry = options->environment; entry && *entry; entry++)
        if (!strchr(*entry, '=') || **entry == '=')
            return clr_fail(err, CLR_BAD_INPUT, "--env %s: it takes NAME=TEXT", *entry);
    add_names_of_formulas(used, options);
    add_names_of_formulas(in_expressions, options);
    clr_sweep_each_value(sweep, gather, &check);
    note_other_braces(sweep, variables);
    clr_sweep_each_value(sweep, check_item, &check);
    return check.status;
}
