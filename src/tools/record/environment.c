#include "tools/record/environment.h"

#include "base/install.h"
#include "base/loaders.h"
#include "replay/session/drivers.h"

#include <glib/gstdio.h>

/* These turn off the binary caches of libraries, which would tie the trace to one driver. */
static const struct {
    const char *name, *value;
} cache_switches[] = {
    {"PYOPENCL_NO_CACHE", "1"},
    {"OPENCV_OPENCL_CACHE_ENABLE", "0"},
};

static void set(char ***environment, const char *name, const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, true);
}

char *clr_list_with_first(const char *first, const char *list)
{
    g_auto(GStrv) others = g_strsplit(list ? list : "", ":", 0);
    GString *result = g_string_new(first);
    const char *name = strrchr(first, '/');

    for (char **other = others; *other; other++)
        if (**other && !g_str_has_suffix(*other, name))
            g_string_append_printf(result, ":%s", *other);
    return g_string_free(result, false);
}

static void prepend(char ***environment, const char *name, const char *first)
{
    g_autofree char *list = clr_list_with_first(first, g_environ_getenv(*environment, name));

    set(environment, name, list);
}

int clr_find_loader(char path[PATH_MAX], struct clr_error *err)
{
    static const char *const folders[] = {CLR_LOADER_DIR, "/usr/lib64", "/usr/lib",
                                          "/usr/local/lib"};
    const char *chosen = g_getenv(CLR_LOADER_VARIABLE);
    struct clr_error ignored;

    if (chosen && *chosen) {
        if (realpath(chosen, path) && clr_inspect_loader(path) == CLR_LOADER_WITH_LAYERS)
            return 0;
        return clr_fail(err, CLR_CANNOT_RUN,
                        CLR_LOADER_VARIABLE "=%s is not an OpenCL loader with layers, "
                                            "such as libOpenCL.so.1 of ocl-icd 2.3",
                        chosen);
    }
    if (clr_installed_file("libOpenCL.so.1", path, &ignored) == 0)
        return 0;
    for (size_t i = 0; i < CLR_COUNT(folders); i++) {
        g_snprintf(path, PATH_MAX, "%s/libOpenCL.so.1", folders[i]);
        if (clr_inspect_loader(path) == CLR_LOADER_WITH_LAYERS)
            return 0;
    }
    *path = '\0';
    return 0;
}

/* ocl-icd ignores OCL_ICD_FILENAMES and sorts the platforms, where other loaders do neither. So it
 * gets a vendors folder that it will read in the order that the program is used to. */
static void keep_platforms(char ***environment, const struct clr_spool *spool)
{
    g_autofree char *folder = g_build_filename(spool->folder, "vendors", NULL);
    g_autoptr(GPtrArray) libraries = clr_drivers_in_loader_order(*environment);
    g_autoptr(GDir) listing = NULL;
    const char *name;

    g_mkdir(folder, S_IRWXU);
    for (guint i = 0; i < libraries->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u.icd", folder, i);

        g_close(g_creat(path, S_IRUSR | S_IWUSR), NULL);
    }
    listing = g_dir_open(folder, 0, NULL);
    for (guint i = 0; listing && i < libraries->len && (name = g_dir_read_name(listing)); i++) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        g_file_set_contents_full(path, libraries->pdata[i], -1, G_FILE_SET_CONTENTS_NONE, 0, NULL);
    }
    set(environment, CLR_DORMANT_PREFIX "VENDORS", folder);
    set(environment, CLR_DORMANT_PREFIX "PLATFORM_SORT", "none");
}

static int redirect_loader(char ***environment, const struct clr_spool *spool,
                           struct clr_error *err)
{
    char audit[PATH_MAX];
    char loader[PATH_MAX];

    if (clr_find_loader(loader, err) < 0 ||
        clr_installed_file("libclreplay-audit.so", audit, err) < 0)
        return -1;
    if (!*loader)
        return 0;
    set(environment, CLR_LOADER_VARIABLE, loader);
    prepend(environment, "LD_AUDIT", audit);
    keep_platforms(environment, spool);
    return 0;
}

/* hashcat stops if its binaries are refused, and has no switch. It gets a cache folder that is the
 * user's but for its own entry. */
static void hide_hashcat_cache(char ***environment, const struct clr_spool *spool)
{
    g_autofree char *folder = g_build_filename(spool->folder, "cache", NULL);
    g_autofree char *cache = g_canonicalize_filename(g_get_user_cache_dir(), NULL);
    g_autofree char *own = g_build_filename(cache, "hashcat", NULL);
    g_autoptr(GDir) listing =
        g_file_test(own, G_FILE_TEST_IS_DIR) ? g_dir_open(cache, 0, NULL) : NULL;
    const char *name;

    if (!listing || g_mkdir(folder, S_IRWXU) != 0)
        return;
    while ((name = g_dir_read_name(listing))) {
        g_autofree char *target = g_build_filename(cache, name, NULL);
        g_autofree char *link = g_build_filename(folder, name, NULL);

        if (strcmp(target, own) != 0 && symlink(target, link) != 0)
            return;
    }
    set(environment, "XDG_CACHE_HOME", folder);
}

char **clr_recording_environment(const struct clr_spool *spool, struct clr_texts more,
                                 struct clr_error *err)
{
    const struct clr_spool_options *options = &spool->control->options;
    g_auto(GStrv) environment = clr_environment_with(g_get_environ(), more);
    g_autofree char *layers = NULL;
    char layer[PATH_MAX];

    if (clr_installed_file("libclreplay-layer.so", layer, err) < 0 ||
        (!options->keep_loader && redirect_loader(&environment, spool, err) < 0))
        return NULL;
    /* The first layer is next to the driver, so the trace has what the driver got. */
    prepend(&environment, "OPENCL_LAYERS", layer);
    layers = g_strdup(g_environ_getenv(environment, "OPENCL_LAYERS"));
    set(&environment, CLR_LAYERS_VARIABLE, layers);
    set(&environment, CLR_SPOOL_VARIABLE, spool->folder);
    for (size_t i = 0; i < CLR_COUNT(cache_switches) && !options->exact_builds; i++)
        set(&environment, cache_switches[i].name, cache_switches[i].value);
    if (options->force_source)
        hide_hashcat_cache(&environment, spool);
    return g_steal_pointer(&environment);
}
