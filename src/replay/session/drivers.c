#include "replay/session/drivers.h"

#include "verify/oclgrind_log.h"

#include <glob.h>
#include <sys/stat.h>

#define INSTALLED_VENDORS "/etc/OpenCL/vendors"

static bool is_version_of(const char *longer, const char *shorter)
{
    return g_str_has_prefix(longer, shorter) && longer[strlen(shorter)] == '.';
}

/* This goes by file and by name, since the host must not load the libraries to find out. */
static gboolean same_library(gconstpointer one, gconstpointer other)
{
    struct stat a;
    struct stat b;

    if (strchr(one, '/') && stat(one, &a) == 0 && stat(other, &b) == 0)
        return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    return strcmp(one, other) == 0 || is_version_of(one, other) || is_version_of(other, one);
}

bool clr_has_driver(GPtrArray *libraries, const char *library)
{
    return g_ptr_array_find_with_equal_func(libraries, library, same_library, NULL);
}

bool clr_add_driver(GPtrArray *libraries, const char *library)
{
    bool is_new = *library && !clr_has_driver(libraries, library);

    if (is_new)
        g_ptr_array_add(libraries, g_strdup(library));
    return is_new;
}

static void add_icd_file(GPtrArray *libraries, const char *path)
{
    g_autofree char *text = NULL;

    if (g_file_get_contents(path, &text, NULL, NULL))
        clr_add_driver(libraries, g_strstrip(text));
}

static void add_folder(GPtrArray *libraries, const char *folder, bool sorted)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    GSList *paths = NULL;
    const char *name;

    while (listing && (name = g_dir_read_name(listing)))
        if (g_str_has_suffix(name, ".icd"))
            paths = g_slist_append(paths, g_build_filename(folder, name, NULL));
    if (sorted)
        paths = g_slist_sort(paths, (GCompareFunc)strcmp);
    for (const GSList *link = paths; link; link = link->next)
        add_icd_file(libraries, link->data);
    g_slist_free_full(paths, g_free);
}

bool clr_is_driver_path(const char *selector)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func(g_free);

    add_folder(libraries, selector, true);
    return libraries->len || *selector == '/' || *selector == '.' ||
           g_str_has_suffix(selector, ".icd") || strstr(selector, ".so") ||
           (strchr(selector, '/') && g_file_test(selector, G_FILE_TEST_EXISTS));
}

static void add_path(GPtrArray *libraries, const char *path, const char *vendors, char **where)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);

    if (exists)
        *where = g_canonicalize_filename(path, NULL);
    else if (g_str_has_suffix(path, ".icd") && !strchr(path, '/'))
        *where = g_build_filename(vendors, path, NULL);
    else
        *where = g_strdup(path);
    if (g_file_test(*where, G_FILE_TEST_IS_DIR))
        add_folder(libraries, *where, true);
    else if (g_str_has_suffix(*where, ".icd"))
        add_icd_file(libraries, *where);
    else if (exists || !strchr(path, '/'))
        clr_add_driver(libraries, *where);
}

static void add_named(GPtrArray *libraries, const char *list)
{
    g_auto(GStrv) named = g_strsplit(list ? list : "", ":", 0);

    for (char **library = named; *library; library++)
        clr_add_driver(libraries, *library);
}

GPtrArray *clr_drivers_in_loader_order(char **environment)
{
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    const char *vendors = g_environ_getenv(environment, "OCL_ICD_VENDORS");
    g_autofree char *where = NULL;

    if (!vendors || !*vendors)
        vendors = INSTALLED_VENDORS;
    add_named(libraries, g_environ_getenv(environment, "OCL_ICD_FILENAMES"));
    if (g_file_test(vendors, G_FILE_TEST_IS_DIR))
        add_folder(libraries, vendors, false);
    else
        add_path(libraries, vendors, INSTALLED_VENDORS, &where);
    return libraries;
}

/* What the environment names comes before what is merely installed. */
GPtrArray *clr_find_drivers(const char *path, char **where)
{
    const char *vendors = clr_variable("OPENCL_VENDOR_PATH", INSTALLED_VENDORS);
    const char *chosen = path ? path : clr_variable("OCL_ICD_VENDORS", NULL);
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);

    if (chosen)
        add_path(libraries, chosen, vendors, where);
    if (!path)
        add_named(libraries, g_getenv("OCL_ICD_FILENAMES"));
    if (!chosen)
        add_path(libraries, vendors, vendors, where);
    return libraries;
}

char *clr_find_oclgrind(void)
{
    const char *named = clr_variable("CLREPLAY_OCLGRIND", NULL);
    g_autofree char *where = NULL;
    g_autoptr(GPtrArray) installed = NULL;
    glob_t found = {0};
    char *library = NULL;

    if (named)
        return g_file_test(named, G_FILE_TEST_IS_REGULAR) ? g_canonicalize_filename(named, NULL)
                                                          : NULL;
    installed = clr_find_drivers(NULL, &where);
    for (guint i = 0; i < installed->len; i++)
        if (strstr(installed->pdata[i], "liboclgrind"))
            return g_strdup(installed->pdata[i]);
    if (glob("/usr{/local,}/lib{,64,/*-linux-gnu}{/oclgrind,}/liboclgrind-rt-icd.so", GLOB_BRACE,
             NULL, &found) == 0)
        library = g_strdup(found.gl_pathv[0]);
    globfree(&found);
    return library;
}

bool clr_is_oclgrind(const struct clr_device_message *device)
{
    return strcmp(device->platform, CLR_OCLGRIND_PLATFORM) == 0;
}

GPtrArray *clr_find_drivers_for(const char *selector, char **where)
{
    g_autofree char *oclgrind = NULL;

    if (selector && clr_is_driver_path(selector))
        return clr_find_drivers(selector, where);
    if (selector && strcasecmp(selector, CLR_OCLGRIND_PLATFORM) == 0)
        oclgrind = clr_find_oclgrind();
    return clr_find_drivers(oclgrind, where);
}

static int rate_by_name(const struct clr_device_message *device, const char *name)
{
    bool is_pocl = strcmp(device->platform, "Portable Computing Language") == 0;
    char indices[48];

    g_snprintf(indices, sizeof indices, "%zu:%zu", device->platform_index, device->index);
    if (strcmp(name, indices) == 0 || strcasestr(device->platform, name) ||
        (is_pocl && strcasecmp(name, "pocl") == 0))
        return CLR_PERFECT_FIT;
    /* "intel" should find Intel's driver before another one that runs on an Intel CPU. */
    return strcasestr(device->name, name) ? CLR_WEAK_FIT : CLR_NO_FIT;
}

int clr_rate_device(const struct clr_device_message *device, const char *selector,
                    const struct clr_header *recorded)
{
    if (selector && !clr_is_driver_path(selector))
        return rate_by_name(device, selector);
    if (!recorded || strcmp(device->platform, recorded->platform) != 0 ||
        strcmp(device->name, recorded->device) != 0)
        return CLR_WEAK_FIT;
    return strcmp(device->driver, recorded->driver) == 0 ? CLR_PERFECT_FIT : CLR_OTHER_VERSION_FIT;
}
