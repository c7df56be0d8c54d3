#include "base/symbols/symbols.h"

#include "base/symbols/debug_lines.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <libiberty/demangle.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct function {
    uint64_t start, size;
    const char *name;
};

struct clr_module {
    struct clr_symbols *symbols;
    char *path;
    Elf *elf;
    /* These are read for the first address. */
    Elf *debug_file; /* It is NULL unless the debug information is in a file of its own. */
    struct clr_debug_lines *lines;
    GArray *functions; /* of struct function, by address */
};

struct clr_symbols {
    GHashTable *modules; /* by path */
    GStringChunk *names;
    size_t unpack_limit;
};

/* The path may be that of a pipe, whose opening would block. */
static Elf *open_elf(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat facts;
    Elf *elf = NULL;

    if (file < 0)
        return NULL;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode))
        elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
        g_clear_pointer(&elf, elf_end);
    close(file);
    return elf;
}

static void free_module(void *data)
{
    struct clr_module *module = data;

    if (!module)
        return;
    clr_debug_lines_close(module->lines);
    g_clear_pointer(&module->functions, g_array_unref);
    elf_end(module->debug_file);
    elf_end(module->elf);
    g_free(module->path);
    g_free(module);
}

struct clr_symbols *clr_symbols_new(size_t unpack_limit)
{
    struct clr_symbols *symbols = g_new0(struct clr_symbols, 1);

    elf_version(EV_CURRENT);
    symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
    symbols->names = g_string_chunk_new(4096);
    symbols->unpack_limit = unpack_limit;
    return symbols;
}

void clr_symbols_free(struct clr_symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->modules);
    g_string_chunk_free(symbols->names);
    g_free(symbols);
}

struct clr_module *clr_symbols_module(struct clr_symbols *symbols, const char *path)
{
    struct clr_module *module = NULL;
    Elf *elf;

    if (g_hash_table_contains(symbols->modules, path))
        return g_hash_table_lookup(symbols->modules, path);
    elf = open_elf(path);
    if (elf) {
        module = g_new(struct clr_module, 1);
        *module = (struct clr_module){.symbols = symbols, .path = g_strdup(path), .elf = elf};
    }
    g_hash_table_insert(symbols->modules, g_strdup(path), module);
    return module;
}

static size_t build_id_of(Elf *elf, const void **id)
{
    ssize_t size = dwelf_elf_gnu_build_id(elf, id);

    return size > 0 ? (size_t)size : 0;
}

static bool has_build_id(Elf *elf, const void *id, size_t size)
{
    const void *own = NULL;

    return build_id_of(elf, &own) == size && (!size || memcmp(own, id, size) == 0);
}

bool clr_module_has_build_id(const struct clr_module *module, const void *id, size_t size)
{
    return module && has_build_id(module->elf, id, size);
}

uint64_t clr_module_address(const struct clr_module *module, uint64_t file_offset)
{
    GElf_Phdr segment;

    for (int i = 0; module && gelf_getphdr(module->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz)
            return file_offset - segment.p_offset + segment.p_vaddr;
    return file_offset;
}

/* These are the places in which gdb looks. */
static Elf *open_debug_file(const struct clr_module *module)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(module->path);
    const void *id = NULL;
    size_t size = build_id_of(module->elf, &id);
    GString *by_id = g_string_new(SYSTEM_DEBUG_FOLDER "/.build-id/");
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(module->elf, &checksum);

    for (size_t i = 0; i < size; i++)
        g_string_append_printf(by_id, i ? "%02x" : "%02x/", ((const unsigned char *)id)[i]);
    g_ptr_array_add(paths, g_string_free(g_string_append(by_id, ".debug"), false));
    if (link) {
        g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
        g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
        g_ptr_array_add(paths, g_build_filename(SYSTEM_DEBUG_FOLDER, folder, link, NULL));
    }
    for (guint i = 0; size && i < paths->len; i++) {
        Elf *elf = strcmp(paths->pdata[i], module->path) != 0 ? open_elf(paths->pdata[i]) : NULL;

        if (elf && has_build_id(elf, id, size))
            return elf;
        elf_end(elf);
    }
    return NULL;
}

static size_t unpacked_size(Elf *elf)
{
    size_t size = 0;
    GElf_Chdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &header))
            size += MIN(header.ch_size, G_MAXUINT32);
    return size;
}

static void open_lines(struct clr_module *module, Elf *elf)
{
    if (elf && unpacked_size(elf) <= module->symbols->unpack_limit)
        module->lines = clr_debug_lines_open(elf);
}

static void add_functions(GArray *functions, Elf *elf, GElf_Word table_type)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        Elf_Data *table;

        if (!gelf_getshdr(section, &header) || header.sh_type != table_type)
            continue;
        table = elf_getdata(section, NULL);
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            struct function function = {.start = symbol.st_value, .size = symbol.st_size};

            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                function.size)
                function.name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (function.name)
                g_array_append_val(functions, function);
        }
    }
}

/* Of several names for one function, the public one has the fewest underscores, and comes last. */
static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
}

static void read_tables(struct clr_module *module)
{
    open_lines(module, module->elf);
    if (!module->lines) {
        module->debug_file = open_debug_file(module);
        open_lines(module, module->debug_file);
    }
    module->functions = g_array_new(false, false, sizeof(struct function));
    add_functions(module->functions, module->elf, SHT_SYMTAB);
    if (!module->functions->len)
        add_functions(module->functions, module->debug_file, SHT_SYMTAB);
    if (!module->functions->len)
        add_functions(module->functions, module->elf, SHT_DYNSYM);
    g_array_sort(module->functions, compare_functions);
}

/* The nearest name is not enough: a stripped library has none for its private functions. */
static const char *function_at(const GArray *functions, uint64_t address)
{
    guint low = 0;
    guint high = functions->len;
    const struct function *function;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(functions, struct function, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    function = low ? &g_array_index(functions, struct function, low - 1) : NULL;
    return function && address - function->start < function->size ? function->name : "";
}

static void append_part(const char *part, size_t length, void *text)
{
    g_string_append_len(text, part, (gssize)length);
}

static const char *demangle(struct clr_symbols *symbols, const char *name)
{
    g_autoptr(GString) text = g_string_new("");

    if (!cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append_part, text))
        return name;
    return g_string_chunk_insert_const(symbols->names, text->str);
}

size_t clr_module_find(struct clr_module *module, uint64_t address, struct clr_source_place *places,
                       size_t room)
{
    const char *symbol;
    size_t count;

    places[0] = (struct clr_source_place){.function = "", .file = ""};
    if (!module)
        return 1;
    if (!module->functions)
        read_tables(module);
    count = clr_debug_lines_find(module->lines, address, places, room);
    count = MAX(count, 1);
    /* The debug information has no scope in the name of a static C++ function. */
    symbol = function_at(module->functions, address);
    if (!*places[count - 1].function || (count < room && g_str_has_prefix(symbol, "_Z")))
        places[count - 1].function = symbol;
    for (size_t i = 0; i < count; i++)
        places[i].function = demangle(module->symbols, places[i].function);
    return count;
}
