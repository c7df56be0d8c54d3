/* libdw's own lookups need .debug_aranges, which clang leaves out, and walk a whole unit for each
 * address. So this file keeps the ranges of the units, and of the functions of those that it meets.
 */
#include "base/symbols/debug_lines.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <glib.h>

enum { MAX_DEPTH = 256 };

struct span {
    Dwarf_Addr start, end;
    Dwarf_Die die;
};

struct clr_debug_lines {
    Dwarf *dwarf;
    GArray *units;         /* of struct span */
    GHashTable *functions; /* from a unit to an array of struct span */
};

/* The linker gives the address 0 to the code that it has dropped. */
static int add_spans(Dwarf_Die *die, void *spans)
{
    struct span span = {.die = *die};
    Dwarf_Addr base;
    ptrdiff_t offset = 0;

    while ((offset = dwarf_ranges(die, offset, &base, &span.start, &span.end)) > 0)
        if (span.start)
            g_array_append_val(spans, span);
    return DWARF_CB_OK;
}

static Dwarf_Die *die_at(GArray *spans, uint64_t address)
{
    for (guint i = 0; i < spans->len; i++) {
        struct span *span = &g_array_index(spans, struct span, i);

        if (span->start <= address && address < span->end)
            return &span->die;
    }
    return NULL;
}

struct clr_debug_lines *clr_debug_lines_open(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    struct clr_debug_lines *lines;
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;

    if (!dwarf)
        return NULL;
    lines = g_new0(struct clr_debug_lines, 1);
    lines->dwarf = dwarf;
    lines->units = g_array_new(false, false, sizeof(struct span));
    lines->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0)
        if (die.addr)
            add_spans(&die, lines->units);
    return lines;
}

void clr_debug_lines_close(struct clr_debug_lines *lines)
{
    if (!lines)
        return;
    g_hash_table_unref(lines->functions);
    g_array_unref(lines->units);
    dwarf_end(lines->dwarf);
    g_free(lines);
}

/* With -gsplit-dwarf, the functions are in a unit of another file. */
static GArray *functions_of(struct clr_debug_lines *lines, Dwarf_Die *unit)
{
    GArray *spans = g_hash_table_lookup(lines->functions, unit->cu);
    Dwarf_Die split = {0};
    uint8_t type = 0;

    if (spans)
        return spans;
    spans = g_array_new(false, false, sizeof(struct span));
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    dwarf_getfuncs(type == DW_UT_skeleton && split.addr ? &split : unit, add_spans, spans, 0);
    g_hash_table_insert(lines->functions, unit->cu, spans);
    return spans;
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* Lists the function and those that are inlined into it at the address, from the outermost on. */
static size_t list_functions(Dwarf_Die scope, uint64_t address, Dwarf_Die functions[MAX_DEPTH])
{
    size_t count = 0;

    functions[count++] = scope;
    for (int depth = 1; depth < MAX_DEPTH && enter_scope(&scope, address); depth++)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            functions[count++] = scope;
    return count;
}

static const char *name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

    if (!name)
        name = dwarf_diename(function);
    return name ? name : "";
}

static struct clr_source_place place_of_line(const char *file, uint64_t line)
{
    bool is_known = file && line && line <= G_MAXINT;

    return (struct clr_source_place){
        .function = "", .file = is_known ? file : "", .line = is_known ? (unsigned)line : 0};
}

static struct clr_source_place place_of_code(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number = 0;

    if (!line || dwarf_lineno(line, &number) != 0)
        return place_of_line(NULL, 0);
    return place_of_line(dwarf_linesrc(line, NULL, NULL), (uint64_t)number);
}

static struct clr_source_place place_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files;
    Dwarf_Word file;
    Dwarf_Word line;

    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return place_of_line(NULL, 0);
    return place_of_line(dwarf_filesrc(files, file, NULL, NULL), line);
}

size_t clr_debug_lines_find(struct clr_debug_lines *lines, uint64_t address,
                            struct clr_source_place *places, size_t room)
{
    Dwarf_Die *unit = lines ? die_at(lines->units, address) : NULL;
    Dwarf_Die *outermost = unit ? die_at(functions_of(lines, unit), address) : NULL;
    Dwarf_Die functions[MAX_DEPTH];
    size_t count;

    if (!unit)
        return 0;
    places[0] = place_of_code(unit, address);
    if (!outermost)
        return 1;
    count = list_functions(*outermost, address, functions);
    for (size_t i = 0; i < MIN(count, room); i++) {
        if (i)
            places[i] = place_of_call(unit, &functions[count - i]);
        places[i].function = name_of(&functions[count - 1 - i]);
    }
    return MIN(count, room);
}
