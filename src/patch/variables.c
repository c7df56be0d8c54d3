#include "patch/variables.h"

#include "patch/formula.h"
#include "patch/literal.h"
#include "patch/target.h"

const char *clr_expression_in(const char *value)
{
    static const char *const prefixes[] = {"expr:", "local:expr:", "zeros:expr:"};

    for (size_t i = 0; value && i < CLR_COUNT(prefixes); i++) {
        const char *expression = clr_after_prefix(value + strspn(value, " \t"), prefixes[i]);

        if (expression)
            return expression;
    }
    return NULL;
}

GHashTable *clr_name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* A word of a longer target, as in blur.radius or define:TILE, is none, and nor is a function. */
void clr_add_bare_names(GHashTable *names, const char *expression)
{
    static const char pattern[] = "(?:local-size|global-size|define|constant):[\\w*?]+|"
                                  "(?<![\\w.])([A-Za-z_]\\w*+)(?![.@[]|\\s*\\()";
    static GRegex *regex;
    g_autoptr(GMatchInfo) match = NULL;

    if (!expression)
        return;
    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    for (g_regex_match(regex, expression, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        if (g_match_info_get_match_count(match) > 1)
            g_hash_table_add(names, g_match_info_fetch(match, 1));
}

void clr_add_names_of_patches(GHashTable *names, struct clr_texts assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *value = NULL;

        g_free(clr_split_assignment(assignments.items[i], &value, &ignored));
        clr_add_bare_names(names, clr_expression_in(value));
    }
}

void clr_variables_add(GHashTable *variables, const char *name, const char *value)
{
    g_hash_table_insert(variables, g_strdup(name), g_strstrip(g_strdup(value)));
}

GHashTable *clr_variables_of(struct clr_texts assignments)
{
    GHashTable *variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, &ignored);

        if (target && clr_is_variable(target))
            clr_variables_add(variables, target, value);
    }
    return variables;
}

int clr_check_variable_name(const char *name, GHashTable *used, struct clr_error *err)
{
    static const char *const of_expressions[] = {
        "recorded",   "local_size", "global_size", "true", "false", "pi", "huge",
        "maxinteger", "mininteger", "and",         "or",   "not",   NULL};
    static const char *const of_results[] = {"point", "status", "device", "time", "spread", NULL};

    if (g_strv_contains(of_expressions, name) || g_strv_contains(of_results, name))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" has a meaning of its own in %s; give the variable another name",
                        name, g_strv_contains(of_results, name) ? "result files" : "expressions");
    if (g_hash_table_contains(used, name))
        return 0;
    return clr_fail(err, CLR_BAD_INPUT,
                    "\"%s\" is not a target, and nothing uses it as a variable; write a target "
                    "such as KERNEL.%s or define:%s, with the names from `clreplay info`, or use "
                    "it in an expr:, or as {%s} in the command of a sweep",
                    name, name, name, name);
}

/* Returns a formula whose inputs are all variables that are no expressions, or NULL. */
static struct clr_formula *formula_of(GHashTable *variables, const char *expression,
                                      struct clr_error *err)
{
    struct clr_formula *formula =
        clr_formula_with_variables(expression, &(GPtrArray){0}, variables, err);
    const GPtrArray *names = clr_formula_inputs(formula);

    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_contains(variables, names->pdata[i]))
            continue;
        clr_error_set(err, CLR_BAD_INPUT,
                      "\"%s\" is no variable, and a variable can follow only other variables",
                      (char *)names->pdata[i]);
        clr_formula_free(formula);
        return NULL;
    }
    return formula;
}

int clr_check_variable_value(GHashTable *variables, const char *value, struct clr_error *err)
{
    const char *expression = clr_after_prefix(value + strspn(value, " \t"), "expr:");
    struct clr_formula *formula = expression ? formula_of(variables, expression, err) : NULL;
    bool is_good = !expression || formula;

    clr_formula_free(formula);
    return is_good ? 0 : -1;
}

int clr_check_variables(struct clr_texts assignments, struct clr_error *err)
{
    g_autoptr(GHashTable) variables = clr_variables_of(assignments);
    g_autoptr(GHashTable) used = clr_name_set_new();

    if (!g_hash_table_size(variables))
        return 0;
    clr_add_names_of_patches(used, assignments);
    for (size_t i = 0; i < assignments.count; i++) {
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, err);

        if (target && clr_is_variable(target) &&
            (clr_check_variable_name(target, used, err) < 0 ||
             clr_check_variable_value(variables, value, err) < 0))
            return clr_fail_in(err, "--set %s", assignments.items[i]);
    }
    return 0;
}

char *clr_variable_text(GHashTable *variables, const char *name, struct clr_error *err)
{
    const char *value = g_hash_table_lookup(variables, name);
    const char *path = clr_after_prefix(value, "file:");
    struct clr_number inputs[CLR_MAX_INPUTS];
    struct clr_number result;
    struct clr_formula *formula;
    char text[CLR_NUMBER_TEXT];
    int status;

    if (!clr_after_prefix(value, "expr:"))
        return g_strdup(path ? path : value);
    formula = formula_of(variables, clr_after_prefix(value, "expr:"), err);
    status = formula ? 0 : -1;
    for (guint i = 0; status == 0 && i < clr_formula_inputs(formula)->len; i++)
        status = clr_parse_number(
            g_hash_table_lookup(variables, clr_formula_inputs(formula)->pdata[i]), &inputs[i], err);
    if (status == 0)
        status = clr_formula_evaluate(formula, inputs, false, &result, err);
    clr_formula_free(formula);
    if (status == 0)
        return g_strdup(clr_number_text(result, text));
    clr_error_prefix(err, "%s=%s", name, value);
    return NULL;
}
