/* _dl_find_object takes no lock, unlike dladdr and dl_iterate_phdr. So it cannot hang in a forked
 * child, or while another thread waits inside a library's constructor. */
#include "record/layer/sites/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { FIRST_PAGE = 4096, MAX_MODULES = 1024 };

static struct module *latest;
static size_t module_count;

static void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF gives numbers. */
}

/* A program whose segments have gaps gets only the range of one of them. */
static bool matches(const struct module *module, const struct dl_find_object *found)
{
    return strcmp(module->name, found->dlfo_link_map->l_name) == 0 &&
           (!*module->name ||
            (module->start == found->dlfo_map_start && module->end == found->dlfo_map_end &&
             (!module->build_id_size ||
              memcmp(module->loaded_build_id, module->build_id, module->build_id_size) == 0)));
}

bool module_is_at(const struct module *module, uintptr_t address)
{
    struct dl_find_object found;

    return _dl_find_object(pointer_to(address), &found) == 0 && matches(module, &found);
}

static void find_build_id_in(struct module *module, const char *notes, size_t size)
{
    Elf64_Nhdr note;

    for (size_t at = 0; at + sizeof note <= size;) {
        size_t description;

        memcpy(&note, notes + at, sizeof note);
        description = at + sizeof note + (((size_t)note.n_namesz + 3) & ~(size_t)3);
        at = description + (((size_t)note.n_descsz + 3) & ~(size_t)3);
        if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof "GNU" &&
            memcmp(notes + description - sizeof "GNU", "GNU", sizeof "GNU") == 0 &&
            note.n_descsz <= MAX_BUILD_ID) {
            module->loaded_build_id = notes + description;
            module->build_id_size = note.n_descsz;
            memcpy(module->build_id, module->loaded_build_id, module->build_id_size);
        }
    }
}

static bool is_loaded(const Elf64_Phdr *part, const Elf64_Phdr *segments, size_t count)
{
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++)
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            part->p_vaddr >= segment->p_vaddr &&
            part->p_vaddr + part->p_filesz <= segment->p_vaddr + segment->p_filesz)
            return true;
    return false;
}

static void find_build_id(struct module *module)
{
    const Elf64_Ehdr *header = module->start;
    const Elf64_Phdr *segments = pointer_to(getauxval(AT_PHDR));
    size_t count = getauxval(AT_PHNUM);

    if (*module->name) {
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
            header->e_phoff + header->e_phnum * sizeof *segments > FIRST_PAGE)
            return;
        segments = pointer_to((uintptr_t)header + header->e_phoff);
        count = header->e_phnum;
    }
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_NOTE && is_loaded(&segments[i], segments, count))
            find_build_id_in(module, pointer_to(module->bias + segments[i].p_vaddr),
                             segments[i].p_filesz);
}

/* The linker's name may be relative to a folder that the program has left. Returns NULL if the
 * system does not tell. */
static char *mapped_path(uintptr_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    char *path = NULL;

    for (size_t room = 0; maps && !path && getline(&line, &room, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = strtoul(rest + 1, &rest, 16);
        const char *slash = strchr(rest, '/');

        if (start <= address && address < end && slash)
            path = strndup(slash, strcspn(slash, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    return path;
}

static void find_file(struct module *module, uintptr_t address)
{
    static const char deleted[] = " (deleted)";
    struct stat facts;
    size_t length;

    module->path = mapped_path(address);
    if (!module->path)
        module->path = strdup(*module->name ? module->name : "program");
    length = module->path ? strlen(module->path) : 0;
    if (length > strlen(deleted) && strcmp(module->path + length - strlen(deleted), deleted) == 0)
        module->path[length - strlen(deleted)] = '\0';
    else if (length && *module->path == '/' && stat(module->path, &facts) == 0)
        module->modified =
            (uint64_t)facts.st_mtim.tv_sec * 1000000000 + (uint64_t)facts.st_mtim.tv_nsec;
}

static bool has_file_name(const struct module *module, const char *start)
{
    const char *slash = strrchr(module->name, '/');

    return strncmp(slash ? slash + 1 : module->name, start, strlen(start)) == 0;
}

static const struct module *add_module(const struct dl_find_object *found, uintptr_t address)
{
    struct module *module = module_count < MAX_MODULES ? malloc(sizeof *module) : NULL;

    if (!module)
        return NULL;
    *module = (struct module){.start = found->dlfo_map_start,
                              .end = found->dlfo_map_end,
                              .bias = found->dlfo_link_map->l_addr,
                              .name = strdup(found->dlfo_link_map->l_name),
                              .older = latest};
    if (module->name)
        find_file(module, address);
    if (!module->path) {
        free(module->name);
        free(module);
        return NULL;
    }
    find_build_id(module);
    module->is_layer = (uintptr_t)module->start <= (uintptr_t)&latest &&
                       (uintptr_t)&latest < (uintptr_t)module->end;
    module->is_loader = has_file_name(module, "libOpenCL");
    module->is_libc = has_file_name(module, "libc.so.");
    module_count++;
    return latest = module;
}

const struct module *module_at(uintptr_t address)
{
    struct dl_find_object found;

    if (_dl_find_object(pointer_to(address), &found) != 0)
        return NULL;
    for (const struct module *module = latest; module; module = module->older)
        if (matches(module, &found))
            return module;
    return add_module(&found, address);
}
