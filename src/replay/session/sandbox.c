#include "replay/session/sandbox.h"

#include "base/install.h"
#include "replay/protocol/confinement.h"
#include "replay/protocol/protocol.h"
#include "replay/session/visible_paths.h"

#include <errno.h>
#include <glob.h>
#include <uv.h>

/* Loaders, drivers and their compilers read the variables that start so. */
#define COMPILER_VARIABLES \
    "CL_ CLI_ POCL_ OCLGRIND_ HWLOC_ TBB_ OMP_ RUSTICL_ LP_ MESA_ GALLIUM_ CLVK_ VK_ CUDA_ " \
    "NVIDIA_ " \
    "__NV GPU_ AMD_ HSA_ ROCR_ ROCM_ ZE_ NEO IGC_ VOLCANO_"
static const char driver_variables[] = "LD_ ASAN_ UBSAN_ TSAN_ OCL_ OPENCL_ " COMPILER_VARIABLES;
/* No variable with one of these in its name gets in, unless the user lists it. */
static const char withheld_words[] = "SECRET TOKEN KEY PASSW CREDENTIAL AUTH CACHE_DIR CACHE_PATH";

void clr_sandbox_init(struct clr_sandbox *sandbox, const struct clr_confinement *options)
{
    *sandbox = (struct clr_sandbox){.options = *options, .grants = clr_grants_new()};
}

void clr_sandbox_clear(struct clr_sandbox *sandbox)
{
    clr_grants_free(sandbox->grants);
    clr_kernel_cache_close(&sandbox->cache);
}

static uint64_t default_memory_limit(void)
{
    uint64_t total = uv_get_total_memory();
    uint64_t of_container = uv_get_constrained_memory();

    return (of_container ? MIN(total, of_container) : total) / 4 * 3;
}

static bool names_cache(const char *name)
{
    return strcasestr(name, "CACHE_DIR") || strcasestr(name, "CACHE_PATH");
}

/* Returns a text to free, or NULL for the usual cache. The variables of this process count too, or
 * an earlier run under others would have left its code there. */
static char *cache_variant(const struct clr_confinement *options)
{
    g_auto(GStrv) prefixes = g_strsplit(COMPILER_VARIABLES, " ", 0);
    GString *text;

    if (!options->separates_caches && !options->variables.count)
        return NULL;
    text = g_string_new(options->no_sandbox ? "unconfined\n" : "confined\n");
    for (char **prefix = prefixes; *prefix; prefix++)
        for (char **entry = environ; entry && *entry; entry++)
            if (g_str_has_prefix(*entry, *prefix) && !names_cache(*entry))
                g_string_append_printf(text, "%s\n", *entry);
    for (size_t i = 0; i < options->variables.count; i++)
        g_string_append_printf(text, "%s\n", options->variables.items[i]);
    return g_string_free(text, false);
}

int clr_sandbox_prepare(struct clr_sandbox *sandbox, const char *trace, struct clr_error *err)
{
    struct clr_confinement *options = &sandbox->options;
    g_autofree char *variant = cache_variant(options);

    if (options->no_sandbox && options->is_demanded)
        return clr_fail(err, CLR_BAD_INPUT,
                        "--sandbox and --no-sandbox exclude each other; give one");
    if (options->no_sandbox)
        return variant && !sandbox->cache.path
                   ? clr_kernel_cache_open(&sandbox->cache, NULL, variant, err)
                   : 0;
    for (size_t i = 0; i < options->allow.count; i++)
        if (access(options->allow.items[i], F_OK) < 0)
            return clr_fail(err, CLR_BAD_INPUT, "--allow %s: %s; give a file or folder that exists",
                            options->allow.items[i], g_strerror(errno));
    if (!options->memory_limit)
        options->memory_limit = default_memory_limit();
    clr_kernel_cache_close(&sandbox->cache);
    return clr_kernel_cache_open(&sandbox->cache, options->origin ? options->origin : trace,
                                 variant, err);
}

/* A layer that reads a variable has its name among its strings. */
static bool is_named_by_layer(const GPtrArray *layers, const char *name)
{
    for (guint i = 0; i < layers->len; i++) {
        const char *start = g_mapped_file_get_contents(layers->pdata[i]);
        const char *end = start + g_mapped_file_get_length(layers->pdata[i]);

        for (const char *at = start;
             at && (at = memmem(at, (size_t)(end - at), name, strlen(name) + 1)); at++)
            if (at > start && !g_ascii_isalnum(at[-1]) && at[-1] != '_')
                return true;
    }
    return false;
}

static GMappedFile *map_layer(const char *name)
{
    g_autofree char *path = clr_find_library(name);
    g_autofree char *pattern = g_strconcat("/usr{/local,}/lib{/*-linux-gnu,64,}/", name, NULL);
    glob_t found = {0};

    if (!path && glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        path = g_strdup(found.gl_pathv[0]);
    globfree(&found);
    return path ? g_mapped_file_new(path, false, NULL) : NULL;
}

static GPtrArray *map_layers(void)
{
    g_auto(GStrv) paths = g_strsplit(clr_variable("OPENCL_LAYERS", ""), ":", 0);
    GPtrArray *layers = g_ptr_array_new_with_free_func((GDestroyNotify)g_mapped_file_unref);

    for (char **path = paths; *path; path++) {
        GMappedFile *layer = map_layer(*path);

        if (layer)
            g_ptr_array_add(layers, layer);
    }
    return layers;
}

/* Returns the entries of the environment that a confined worker gets. */
static char **filter_environment(void)
{
    g_auto(GStrv) listed = g_strsplit(clr_variable("CLREPLAY_KEEP_ENV", ""), ":", 0);
    g_auto(GStrv) prefixes = g_strsplit(driver_variables, " ", 0);
    g_auto(GStrv) withheld = g_strsplit(withheld_words, " ", 0);
    g_autoptr(GPtrArray) layers = map_layers();
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();

    for (char **entry = environ; entry && *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        bool is_kept = is_named_by_layer(layers, name);

        for (char **prefix = prefixes; *prefix; prefix++)
            is_kept = is_kept || g_str_has_prefix(name, *prefix);
        for (char **word = withheld; *word; word++)
            is_kept = is_kept && !strcasestr(name, *word);
        if (is_kept || g_strv_contains((const char *const *)listed, name))
            g_strv_builder_add(kept, *entry);
    }
    return g_strv_builder_end(kept);
}

static void set(char ***environment, const char *name, const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, true);
}

/* An unconfined worker has all variables of this process, and some of those move caches. */
static void move_caches(char ***environment, const char *cache)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (names_cache(*name))
            *environment = g_environ_unsetenv(*environment, *name);
    set(environment, "XDG_CACHE_HOME", cache);
    set(environment, "CUDA_CACHE_PATH", cache);
}

static char **environment_for(const struct clr_sandbox *sandbox, const char *library,
                              const char *search_path)
{
    char **environment = sandbox->options.no_sandbox ? g_get_environ() : filter_environment();

    environment = clr_environment_with(environment, sandbox->options.environment);
    /* ocl-icd takes a library in the first. The Khronos loader finds no folder there, and takes
     * the second. */
    set(&environment, "OCL_ICD_VENDORS", library);
    set(&environment, "OCL_ICD_FILENAMES", library);
    /* A driver that calls setlocale must not change how the worker reads and writes numbers. */
    set(&environment, "LC_ALL", "C");
    set(&environment, "UV_THREADPOOL_SIZE", G_STRINGIFY(CLR_MAX_POOL_THREADS));
    if (sandbox->options.no_layers)
        environment = g_environ_unsetenv(environment, "OPENCL_LAYERS");
    if (sandbox->options.no_sandbox && sandbox->cache.path)
        move_caches(&environment, sandbox->cache.path);
    if (sandbox->options.no_sandbox)
        return environment;
    set(&environment, "PATH", search_path);
    /* Each driver keeps its cache and its temporary files under one of these. */
    set(&environment, "HOME", sandbox->cache.path);
    set(&environment, "XDG_CACHE_HOME", sandbox->cache.path);
    set(&environment, "CUDA_CACHE_PATH", sandbox->cache.path);
    set(&environment, "TMPDIR", sandbox->cache.path);
    /* LeakSanitizer needs ptrace. */
    set(&environment, "LSAN_OPTIONS", "detect_leaks=0");
    return environment;
}

static int make_ruleset(const struct clr_sandbox *sandbox, const struct clr_worker_command *command,
                        const char *worker, char **search_path, struct clr_error *err)
{
    g_auto(GStrv) more = g_strsplit(clr_variable("CLREPLAY_ALLOW", ""), ":", 0);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) writable = NULL;
    char *const *program = command->wrapper && command->wrapper->is_valgrind
                               ? command->wrapper->words
                               : command->program;
    const char *readable[] = {worker, program ? program[0] : NULL, command->folder, NULL};

    g_strv_builder_add(builder, sandbox->cache.path);
    g_strv_builder_addv(builder, (const char **)more);
    for (size_t i = 0; i < sandbox->options.allow.count; i++)
        g_strv_builder_add(builder, sandbox->options.allow.items[i]);
    writable = g_strv_builder_end(builder);
    return clr_make_ruleset(command->library, readable, (const char *const *)writable,
                            sandbox->options.variables, search_path, err);
}

static void add_worker(GStrvBuilder *words, const char *worker, int files, int ruleset,
                       uint64_t memory_limit)
{
    g_autofree char *argument =
        g_strdup_printf(CLR_CONFINEMENT_ARGUMENT, files, ruleset, memory_limit);

    g_strv_builder_add_many(words, worker, argument, NULL);
}

/* The ruleset and the monitor's socket for files follow the given descriptors. */
static char **words_for(const struct clr_sandbox *sandbox, const struct clr_worker_command *command,
                        const char *worker)
{
    int ruleset = sandbox->options.no_sandbox ? -1 : command->count;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();

    if (command->wrapper && command->wrapper->is_valgrind && ruleset >= 0) {
        add_worker(words, worker, -1, ruleset, 0);
        ruleset = -1;
    }
    if (command->wrapper)
        clr_wrapper_add_words(command->wrapper, words);
    add_worker(words, worker, command->count + 1, ruleset, sandbox->options.memory_limit);
    if (command->program)
        g_strv_builder_addv(words, (const char **)command->program);
    return g_strv_builder_end(words);
}

/* Gdb shares the terminal, and its worker has a process group of its own. */
static struct clr_monitor_options options_for(const struct clr_sandbox *sandbox,
                                              const struct clr_worker_command *command)
{
    bool is_debugged = command->wrapper && command->wrapper->is_debugger;
    bool is_apart = !sandbox->options.no_sandbox || command->wrapper;

    return (struct clr_monitor_options){
        .process = {.folder = command->folder,
                    .count = command->count + 1,
                    .is_detached = (is_apart || command->program) && !is_debugged,
                    .orphan_signal = SIGKILL},
        .grants = sandbox->grants,
        .memory_limit = is_debugged ? 0 : sandbox->options.memory_limit,
        .relays_output = is_apart,
        .first_relayed = is_debugged ? CLR_DEBUGGED_OUTPUT_FD : 0};
}

struct clr_monitor *clr_sandbox_start(const struct clr_sandbox *sandbox,
                                      const struct clr_worker_command *command,
                                      struct clr_error *err)
{
    bool is_confined = !sandbox->options.no_sandbox;
    char worker[PATH_MAX];
    int descriptors[CLR_MAX_INHERITED];
    g_autofree char *search_path = NULL;
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) environment = NULL;
    struct clr_monitor_options options = options_for(sandbox, command);
    struct clr_monitor *monitor;
    int ruleset = -1;

    if (clr_installed_file("clreplay-worker", worker, err) < 0 ||
        (is_confined && (ruleset = make_ruleset(sandbox, command, worker, &search_path, err)) < 0))
        return NULL;
    words = words_for(sandbox, command, worker);
    environment = clr_environment_with(environment_for(sandbox, command->library, search_path),
                                       sandbox->options.variables);
    if (command->wrapper)
        environment = clr_wrapper_environment(command->wrapper, environment, is_confined);
    memcpy(descriptors, command->descriptors, (size_t)command->count * sizeof *descriptors);
    descriptors[command->count] = ruleset;
    options.process.command = words;
    options.process.environment = environment;
    options.process.descriptors = descriptors;
    monitor = clr_monitor_start(&options, err);
    if (ruleset >= 0)
        close(ruleset);
    return monitor;
}
