#include "record/layer/printing/imports.h"

#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct lookup {
    uintptr_t address;
    const char *name;
};

struct search {
    const char *stem;
    size_t stem_length;
    const struct replacement *replacements;
    size_t count;
    size_t redirected, failed;
};

static bool is_import(const Elf64_Rela *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);

#if defined(__x86_64__)
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    (void)type;
    return false;
#endif
}

static void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF gives numbers. */
}

static const char *file_name(const struct dl_phdr_info *library)
{
    const char *slash = strrchr(library->dlpi_name, '/');

    return slash ? slash + 1 : library->dlpi_name;
}

static size_t stem_length(const char *name)
{
    return strcspn(name, "-.");
}

static const Elf64_Phdr *segment_at(const struct dl_phdr_info *library, uint32_t type,
                                    uintptr_t address)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];

        if (segment->p_type == type &&
            address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static int find_name(struct dl_phdr_info *library, size_t size, void *context)
{
    struct lookup *lookup = context;

    (void)size;
    if (!segment_at(library, PT_LOAD, lookup->address))
        return 0;
    lookup->name = file_name(library);
    return 1;
}

const char *library_name_at(const void *address)
{
    struct lookup lookup = {.address = (uintptr_t)address, .name = ""};

    dl_iterate_phdr(find_name, &lookup);
    return lookup.name;
}

/* Returns 0 if the library has no such entry. */
static uintptr_t dynamic_value(const struct dl_phdr_info *library, int64_t tag)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Dyn *entry = pointer_to(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);

        for (; library->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* glibc has added the library's address to these entries, unless they are read-only. */
static const void *dynamic_table(const struct dl_phdr_info *library, int64_t tag)
{
    uintptr_t value = dynamic_value(library, tag);

    return pointer_to(value && value < library->dlpi_addr ? value + library->dlpi_addr : value);
}

/* The dynamic linker protects only the pages that end inside the RELRO segment. */
static bool store(const struct dl_phdr_info *library, uintptr_t slot, void (*function)(void))
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = slot - slot % page_size;
    const Elf64_Phdr *segment = segment_at(library, PT_LOAD, slot);
    bool is_protected = segment_at(library, PT_GNU_RELRO, page + page_size - 1);

    if (!segment || !(segment->p_flags & PF_W) ||
        (is_protected && mprotect(pointer_to(page), page_size, PROT_READ | PROT_WRITE) != 0))
        return false;
    __atomic_store_n((uintptr_t *)pointer_to(slot), (uintptr_t)function, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect(pointer_to(page), page_size, PROT_READ);
    return true;
}

static void redirect_table(struct search *search, const struct dl_phdr_info *library,
                           int64_t table_tag, int64_t size_tag)
{
    const Elf64_Rela *table = dynamic_table(library, table_tag);
    const Elf64_Sym *symbols = dynamic_table(library, DT_SYMTAB);
    const char *names = dynamic_table(library, DT_STRTAB);
    size_t count = table && symbols && names ? dynamic_value(library, size_tag) / sizeof *table : 0;

    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];

        if (!is_import(&table[i]) || symbol->st_shndx != SHN_UNDEF)
            continue;
        for (size_t j = 0; j < search->count; j++) {
            const struct replacement *replacement = &search->replacements[j];

            if (strcmp(names + symbol->st_name, replacement->name) != 0)
                continue;
            if (store(library, library->dlpi_addr + table[i].r_offset, replacement->function))
                search->redirected++;
            else
                search->failed++;
        }
    }
}

static int redirect_library(struct dl_phdr_info *library, size_t size, void *context)
{
    struct search *search = context;
    const char *name = file_name(library);

    (void)size;
    if (stem_length(name) == search->stem_length &&
        strncmp(name, search->stem, search->stem_length) == 0) {
        redirect_table(search, library, DT_JMPREL, DT_PLTRELSZ);
        redirect_table(search, library, DT_RELA, DT_RELASZ);
    }
    return 0;
}

bool imports_redirect(const char *library, const struct replacement *replacements, size_t count)
{
    struct search search = {.stem = library,
                            .stem_length = stem_length(library),
                            .replacements = replacements,
                            .count = count};

    /* The program itself has an empty name. */
    if (search.stem_length)
        dl_iterate_phdr(redirect_library, &search);
    return search.redirected && !search.failed;
}
