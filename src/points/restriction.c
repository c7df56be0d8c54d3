#include "points/restriction.h"

#include "patch/formula.h"
#include "points/point_names.h"

struct restriction {
    const char *text;
    struct clr_formula *formula;
    struct clr_point_name inputs[CLR_MAX_INPUTS];
};

static void free_restriction(void *restriction)
{
    clr_formula_free(((struct restriction *)restriction)->formula);
    g_free(restriction);
}

static int compile(struct restriction *restriction, const struct clr_point_names *names,
                   struct clr_error *err)
{
    const GPtrArray *inputs;

    restriction->formula =
        clr_formula_with_variables(restriction->text, names->targets, names->variables, err);
    if (!restriction->formula)
        return -1;
    inputs = clr_formula_inputs(restriction->formula);
    for (guint i = 0; i < inputs->len; i++)
        if (clr_point_name_find(names, inputs->pdata[i], &restriction->inputs[i], err) < 0)
            return -1;
    return 0;
}

GPtrArray *clr_restrictions_new(struct clr_texts where, struct clr_texts axes,
                                struct clr_texts sets, struct clr_error *err)
{
    GPtrArray *restrictions = g_ptr_array_new_with_free_func(free_restriction);
    struct clr_point_names names = clr_point_names_new(axes, sets);

    for (size_t i = 0; restrictions && i < where.count; i++) {
        struct restriction *restriction = g_new0(struct restriction, 1);

        g_ptr_array_add(restrictions, restriction);
        restriction->text = where.items[i];
        if (compile(restriction, &names, err) < 0) {
            clr_error_prefix(err, "--where %s", restriction->text);
            g_clear_pointer(&restrictions, g_ptr_array_unref);
        }
    }
    clr_point_names_clear(&names);
    return restrictions;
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
            status = clr_point_name_read(&restriction->inputs[j], values, &numbers[j], err);
        if (status < 0 ||
            clr_formula_evaluate(restriction->formula, numbers, false, &result, err) < 0)
            return clr_fail_in(err, "--where %s", restriction->text);
        *hold = clr_number_real(result) != 0;
    }
    return 0;
}
