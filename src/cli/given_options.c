#include "cli/given_options.h"

static GSList *known; /* each GOptionEntry of the command */
static GArray *given;

static bool is_named(const GOptionEntry *entry, const char *option)
{
    return option[1] == '-' ? strcmp(entry->long_name, option + 2) == 0
                            : entry->short_name == option[1];
}

static gboolean list_option(const char *option, const char *value, void *unused, GError **error)
{
    (void)unused, (void)error;
    for (const GSList *link = known; link; link = link->next) {
        if (is_named(link->data, option)) {
            g_array_append_vals(given, &(struct given_option){link->data, g_strdup(value)}, 1);
            break;
        }
    }
    return true;
}

GOptionEntry *listing_entries(const GOptionEntry *entries)
{
    GArray *copies = g_array_new(true, false, sizeof *entries);

    given_options();
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        GOptionEntry copy = *entry;

        known = g_slist_append(known, (void *)entry);
        copy.flags &= ~G_OPTION_FLAG_REVERSE;
        copy.flags |=
            entry->arg == G_OPTION_ARG_NONE ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        copy.arg = G_OPTION_ARG_CALLBACK;
        copy.arg_data = __extension__(void *) list_option;
        g_array_append_val(copies, copy);
    }
    return (void *)g_array_free(copies, false);
}

const GArray *given_options(void)
{
    if (!given)
        given = g_array_new(false, false, sizeof(struct given_option));
    return given;
}

bool was_given(const char *name)
{
    for (guint i = 0; i < given_options()->len; i++)
        if (strcmp(g_array_index(given, struct given_option, i).entry->long_name, name) == 0)
            return true;
    return false;
}

bool is_overridden(const struct given_option *option)
{
    const struct given_option *end = (struct given_option *)(void *)given->data + given->len;
    bool is_list = option->entry->arg == G_OPTION_ARG_FILENAME_ARRAY ||
                   option->entry->arg == G_OPTION_ARG_CALLBACK;

    for (const struct given_option *later = option + 1; later < end; later++)
        if (later->entry == option->entry &&
            (!is_list || g_strcmp0(later->value, option->value) == 0))
            return true;
    return false;
}

int check_repeated_options(struct clr_error *err)
{
    /* A user may well expect both values of these to count. */
    static const char *const names[] = {"points", "known",    "minimize", "maximize",  "test",
                                        "kernel", "launches", "baseline", "candidate", NULL};
    const struct given_option *options = (void *)given_options()->data;

    for (guint i = 0; i < given->len; i++)
        for (guint j = 0; g_strv_contains(names, options[i].entry->long_name) && j < i; j++)
            if (options[j].entry == options[i].entry &&
                strcmp(options[j].value, options[i].value) != 0)
                return clr_fail(err, CLR_BAD_INPUT,
                                "--%s is given twice, as \"%s\" and \"%s\", and takes only one",
                                options[i].entry->long_name, options[j].value, options[i].value);
    return 0;
}
