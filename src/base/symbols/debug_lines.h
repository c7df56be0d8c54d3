/* The DWARF side of symbols.h. */
#ifndef CLR_BASE_SYMBOLS_DEBUG_LINES_H
#define CLR_BASE_SYMBOLS_DEBUG_LINES_H

#include "base/symbols/source_place.h"

#include <libelf.h>
#include <stdint.h>

/* Returns NULL if the file has no debug information. The file must outlive the result. */
struct clr_debug_lines *clr_debug_lines_open(Elf *elf);
void clr_debug_lines_close(struct clr_debug_lines *lines);

/* This is clr_module_find, but the names are mangled, and it returns 0 if it knows nothing. */
size_t clr_debug_lines_find(struct clr_debug_lines *lines, uint64_t address,
                            struct clr_source_place *places, size_t room);

#endif
