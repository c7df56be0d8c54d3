#include "base/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

static bool read_item(int file, void *item, size_t size, uint64_t table, uint64_t index)
{
    return pread(file, item, size, (off_t)(table + index * size)) == (ssize_t)size;
}

static bool read_run_path(int file, char text[PATH_MAX])
{
    Elf64_Ehdr header;
    Elf64_Shdr section = {0};
    Elf64_Shdr strings;
    Elf64_Dyn entry;

    if (!read_item(file, &header, sizeof header, 0, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    for (size_t i = 0; section.sh_type != SHT_DYNAMIC; i++)
        if (i == header.e_shnum || !read_item(file, &section, sizeof section, header.e_shoff, i))
            return false;
    if (!read_item(file, &strings, sizeof strings, header.e_shoff, section.sh_link))
        return false;
    for (size_t i = 0; read_item(file, &entry, sizeof entry, section.sh_offset, i) && entry.d_tag;
         i++)
        if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
            return pread(file, text, PATH_MAX - 1, (off_t)(strings.sh_offset + entry.d_un.d_val)) >
                   0;
    return false;
}

char *clr_elf_run_path(const char *path)
{
    g_autofree char *origin = g_path_get_dirname(path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char text[PATH_MAX] = "";
    GString *folders = read_run_path(file, text) ? g_string_new(text) : NULL;

    if (file >= 0)
        close(file);
    if (!folders)
        return NULL;
    g_string_replace(folders, "${ORIGIN}", origin, 0);
    g_string_replace(folders, "$ORIGIN", origin, 0);
    return g_string_free(folders, false);
}
