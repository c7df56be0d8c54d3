#include "points/restriction.h"

#include "patch/formula.h"
#include "patch/literal.h"
#include "patch/suggest.h"
#include "patch/target.h"
#include "patch/variables.h"

struct input {
    size_t target;     /* among the axes, and then the sets */
    size_t part;       /* 1 + the dimension of a size such as 16x8, or 0 */
    const char *fixed; /* NULL for an axis */
};

struct restriction {
    const char *text;
    struct clr_formula *formula;
    struct input inputs[CLR_MAX_INPUTS];
};

static void free_restriction(void *restriction)
{
    clr_formula_free(((struct restriction *)restriction)->formula);
    g_free(restriction);
}

/* TILE for define:TILE, radius for blur.radius, and local_size for local-size:blur. */
static bool is_short_for(const char *name, const char *target)
{
    const char *short_name = clr_target_kind_of(target)->short_name;
    size_t before = strlen(target) - MIN(strlen(name), strlen(target));

    if (short_name)
        return strcmp(name, short_name) == 0;
    return before && strchr(".:/", target[before - 1]) && strcmp(target + before, name) == 0;
}

/* Returns how many targets the name may mean. Of equal ones, an axis wins. */
static size_t find_target(const GPtrArray *targets, const char *name, size_t *index)
{
    size_t count = 0;

    for (guint i = 0; i < targets->len; i++) {
        bool is_exact = strcmp(name, targets->pdata[i]) == 0;

        if (is_exact || (is_short_for(name, targets->pdata[i]) &&
                         (!count || strcmp(targets->pdata[*index], targets->pdata[i]) != 0))) {
            *index = i;
            count++;
        }
        if (is_exact)
            return 1;
    }
    return count;
}

static int find_input(const GPtrArray *targets, const char *name, struct input *input,
                      struct clr_error *err)
{
    size_t count = find_target(targets, name, &input->target);
    g_autofree char *other = NULL;

    if (!count && g_regex_match_simple("size.*\\.[xyz]$", name, G_REGEX_RAW, 0)) {
        other = g_strndup(name, strlen(name) - 2);
        input->part = (size_t)(name[strlen(name) - 1] - 'x') + 1;
        count = find_target(targets, other, &input->target);
        g_free(other);
    }
    other = clr_suggest_names(name, targets);
    if (count == 1)
        return 0;
    return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is %s that the sweep varies or sets; %s", name,
                    count ? "more than one target" : "no target", other);
}

static int compile(struct restriction *restriction, const GPtrArray *targets,
                   const GPtrArray *values, GHashTable *variables, struct clr_error *err)
{
    const GPtrArray *names;

    restriction->formula = clr_formula_with_variables(restriction->text, targets, variables, err);
    if (!restriction->formula)
        return -1;
    names = clr_formula_inputs(restriction->formula);
    for (guint i = 0; i < names->len; i++) {
        if (find_input(targets, names->pdata[i], &restriction->inputs[i], err) < 0)
            return -1;
        restriction->inputs[i].fixed = values->pdata[restriction->inputs[i].target];
    }
    return 0;
}

GPtrArray *clr_restrictions_new(struct clr_texts where, struct clr_texts axes,
                                struct clr_texts sets, struct clr_error *err)
{
    g_autoptr(GPtrArray) restrictions = g_ptr_array_new_with_free_func(free_restriction);
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GHashTable) variables = clr_variables_of(sets);

    for (size_t i = 0; i < axes.count; i++) {
        g_ptr_array_add(targets, g_strdup(axes.items[i]));
        g_ptr_array_add(values, NULL);
        g_hash_table_remove(variables, axes.items[i]);
    }
    for (size_t i = sets.count; i > 0; i--) {
        const char *value;
        char *target = clr_split_assignment(sets.items[i - 1], &value, err);

        if (target) {
            g_ptr_array_add(targets, target);
            g_ptr_array_add(values, (void *)value);
        }
    }
    for (size_t i = 0; i < where.count; i++) {
        struct restriction *restriction = g_new0(struct restriction, 1);

        g_ptr_array_add(restrictions, restriction);
        restriction->text = where.items[i];
        if (compile(restriction, targets, values, variables, err) < 0) {
            clr_error_prefix(err, "--where %s", restriction->text);
            return NULL;
        }
    }
    return g_steal_pointer(&restrictions);
}

static int read_input(const struct input *input, const char *const *values,
                      struct clr_number *number, struct clr_error *err)
{
    const char *text = input->fixed ? input->fixed : values[input->target];
    g_auto(GStrv) sizes = input->part ? g_strsplit_set(text, "xX", 0) : NULL;

    if (sizes)
        text = input->part <= g_strv_length(sizes) ? sizes[input->part - 1] : "1";
    return clr_parse_number(text, number, err);
}

int clr_restrictions_hold(const GPtrArray *restrictions, const char *const *values, bool *hold,
                          struct clr_error *err)
{
    struct clr_number numbers[CLR_MAX_INPUTS];
    struct clr_number result;

    *hold = true;
    for (guint i = 0; *hold && i < restrictions->len; i++) {
        const struct restriction *restriction = restrictions->pdata[i];
        int status = 0;

        for (guint j = 0; status == 0 && j < clr_formula_inputs(restriction->formula)->len; j++)
            status = read_input(&restriction->inputs[j], values, &numbers[j], err);
        if (status < 0 ||
            clr_formula_evaluate(restriction->formula, numbers, false, &result, err) < 0)
            return clr_fail_in(err, "--where %s", restriction->text);
        *hold = clr_number_real(result) != 0;
    }
    return 0;
}
