#include "verify/tolerances.h"

#include "base/texts.h"
#include "graph/resolve/catalog.h"

#include <math.h>

static const char *const option_names[CLR_BOUND_KINDS] = {"--ulp", "--rtol", "--atol"};

void clr_tolerances_clear(struct clr_tolerances *tolerances)
{
    g_clear_pointer(&tolerances->bounds, g_array_unref);
}

static size_t count_bounds(const struct clr_tolerances *tolerances)
{
    return tolerances->bounds ? tolerances->bounds->len : 0;
}

static const struct clr_bound *bound_at(const struct clr_tolerances *tolerances, size_t index)
{
    return &g_array_index(tolerances->bounds, struct clr_bound, index);
}

static bool parse_bound(struct clr_bound *bound, const char *item)
{
    const char *equals = strchr(item, '=');
    const char *number = equals ? equals + 1 : item;
    g_autofree char *pattern = equals ? g_strndup(item, (size_t)(equals - item)) : NULL;
    char *end;

    bound->text = clr_intern(item);
    bound->kernels = clr_intern(pattern);
    bound->value = g_ascii_strtod(number, &end);
    return equals != item && *number && !*end && isfinite(bound->value) && bound->value >= 0;
}

int clr_tolerances_add(struct clr_tolerances *tolerances, enum clr_bound_kind kind,
                       const char *list, struct clr_error *err)
{
    g_auto(GStrv) items = g_strsplit(list ? list : "", ",", 0);

    if (!tolerances->bounds)
        tolerances->bounds = g_array_new(false, false, sizeof(struct clr_bound));
    for (char **item = items; *item; item++) {
        struct clr_bound bound = {.kind = kind};

        /* Only the first may be a bare number, so that a decimal comma is an error. */
        if (!parse_bound(&bound, *item) || (!bound.kernels && item != items))
            return clr_fail(
                err, CLR_BAD_INPUT,
                "%s %s: it takes a number from 0 up, such as 4 or 1e-6, or KERNEL=NUMBER",
                option_names[kind], list);
        g_array_append_val(tolerances->bounds, bound);
    }
    return 0;
}

int clr_tolerances_set_type(struct clr_tolerances *tolerances, const char *type,
                            struct clr_error *err)
{
    tolerances->bytes_as = clr_type_parse(type).scalar;
    if (type && *type && !tolerances->bytes_as)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--type %s: it takes an OpenCL number type, such as float", type);
    return 0;
}

/* Returns NULL if no item of that kind applies. */
static const struct clr_bound *find_bound(const struct clr_tolerances *tolerances,
                                          enum clr_bound_kind kind, const char *kernel)
{
    const struct clr_bound *general = NULL;
    const struct clr_bound *particular = NULL;

    for (size_t i = 0; i < count_bounds(tolerances); i++) {
        const struct clr_bound *bound = bound_at(tolerances, i);

        if (bound->kind != kind)
            continue;
        if (!bound->kernels)
            general = bound;
        else if (kernel && clr_glob_matches(bound->kernels, kernel))
            particular = bound;
    }
    return particular ? particular : general;
}

char *clr_tolerances_list(const struct clr_tolerances *tolerances, enum clr_bound_kind kind)
{
    const struct clr_bound *general = find_bound(tolerances, kind, NULL);
    GString *list = g_string_new(general ? general->text : NULL);

    for (size_t i = 0; i < count_bounds(tolerances); i++) {
        const struct clr_bound *bound = bound_at(tolerances, i);

        if (bound->kind == kind && bound->kernels)
            g_string_append_printf(list, "%s%s", list->len ? "," : "", bound->text);
    }
    return g_string_free(list, !list->len);
}

/* A rule without lanes leaves nothing for earlier ones. Any past the limit are dropped, which is
 * the strictest. */
static void add_rules(struct clr_bounds *bounds, struct clr_rules rules, bool is_for_outputs,
                      const char *kernel, const char *argument)
{
    for (size_t i = rules.count; i-- && bounds->rule_count < CLR_MAX_RULES;) {
        if (bounds->rule_count && !bounds->rules[bounds->rule_count - 1]->lanes)
            return;
        if (rules.items[i].is_for_outputs == is_for_outputs &&
            clr_rule_matches(&rules.items[i], kernel, argument))
            bounds->rules[bounds->rule_count++] = &rules.items[i];
    }
}

struct clr_bounds clr_bounds_for(const struct clr_tolerances *tolerances, const char *kernel,
                                 const char *argument)
{
    struct clr_bounds bounds = {0};
    double *values[CLR_BOUND_KINDS] = {&bounds.ulp, &bounds.relative, &bounds.absolute};

    for (enum clr_bound_kind kind = 0; kind < CLR_BOUND_KINDS; kind++) {
        const struct clr_bound *bound = find_bound(tolerances, kind, kernel);

        if (bound) {
            bounds.given = true;
            *values[kind] = bound->value;
        }
    }
    if (!tolerances->is_for_commands)
        add_rules(&bounds, tolerances->rules, true, kernel, argument);
    add_rules(&bounds, tolerances->rules, false, kernel, argument);
    return bounds;
}

/* Adds the interned names that are not there yet. False if the trace cannot be read. */
static bool add_kernel_names(GPtrArray *names, const char *trace)
{
    struct clr_error unreadable;
    struct clr_reader *reader = clr_reader_open(trace, &unreadable);
    struct clr_catalog catalog = {0};
    bool is_read = reader && clr_catalog_read(&catalog, reader, &unreadable) == 0;

    for (guint i = 0; is_read && i < catalog.kernels->len; i++) {
        const struct clr_kernel_entry *entry = catalog.kernels->pdata[i];

        if (!g_ptr_array_find(names, entry->kernel->name, NULL))
            g_ptr_array_add(names, (void *)entry->kernel->name);
    }
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
    return is_read;
}

static const struct clr_bound *find_unmatched(const struct clr_tolerances *tolerances,
                                              const GPtrArray *names)
{
    for (size_t i = 0; i < count_bounds(tolerances); i++) {
        const struct clr_bound *bound = bound_at(tolerances, i);
        bool matches = !bound->kernels;

        for (guint j = 0; j < names->len && !matches; j++)
            matches = clr_glob_matches(bound->kernels, names->pdata[j]);
        if (!matches)
            return bound;
    }
    return NULL;
}

int clr_tolerances_check_kernels(const struct clr_tolerances *tolerances, const char *const *traces,
                                 size_t count, struct clr_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    g_autofree char *listed = NULL;
    const struct clr_bound *unmatched;

    for (size_t i = 0; i < count && find_unmatched(tolerances, names); i++)
        if (!add_kernel_names(names, traces[i]))
            return 0;
    unmatched = find_unmatched(tolerances, names);
    if (!unmatched)
        return 0;
    listed = g_strjoinv(", ", (char **)names->pdata);
    return clr_fail(err, CLR_BAD_INPUT, "%s %s: no kernel matches \"%s\"; the %s %.600s",
                    option_names[unmatched->kind], unmatched->text, unmatched->kernels,
                    count == 1 ? "trace launches" : "traces launch", *listed ? listed : "none");
}
