/* Finds the function, file and line of an address in a program or library. It reads the module's
 * file and the debug files on this machine, and neither loads the module nor uses the network. */
#ifndef CLR_BASE_SYMBOLS_SYMBOLS_H
#define CLR_BASE_SYMBOLS_SYMBOLS_H

#include "base/symbols/source_place.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It keeps each module open once it has been named, and serves one thread at a time. Compressed
 * debug information must be unpacked whole, so a module that has more than `unpack_limit` bytes of
 * that gets only the names of its functions. */
struct clr_symbols *clr_symbols_new(size_t unpack_limit);
void clr_symbols_free(struct clr_symbols *symbols);

/* Returns NULL unless the path is that of an ELF file. The functions below take NULL too. */
struct clr_module *clr_symbols_module(struct clr_symbols *symbols, const char *path);

/* Whether it is the build with this GNU build id. A size of 0 matches a file that has none. */
bool clr_module_has_build_id(const struct clr_module *module, const void *id, size_t size);

/* Turns an offset in the file, as /proc/PID/maps leads to, into an address. */
uint64_t clr_module_address(const struct clr_module *module, uint64_t file_offset);

/* The address is the module's own: that in the process, less the module's load bias. For a return
 * address, pass one less. This fills in a place for each function that is inlined there, from the
 * innermost on, and last for the function that holds them. Returns their number, which is at least
 * 1 and at most `room`. */
size_t clr_module_find(struct clr_module *module, uint64_t address, struct clr_source_place *places,
                       size_t room);

#endif
