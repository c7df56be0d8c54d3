/* The program and the libraries that stacks lead through. Only one thread at a time may be here. */
#ifndef CLR_RECORD_LAYER_SITES_MODULES_H
#define CLR_RECORD_LAYER_SITES_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_BUILD_ID = 32 };

/* One that is unloaded keeps its struct, and whatever takes its place gets another. */
struct module {
    const void *start, *end;
    uintptr_t bias;
    char *name; /* This is what the dynamic linker calls it, which is "" for the program. */
    char *path;
    /* The host holds the file against its build id or, if it has none, the time of its last change.
     */
    const void *loaded_build_id;
    unsigned char build_id[MAX_BUILD_ID];
    size_t build_id_size;
    uint64_t modified;
    bool is_layer, is_loader, is_libc;
    struct module *older;
};

/* Returns NULL for an address in no module, such as one of generated code. */
const struct module *module_at(uintptr_t address);

static inline bool module_can_be_unloaded(const struct module *module)
{
    return *module->name && !module->is_layer && !module->is_libc;
}

/* Whether it still is what the process has at this address. */
bool module_is_at(const struct module *module, uintptr_t address);

#endif
