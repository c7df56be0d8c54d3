#include "record/collect/site_lookup.h"

#include "base/symbols/symbols.h"

#include <sys/stat.h>

/* The limit is for the program's own modules. A distribution's debug files are all compressed, and
 * that of libc alone would take a tenth of a second. */
enum { UNPACK_LIMIT = 64 << 20, LONG_NAME = 60 };

struct clr_site_lookup {
    GHashTable *builds; /* It has a struct build for each path and identity. */
    GStringChunk *texts;
};

/* A program can load one path twice, and have it rebuilt in between. */
struct build {
    struct clr_symbols *symbols;
    struct clr_module
        *module; /* It is NULL unless the file still is what the program has loaded. */
};

static void free_build(void *pointer)
{
    struct build *build = pointer;

    clr_symbols_free(build->symbols);
    g_free(build);
}

struct clr_site_lookup *clr_site_lookup_new(void)
{
    struct clr_site_lookup *lookup = g_new(struct clr_site_lookup, 1);

    lookup->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build);
    lookup->texts = g_string_chunk_new(4096);
    return lookup;
}

void clr_site_lookup_free(struct clr_site_lookup *lookup)
{
    if (!lookup)
        return;
    g_hash_table_unref(lookup->builds);
    g_string_chunk_free(lookup->texts);
    g_free(lookup);
}

static bool has_any(const char *text, const char *const *parts, bool at_start)
{
    for (; *parts; parts++)
        if (at_start ? g_str_has_prefix(text, *parts) : strstr(text, *parts) != NULL)
            return true;
    return false;
}

/* Whether a module or a source came with the system or a package, and is not the user's work. */
static bool is_installed(const char *path)
{
    static const char *const starts[] = {
        "/usr/lib", "/usr/include/", "/usr/local/lib", "/usr/local/include/", "/lib/",
        "/lib64/",  "<frozen ",      "<pyopencl ",     "<generated ",         NULL};
    static const char *const parts[] = {"/site-packages/", "/dist-packages/", "/lib/python3",
                                        "/include/c++/", NULL};

    return has_any(path, starts, true) || has_any(path, parts, false);
}

/* Wrappers that are all in headers end up in the program's own module. */
static bool is_in_wrapper(const struct clr_source_place *place)
{
    static const char *const spaces[] = {
        "cl::", "std::", "boost::", "viennacl::", "vex::", "__gnu_cxx::", NULL};

    return has_any(place->function, spaces, true) || is_installed(place->file);
}

static bool is_same_file(const struct clr_module *module, const struct clr_spool_site *site)
{
    struct stat facts;

    if (site->build_id.size)
        return clr_module_has_build_id(module, site->build_id.bytes, site->build_id.size);
    return stat(site->path, &facts) == 0 &&
           (uint64_t)facts.st_mtim.tv_sec * 1000000000 + (uint64_t)facts.st_mtim.tv_nsec ==
               site->modified;
}

static struct clr_module *module_of(struct clr_site_lookup *lookup,
                                    const struct clr_spool_site *site)
{
    g_autofree char *id = g_base64_encode(site->build_id.bytes, site->build_id.size);
    g_autofree char *key = g_strdup_printf("%s %zu %s", id, site->modified, site->path);
    struct build *build = g_hash_table_lookup(lookup->builds, key);

    if (build)
        return build->module;
    build = g_new(struct build, 1);
    build->symbols = clr_symbols_new(
        g_str_has_prefix(site->path, "/usr/") || is_installed(site->path) ? 0 : UNPACK_LIMIT);
    build->module = clr_symbols_module(build->symbols, site->path);
    if (!is_same_file(build->module, site))
        build->module = NULL;
    g_hash_table_insert(lookup->builds, g_steal_pointer(&key), build);
    return build->module;
}

static const char *keep(struct clr_site_lookup *lookup, const char *text)
{
    g_autofree char *start = g_strndup(text, CLR_MAX_SITE_TEXT);

    return g_string_chunk_insert_const(lookup->texts, start);
}

static const char *base_name(struct clr_site_lookup *lookup, const char *path)
{
    const char *slash = strrchr(path, '/');

    return keep(lookup, slash ? slash + 1 : path);
}

/* The arguments of templates can fill a screen, and clang puts a lambda's path among them. */
static const char *short_name(struct clr_site_lookup *lookup, const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t depth = 0;

    if (strlen(name) <= LONG_NAME && !strchr(name, '/'))
        return keep(lookup, name);
    for (const char *at = name; *at; at++) {
        bool is_operator = !depth && (g_str_has_suffix(text->str, "operator") ||
                                      g_str_has_suffix(text->str, "operator<"));

        if (*at == '>' && depth)
            depth--;
        if (!depth)
            g_string_append_c(text, *at);
        if (*at == '<' && !is_operator)
            depth++;
    }
    return keep(lookup, text->str);
}

size_t clr_site_look_up(struct clr_site_lookup *lookup, const struct clr_spool_site *site,
                        struct clr_site_frame frames[CLR_MAX_INLINED])
{
    struct clr_source_place places[CLR_MAX_INLINED];
    size_t count;

    if (*site->function) {
        frames[0] = (struct clr_site_frame){.module = "",
                                            .function = keep(lookup, site->function),
                                            .file = base_name(lookup, site->path),
                                            .line = site->line,
                                            .is_own = !is_installed(site->path)};
        return 1;
    }
    count = clr_module_find(module_of(lookup, site), site->offset - 1, places, CLR_MAX_INLINED);
    for (size_t i = 0; i < count; i++)
        frames[i] = (struct clr_site_frame){
            .module = base_name(lookup, site->path),
            .offset = site->offset,
            .function = short_name(lookup, places[i].function),
            .file = base_name(lookup, places[i].file),
            .line = places[i].line,
            .is_own = (site->is_program || (places[i].line && !is_installed(site->path))) &&
                      !is_in_wrapper(&places[i])};
    return count;
}
