#include "tools/run/unused_rules.h"

#include "base/texts.h"
#include "graph/resolve/catalog.h"
#include "verify/rules.h"

#include <CL/cl.h>

enum { MAX_DESCRIBED = 3, MAX_LISTED = 20 };

/* What the traces have for one rule. */
struct use {
    bool is_used;
    const char *kernel, *buffers; /* The rule matches this kernel, which has only these. */
};

static bool takes_memory(const struct clr_param *param)
{
    return !param->address || param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL;
}

static void try_kernel(const struct clr_rule *rule, const struct clr_kernel *kernel,
                       struct use *use)
{
    g_autoptr(GString) buffers = NULL;

    if (use->is_used || !clr_glob_matches(rule->kernels, kernel->name))
        return;
    buffers = g_string_new(NULL);
    use->is_used = clr_rule_matches(rule, kernel->name, NULL);
    for (size_t i = 0; i < kernel->count; i++) {
        const char *name = clr_argument_name(kernel, i);

        if (!takes_memory(&kernel->params[i]))
            continue;
        use->is_used |= clr_rule_matches(rule, kernel->name, name);
        g_string_append_printf(buffers, "%s%s", buffers->len ? ", " : "", name);
    }
    use->kernel = kernel->name;
    use->buffers = clr_intern(buffers->len ? buffers->str : "none");
}

static bool try_trace(struct clr_rules rules, const char *trace, struct use *uses)
{
    struct clr_error unreadable;
    struct clr_reader *reader = clr_reader_open(trace, &unreadable);
    struct clr_catalog catalog = {0};
    bool is_read = reader && clr_catalog_read(&catalog, reader, &unreadable) == 0;

    for (guint i = 0; is_read && i < catalog.kernels->len; i++) {
        const struct clr_kernel_entry *entry = catalog.kernels->pdata[i];

        for (size_t j = 0; j < rules.count; j++)
            try_kernel(&rules.items[j], entry->kernel, &uses[j]);
    }
    clr_catalog_clear(&catalog);
    clr_reader_close(reader);
    return is_read;
}

static char *describe(const struct clr_rule *rule, const struct use *use)
{
    if (use->kernel)
        return g_strdup_printf("line %u of the bounds is not used: kernel %s can write no argument "
                               "\"%s\"; it has %.600s",
                               rule->line, use->kernel, rule->arguments, use->buffers);
    return g_strdup_printf("line %u of the bounds is not used: no kernel matches \"%s\"; "
                           "`clreplay info` lists those of a trace",
                           rule->line, rule->kernels);
}

static void note_unused(struct clr_rules rules, const struct use *uses, struct clr_notes notes)
{
    g_autoptr(GString) others = g_string_new("nor are these lines:");
    size_t unused = 0;

    for (size_t i = 0; i < rules.count; i++) {
        if (uses[i].is_used)
            continue;
        if (++unused <= MAX_DESCRIBED) {
            g_autofree char *note = describe(&rules.items[i], &uses[i]);

            clr_note(notes, note);
        } else if (unused <= MAX_LISTED) {
            g_string_append_printf(others, " %u", rules.items[i].line);
        }
    }
    if (unused > MAX_LISTED)
        g_string_append_printf(others, " and %zu more", unused - MAX_LISTED);
    if (unused > MAX_DESCRIBED)
        clr_note(notes, others->str);
}

void clr_note_unused_rules(const char *text, const char *const *traces, size_t count,
                           struct clr_notes notes)
{
    g_autofree struct use *uses = NULL;
    struct clr_rules rules;
    struct clr_error unused;

    if (clr_rules_intern(text, &rules, &unused) < 0 || !rules.count)
        return;
    uses = g_new0(struct use, rules.count);
    for (size_t i = 0; i < count; i++)
        if (!try_trace(rules, traces[i], uses))
            return;
    note_unused(rules, uses, notes);
}
