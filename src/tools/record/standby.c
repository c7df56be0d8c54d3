#include "tools/record/standby.h"

#include "base/install.h"
#include "base/loaders.h"
#include "tools/record/environment.h"

#include <dlfcn.h>
#include <link.h>

const struct clr_standby *clr_stand_by(struct clr_error *err)
{
    const struct clr_standby *layer = NULL;
    g_autofree char *layers = NULL;
    char path[PATH_MAX];
    void *library;

    if (clr_installed_file("libclreplay-layer.so", path, err) < 0)
        return NULL;
    /* The layer is never unloaded, so the loader finds it as it is left here. */
    library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library) {
        layer = dlsym(library, CLR_STANDBY_SYMBOL);
        dlclose(library);
    }
    if (!layer) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot load %s as a layer of this release", path);
        return NULL;
    }
    if (!layer->stand_by()) {
        clr_error_set(err, CLR_CANNOT_RUN,
                      "this process runs under `clreplay record`, `apply` or a sweep, and so "
                      "cannot record itself too; run it on its own");
        return NULL;
    }
    layers = clr_list_with_first(path, g_getenv("OPENCL_LAYERS"));
    if (!layer->is_in_place() && g_strcmp0(layers, g_getenv("OPENCL_LAYERS")) != 0) {
        g_setenv("OPENCL_LAYERS", layers, true);
        if (strchr(layers, ':'))
            g_setenv(CLR_LAYERS_VARIABLE, layers, true);
    }
    return layer;
}

static int list_library(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (*library->dlpi_name)
        g_ptr_array_add(paths, g_strdup(library->dlpi_name));
    return 0;
}

/* A loader finds each driver's entry through this function. */
static bool is_driver(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    const void *entry = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    Dl_info found;
    bool defines_it = entry && dladdr(entry, &found) && strcmp(found.dli_fname, path) == 0;

    if (library)
        dlclose(library);
    return defines_it;
}

/* Python's wheels carry loaders with names like libOpenCL-1a2b3c4d.so.1. */
static bool is_named_as_loader(const char *path)
{
    return strrchr(path, '/') && g_str_has_prefix(strrchr(path, '/'), "/libOpenCL");
}

static int fail_for_loader(const char *path, struct clr_error *err)
{
    char better[PATH_MAX];

    if (clr_find_loader(better, err) < 0)
        return -1;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "this process uses %s, an OpenCL loader without layers, and so cannot record "
                    "itself; start it with LD_PRELOAD=%s, or run all of it under `clreplay record`",
                    path, *better ? better : "the path of ocl-icd 2.3's libOpenCL.so.1");
}

int clr_check_layer_in_place(const struct clr_standby *layer, bool saw_nothing,
                             struct clr_error *err)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *without_layers = NULL;
    bool has_layers = false;

    if (layer->is_in_place() && !saw_nothing)
        return 0;
    dl_iterate_phdr(list_library, paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        enum clr_loader kind = is_named_as_loader(path) ? clr_inspect_loader(path) : CLR_NO_LOADER;

        has_layers |= kind == CLR_LOADER_WITH_LAYERS;
        if (kind == CLR_LOADER_WITHOUT_LAYERS)
            without_layers = path;
    }
    if (without_layers && (!has_layers || saw_nothing))
        return fail_for_loader(without_layers, err);
    for (guint i = 0; has_layers && !layer->is_in_place() && i < paths->len; i++)
        if (!is_named_as_loader(paths->pdata[i]) && is_driver(paths->pdata[i]))
            return clr_fail(err, CLR_CANNOT_RUN,
                            "OpenCL started in this process before clreplay could get in between. "
                            "Put `import clreplay`, or in C clr_record_prepare, before the first "
                            "use of OpenCL, and leave OPENCL_LAYERS as that sets it; a notebook's "
                            "kernel then needs a restart");
    return 0;
}
