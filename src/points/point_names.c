#include "points/point_names.h"

#include "patch/literal.h"
#include "patch/suggest.h"
#include "patch/target.h"
#include "patch/variables.h"

struct clr_point_names clr_point_names_new(struct clr_texts axes, struct clr_texts sets)
{
    GPtrArray *targets = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *values = g_ptr_array_new();
    GHashTable *variables = clr_variables_of(sets);
    struct clr_error ignored;

    for (size_t i = 0; i < axes.count; i++) {
        g_ptr_array_add(targets, g_strdup(axes.items[i]));
        g_ptr_array_add(values, NULL);
        g_hash_table_remove(variables, axes.items[i]);
    }
    for (size_t i = sets.count; i > 0; i--) {
        const char *value;
        char *target = clr_split_assignment(sets.items[i - 1], &value, &ignored);

        if (target) {
            g_ptr_array_add(targets, target);
            g_ptr_array_add(values, (void *)value);
        }
    }
    return (struct clr_point_names){.targets = targets, .values = values, .variables = variables};
}

void clr_point_names_clear(struct clr_point_names *names)
{
    g_ptr_array_unref(names->targets);
    g_ptr_array_unref(names->values);
    g_hash_table_unref(names->variables);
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

int clr_point_name_find(const struct clr_point_names *names, const char *text,
                        struct clr_point_name *name, struct clr_error *err)
{
    const GPtrArray *targets = names->targets;
    size_t count = find_target(targets, text, &name->target);
    g_autofree char *other = NULL;

    if (!count && g_regex_match_simple("size.*\\.[xyz]$", text, G_REGEX_RAW, 0)) {
        other = g_strndup(text, strlen(text) - 2);
        name->part = (size_t)(text[strlen(text) - 1] - 'x') + 1;
        count = find_target(targets, other, &name->target);
        g_free(other);
    }
    other = clr_suggest_names(text, targets);
    if (count == 1) {
        name->fixed = names->values->pdata[name->target];
        return 0;
    }
    return clr_fail(err, CLR_BAD_INPUT, "\"%s\" is %s that the sweep varies or sets; %s", text,
                    count ? "more than one target" : "no target", other);
}

int clr_point_name_read(const struct clr_point_name *name, const char *const *values,
                        struct clr_number *number, struct clr_error *err)
{
    const char *text = name->fixed ? name->fixed : values[name->target];
    g_auto(GStrv) sizes = name->part ? g_strsplit_set(text, "xX", 0) : NULL;

    if (sizes)
        text = name->part <= g_strv_length(sizes) ? sizes[name->part - 1] : "1";
    return clr_parse_number(text, number, err);
}
