#include "replay/session/visible_paths.h"

#include "base/elf_file.h"
#include "replay/protocol/confinement.h"

#include <errno.h>
#include <glob.h>

/* The first version forbids all moves between folders, which drivers' caches need. */
enum { LEAST_ABI = 2, ABI_WITH_TRUNCATE = 3, ABI_WITH_SCOPES = 6 };

/* Older headers lack the last two members. */
struct ruleset_attributes {
    uint64_t handled_access_fs, handled_access_net, scoped;
};
enum { SCOPE_ABSTRACT_SOCKETS = 1, SCOPE_SIGNALS = 2 };

/* /etc and /proc as a whole hold secrets, and other processes' command lines. */
static const char system_paths[] =
    "/{,usr/}{bin,sbin,lib,lib32,lib64,libexec} /usr/{share,include} /{nix,gnu}/store /sys "
    "/etc/{ld.so.cache,ld.so.preload,OpenCL,localtime,drirc,nvidia} /dev/{random,urandom} "
    "/proc/{cpuinfo,meminfo,stat,loadavg,version,devices,modules,filesystems,driver,bus/pci} "
    "/proc/sys/{vm,kernel/osrelease}";
/* Software lives here, but so may the user's work, as in /usr/src/app. */
static const char software_paths[] = "/opt/* /usr/local/*";
static const char devices[] = "/dev/{null,zero,kfd,dxg,mali*,nvidia*,dri/renderD*}";

struct rules {
    int descriptor;
    uint64_t handled;
    GPtrArray *folders;  /* These are the real paths of the readable folders. */
    GPtrArray *personal; /* A folder that holds one of these is never shown by a guess. */
};

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static gboolean holds(gconstpointer folder, gconstpointer path)
{
    return lies_in(path, folder);
}

static gboolean is_held(gconstpointer path, gconstpointer folder)
{
    return lies_in(path, folder);
}

static bool is_shown(const struct rules *rules, const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    return real && g_ptr_array_find_with_equal_func(rules->folders, real, holds, NULL);
}

static bool is_personal(const struct rules *rules, const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);

    return !real || g_ptr_array_find_with_equal_func(rules->personal, real, is_held, NULL);
}

static void allow(struct rules *rules, const char *path, uint64_t access)
{
    char *real = clr_landlock_allow(rules->descriptor, path, access & rules->handled)
                     ? realpath(path, NULL)
                     : NULL;

    if (real)
        g_ptr_array_add(rules->folders, real);
}

static void show(struct rules *rules, const char *path)
{
    allow(rules, path, CLR_ACCESS_READ);
}

static void show_unless_personal(struct rules *rules, const char *folder)
{
    if (!is_personal(rules, folder))
        show(rules, folder);
}

static void allow_device(struct rules *rules, const char *path)
{
    allow(rules, path, CLR_ACCESS_READ | LANDLOCK_ACCESS_FS_WRITE_FILE);
}

static void for_each_match(struct rules *rules, const char *patterns,
                           void (*take)(struct rules *, const char *))
{
    g_auto(GStrv) words = g_strsplit(patterns, " ", 0);

    for (char **word = words; *word; word++) {
        glob_t found = {0};

        glob(*word, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            take(rules, found.gl_pathv[i]);
        globfree(&found);
    }
}

/* A folder named lib is shown whole. Any other may hold the user's work beside the libraries. */
static void show_libraries_in(struct rules *rules, const char *folder)
{
    g_autofree char *real = realpath(*folder ? folder : ".", NULL);
    g_autoptr(GDir) listing = NULL;

    if (!real || is_shown(rules, real))
        return;
    if ((g_str_has_suffix(real, "/lib") || g_str_has_suffix(real, "/lib64")) &&
        !is_personal(rules, real)) {
        show(rules, real);
        return;
    }
    listing = g_dir_open(real, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(real, name, NULL);

        if ((g_str_has_suffix(name, ".so") || strstr(name, ".so.")) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            show(rules, path);
    }
}

static void show_search_path(struct rules *rules, const char *folders)
{
    g_auto(GStrv) list = g_strsplit(folders, ":", 0);

    for (char **folder = list; *folder; folder++)
        show_libraries_in(rules, *folder);
}

/* Shows a program or library, and the libraries that it may need. */
static void show_binary(struct rules *rules, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
    g_autofree char *run_path = real ? clr_elf_run_path(real) : NULL;

    if (!real)
        return;
    show(rules, real);
    show_libraries_in(rules, folder);
    if (run_path)
        show_search_path(rules, run_path);
}

static void show_part(struct rules *rules, const char *prefix, const char *part)
{
    g_autofree char *path = g_build_filename(prefix, part, NULL);

    show_unless_personal(rules, path);
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* A driver also needs its headers, bitcode and tools. They lie in the build tree that holds it and
 * among the sources above that, or under the prefix where it is installed. */
static void show_driver_tree(struct rules *rules, const char *folder, int levels_left)
{
    static const char *const parts[] = {"lib", "lib64", "libexec", "bin", "share", "include"};
    g_autofree char *parent = g_path_get_dirname(folder);

    if (is_personal(rules, folder))
        return;
    if (has_file(folder, "CMakeCache.txt") || has_file(folder, "build.ninja")) {
        show(rules, folder);
        show_part(rules, parent, "include");
    } else if (g_str_has_suffix(folder, "/lib") || g_str_has_suffix(folder, "/lib64")) {
        show(rules, folder);
        /* In the home folder and in ~/.local, the other parts hold the user's own things. */
        for (size_t i = 0; i < CLR_COUNT(parts); i++)
            if (!is_personal(rules, parent) && !g_str_has_suffix(parent, "/.local"))
                show_part(rules, parent, parts[i]);
    }
    if (levels_left)
        show_driver_tree(rules, parent, levels_left - 1);
}

char *clr_find_library(const char *name)
{
    g_auto(GStrv) folders = g_strsplit(clr_variable("LD_LIBRARY_PATH", ""), ":", 0);

    if (strchr(name, '/'))
        return realpath(name, NULL);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return realpath(path, NULL);
    }
    return NULL;
}

static void show_driver(struct rules *rules, const char *library)
{
    enum { LEVELS = 5 };
    g_autofree char *path = clr_find_library(library);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;

    if (!path)
        return;
    show_driver_tree(rules, folder, LEVELS);
    /* PoCL looks for a library for each kind of device there. */
    show_part(rules, folder, "pocl");
    show_binary(rules, path);
}

static void show_libraries_named(struct rules *rules, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ":", 0);

    for (char **name = names; *name; name++) {
        g_autofree char *path = clr_find_library(*name);

        if (path)
            show_binary(rules, path);
    }
}

/* A driver would find a linker in a hidden folder, and then fail to run it. */
static char *usable_search_path(const struct rules *rules)
{
    g_auto(GStrv) folders = g_strsplit(clr_variable("PATH", ""), ":", 0);
    GString *usable = g_string_new(NULL);

    for (char **folder = folders; *folder; folder++)
        if (is_shown(rules, *folder))
            g_string_append_printf(usable, "%s:", *folder);
    return g_string_free(g_string_append(usable, "/usr/bin:/bin"), false);
}

/* Where Landlock cannot refuse truncation or signals, the filter of system calls does. */
static int create_ruleset(struct rules *rules, struct clr_error *err)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    struct ruleset_attributes attributes = {
        .handled_access_fs =
            (CLR_ACCESS_TRUNCATE - 1) | (abi >= ABI_WITH_TRUNCATE ? CLR_ACCESS_TRUNCATE : 0),
        .scoped = abi >= ABI_WITH_SCOPES ? SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS : 0,
    };

    rules->handled = attributes.handled_access_fs;
    if (abi >= LEAST_ABI)
        rules->descriptor =
            (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (rules->descriptor >= 0)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "nothing has run, as kernels cannot be confined here: that needs Linux 5.19 or "
                    "later with Landlock turned on (%s); for a trace that you trust, give "
                    "--no-sandbox",
                    abi > 0 && abi < LEAST_ABI ? "this one is older" : g_strerror(errno));
}

static GPtrArray *personal_folders(void)
{
    const char *const folders[] = {clr_variable("HOME", g_get_home_dir()), ".", "/tmp", "/var/lib",
                                   clr_variable("TMPDIR", "/tmp")};
    GPtrArray *personal = g_ptr_array_new_with_free_func(free);

    for (size_t i = 0; i < CLR_COUNT(folders); i++) {
        char *real = realpath(folders[i], NULL);

        if (real)
            g_ptr_array_add(personal, real);
    }
    return personal;
}

int clr_make_ruleset(const char *library, const char *const *readable, const char *const *writable,
                     struct clr_texts variables, char **search_path, struct clr_error *err)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(free);
    g_autoptr(GPtrArray) personal = personal_folders();
    g_auto(GStrv) environment = clr_environment_with(g_get_environ(), variables);
    const char *library_path = g_environ_getenv(environment, "LD_LIBRARY_PATH");
    struct rules rules = {.descriptor = -1, .folders = folders, .personal = personal};

    if (create_ruleset(&rules, err) < 0)
        return -1;
    for_each_match(&rules, system_paths, show);
    for_each_match(&rules, software_paths, show_unless_personal);
    for_each_match(&rules, devices, allow_device);
    clr_landlock_allow(rules.descriptor, "/dev/dri", LANDLOCK_ACCESS_FS_READ_DIR);
    for (; *writable; writable++)
        allow(&rules, *writable, CLR_ACCESS_READ | CLR_ACCESS_WRITE);
    for (; *readable; readable++)
        (g_file_test(*readable, G_FILE_TEST_IS_DIR) ? show : show_binary)(&rules, *readable);
    show_driver(&rules, library);
    show_libraries_named(&rules, g_environ_getenv(environment, "OPENCL_LAYERS"));
    show_libraries_named(&rules, g_environ_getenv(environment, "LD_PRELOAD"));
    show_search_path(&rules, library_path ? library_path : "");
    *search_path = usable_search_path(&rules);
    return rules.descriptor;
}
