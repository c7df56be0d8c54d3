#include "replay/session/driver_variables.h"

static const char *const choose_driver[] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", NULL};
/* A confined worker may read the libraries that these name. */
static const char *const name_libraries[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "OPENCL_LAYERS",
                                             NULL};

static bool looks_like_path(const char *name, const char *value)
{
    return *value &&
           (*value == '/' || g_str_has_prefix(value, "./") ||
            g_file_test(value, G_FILE_TEST_IS_DIR) ||
            g_regex_match_simple("(dir|directory|folder|path|file)$", name, G_REGEX_CASELESS, 0));
}

static bool lies_under_any(const char *path, struct clr_texts roots)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    g_autofree char *inner = g_strconcat(full, "/", NULL);

    for (size_t i = 0; i < roots.count; i++) {
        g_autofree char *root = g_canonicalize_filename(roots.items[i], NULL);
        g_autofree char *outer = g_build_filename(root, "/", NULL);

        if (*roots.items[i] && g_str_has_prefix(inner, outer))
            return true;
    }
    return false;
}

/* The path is not opened by itself, since a hostile trace could then write there. */
static void mention_path(const char *name, const char *value,
                         const struct clr_session_options *options)
{
    g_auto(GStrv) more = g_strsplit(clr_variable("CLREPLAY_ALLOW", ""), ":", 0);
    g_autofree char *note = NULL;

    if (options->confinement.no_sandbox || g_strv_contains(name_libraries, name) ||
        !looks_like_path(name, value) || lies_under_any(value, options->confinement.allow) ||
        lies_under_any(value, clr_texts_of(more)))
        return;
    note = g_strdup_printf("%s looks like a path, and the driver is confined; for it to write "
                           "there, make that folder or file and give --allow %s",
                           name, value);
    clr_note(options->notes, note);
}

static int check_variable(const char *variable, const struct clr_session_options *options,
                          struct clr_error *err)
{
    size_t length = strspn(variable, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    g_autofree char *name = g_strndup(variable, length);

    if (!length || g_ascii_isdigit(*variable) || variable[length] != '=' ||
        strpbrk(variable, "\r\n"))
        return clr_fail(err, CLR_BAD_INPUT,
                        "\"%s\" is no variable for a driver; write NAME=VALUE on one line, with "
                        "letters, digits and _ in the name",
                        variable);
    if (g_strv_contains(choose_driver, name))
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s cannot be set for one driver; give its path with --device, --baseline "
                        "or --candidate",
                        name);
    mention_path(name, variable + length + 1, options);
    return 0;
}

int clr_check_driver_variables(struct clr_texts variables,
                               const struct clr_session_options *options, struct clr_error *err)
{
    for (size_t i = 0; i < variables.count; i++)
        if (check_variable(variables.items[i], options, err) < 0)
            return -1;
    return 0;
}
