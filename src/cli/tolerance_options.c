/* --ulp, --rtol, --atol and --type. */
#include "cli/cli.h"

static gboolean add_bound(const char *option, const char *value, void *unused, GError **error)
{
    char **list = option[2] == 'u'   ? &replay_options.ulp
                  : option[2] == 'r' ? &replay_options.rtol
                                     : &replay_options.atol;
    g_autofree char *old = *list;

    (void)unused, (void)error;
    /* One kernel's bound wins, wherever it stands; a general one replaces the last. */
    if (old && strchr(value, '='))
        *list = g_strconcat(old, ",", value, NULL);
    else if (old && old[strcspn(old, ",=")] == '=')
        *list = g_strconcat(value, ",", old, NULL);
    else
        *list = g_strconcat(value, old ? strchr(old, ',') : NULL, NULL);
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
