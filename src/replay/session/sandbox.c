#include "replay/session/sandbox.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const system_paths[] = {"/usr",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib64",
                                           "/opt",
                                           "/sys",
                                           "/etc/alternatives",
                                           "/etc/ld.so.cache",
                                           "/etc/OpenCL"};
static const char *const devices[] = {"/dev/dri", "/dev/kfd", "/dev/nvidia*"};
static const char *const variables[] = {
    "PATH=",     "LD_LIBRARY_PATH=", "ASAN_", "OCL_",  "OPENCL_", "CL_",  "POCL_",
    "OCLGRIND_", "RUSTICL_",         "LP_",   "CUDA_", "GPU_",    "HSA_", "ROCR_",
    "ZE_"};

static bool lies_in(const char *path, const char *folder)
{
    return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

/* Inside a system folder, a path is there already. If it is a link, bubblewrap cannot mount on it,
 * and what it leads to must be shown. */
static char *place_of(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *real = realpath(path, NULL);

    for (size_t i = 0; real && i < CLR_COUNT(system_paths); i++)
        if (lies_in(whole, system_paths[i]) && !lies_in(whole, g_get_home_dir()))
            return g_steal_pointer(&real);
    return g_steal_pointer(&whole);
}

static void show(GStrvBuilder *words, const char *how, const char *path)
{
    g_autofree char *place = place_of(path);

    g_strv_builder_add_many(words, how, path, place, NULL);
}

/* A link stays one: drivers find their headers by paths such as /lib/../share. */
static void show_system_path(GStrvBuilder *words, const char *path)
{
    g_autofree char *target = strchr(path + 1, '/') ? NULL : g_file_read_link(path, NULL);

    if (target && g_str_has_prefix(target + (*target == '/'), "usr/"))
        g_strv_builder_add_many(words, "--symlink", target, path, NULL);
    else
        show(words, "--ro-bind-try", path);
}

static GStrvBuilder *begin(void)
{
    GStrvBuilder *words = g_strv_builder_new();

    g_strv_builder_add_many(words, "bwrap", "--unshare-all", "--die-with-parent", "--new-session",
                            "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", NULL);
    for (size_t i = 0; i < CLR_COUNT(system_paths); i++)
        show_system_path(words, system_paths[i]);
    for (size_t i = 0; i < CLR_COUNT(devices); i++) {
        glob_t found = {0};

        glob(devices[i], 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++)
            show(words, "--dev-bind", found.gl_pathv[j]);
        globfree(&found);
    }
    /* A home may lie under one of the system's folders. */
    if (strcmp(g_get_home_dir(), "/") != 0 && g_file_test(g_get_home_dir(), G_FILE_TEST_IS_DIR))
        g_strv_builder_add_many(words, "--tmpfs", g_get_home_dir(), NULL);
    g_strv_builder_add_many(words, "--tmpfs", "/tmp", NULL);
    return words;
}

int clr_sandbox_try(struct clr_error *err)
{
    g_autoptr(GStrvBuilder) words = begin();
    g_auto(GStrv) command = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *complaint = NULL;
    int status;

    g_strv_builder_add(words, "/bin/true");
    command = g_strv_builder_end(words);
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &complaint,
                      &status, &error))
        return clr_fail(err, CLR_CANNOT_RUN, "--sandbox needs the package bubblewrap: %s",
                        error->message);
    return status == 0 ? 0
                       : clr_fail(err, CLR_CANNOT_RUN,
                                  "--sandbox cannot be made here, so nothing has run: %s",
                                  g_strstrip(complaint));
}

static void show_if_file(GStrvBuilder *words, const char *text, size_t length)
{
    g_autofree char *path = g_strndup(text, length);

    if (g_file_test(g_strstrip(path), G_FILE_TEST_IS_REGULAR))
        show(words, "--ro-bind", path);
}

/* In a list of values, a comma ends the name. */
static void show_named_files(GStrvBuilder *words, struct clr_texts texts)
{
    for (size_t i = 0; i < texts.count; i++) {
        for (const char *at = texts.items[i]; (at = strcasestr(at, "file:"));) {
            at += strlen("file:");
            show_if_file(words, at, strlen(at));
            if (strchr(at, ','))
                show_if_file(words, at, strcspn(at, ","));
        }
    }
}

char **clr_sandbox_show_job(const struct clr_job_message *job, struct clr_texts folders)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    const char *written = job->draft && *job->draft ? job->draft : job->output;

    show(words, "--ro-bind", job->trace);
    show_named_files(words, job->sets);
    show_named_files(words, job->varies);
    show_named_files(words, job->cells);
    for (size_t i = 0; i < folders.count; i++)
        show(words, "--bind", folders.items[i]);
    if (job->history)
        show(words, "--bind", job->history);
    if (written) {
        mknod(written, S_IFREG | DEFFILEMODE, 0);
        show(words, "--bind", written);
    }
    return g_strv_builder_end(words);
}

static bool holds_home(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    g_autofree char *start = g_strconcat(real ? real : folder, "/", NULL);
    g_autofree char *whole = g_strconcat(home ? home : "", "/", NULL);

    return strcmp(start, "//") == 0 || g_str_has_prefix(whole, start);
}

/* A driver outside the system's folders needs its libraries, and the tools and headers beside them.
 * Its prefix is the folder above `lib`, of which nothing else is shown. */
static void show_driver(GStrvBuilder *words, const char *library)
{
    static const char *const parts[] = {"lib", "lib64", "libexec", "bin", "share", "include"};
    const char *lib = g_strrstr(library, "/lib/");
    g_autofree char *prefix = lib ? g_strndup(library, (size_t)(lib - library)) : NULL;
    g_autofree char *folder = g_path_get_dirname(library);

    if (*library != '/')
        return;
    show(words, "--ro-bind-try", holds_home(folder) ? library : folder);
    for (size_t i = 0; prefix && i < CLR_COUNT(parts); i++) {
        g_autofree char *path = g_strconcat(prefix, "/", parts[i], NULL);

        if (i < 2 || (!holds_home(prefix) && !g_str_has_suffix(prefix, "/.local")))
            show(words, "--ro-bind-try", path);
    }
}

static void show_search_path(GStrvBuilder *words, const char *variable)
{
    g_auto(GStrv) paths = g_strsplit(g_getenv(variable) ? g_getenv(variable) : "", ":", 0);

    for (char **path = paths; *path; path++)
        if (**path == '/' && !holds_home(*path))
            show(words, "--ro-bind-try", *path);
}

char **clr_sandbox_command(const char *program, const char *library, char **shown)
{
    g_autoptr(GStrvBuilder) words = begin();
    g_autofree char *here = g_get_current_dir();

    show_driver(words, library);
    show_search_path(words, "LD_LIBRARY_PATH");
    show_search_path(words, "OPENCL_LAYERS");
    show(words, "--ro-bind", program);
    g_strv_builder_add_many(words, "--dir", here, "--chdir", here, NULL);
    if (shown)
        g_strv_builder_addv(words, (const char **)shown);
    g_strv_builder_add(words, program);
    return g_strv_builder_end(words);
}

char **clr_sandbox_environment(void)
{
    g_auto(GStrv) all = g_get_environ();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    g_strv_builder_add(kept, "HOME=/tmp");
    for (char **entry = all; *entry; entry++)
        for (size_t i = 0; i < CLR_COUNT(variables); i++)
            if (g_str_has_prefix(*entry, variables[i]) && !strstr(*entry, "_CACHE_DIR="))
                g_strv_builder_add(kept, *entry);
    return g_strv_builder_end(kept);
}
