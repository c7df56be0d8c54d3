/* --ulp, --rtol, --atol and --type. */
#include "cli/cli.h"
#include "verify/tolerances.h"

static struct clr_tolerances given;

/* The library takes the items of each kind as one list. */
static gboolean add_bound(const char *option, const char *value, void *unused, GError **error)
{
    char **lists[CLR_BOUND_KINDS] = {&replay_options.ulp, &replay_options.rtol,
                                     &replay_options.atol};
    enum clr_bound_kind kind = strcmp(option, "--ulp") == 0    ? CLR_BOUND_ULP
                               : strcmp(option, "--rtol") == 0 ? CLR_BOUND_RELATIVE
                                                               : CLR_BOUND_ABSOLUTE;
    struct clr_error err;

    (void)unused;
    if (!*value)
        clr_error_set(&err, CLR_BAD_INPUT, "%s has an empty value", option);
    if (!*value || clr_tolerances_add(&given, kind, value, &err) < 0) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, err.message);
        return false;
    }
    g_free(*lists[kind]);
    *lists[kind] = clr_tolerances_list(&given, kind);
    return true;
}

const GOptionEntry tolerance_option_entries[] = {
    {"ulp", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, __extension__(void *) add_bound,
     "Accept a real number this many representable values from the expected one; KERNEL=N is for "
     "what that kernel writes",
     "N"},
    {"rtol", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, __extension__(void *) add_bound,
     "Accept one within ATOL + RTOL * |recorded|", "RTOL"},
    {"atol", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, __extension__(void *) add_bound,
     "The same, for the absolute part", "ATOL"},
    {"type", 0, 0, G_OPTION_ARG_FILENAME, &replay_options.type,
     "Compare the outputs that kernels take as bytes or structs as this type", "TYPE"},
    {0},
};
