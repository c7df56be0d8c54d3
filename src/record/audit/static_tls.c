/* Under LD_AUDIT, glibc fixes the size of static thread-local storage before it has loaded the
 * program's libraries, and then refuses those that need much: jemalloc, or a sanitizer's. Nothing
 * of the program has run by then, so it is started again with room for them. */
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define TUNABLE "glibc.rtld.optional_static_tls="

enum { DEFAULT_ROOM = 512 };

static char **arguments;
static bool started;
static size_t needed;

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void keep_arguments(int count, char **words)
{
    (void)count;
    arguments = words;
}

static size_t static_size(const struct link_map *library)
{
    const Elf64_Ehdr *header = (const void *)library->l_addr;
    bool is_static = false;

    for (const Elf64_Dyn *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        is_static |= entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_STATIC_TLS;
    for (size_t i = 0; is_static && header && i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = (const Elf64_Phdr *)(library->l_addr + header->e_phoff) + i;

        if (segment->p_type == PT_TLS)
            return segment->p_memsz + segment->p_align;
    }
    return 0;
}

/* The last setting counts. */
static size_t room_in(const char *tunables)
{
    size_t room = DEFAULT_ROOM;

    while ((tunables = strstr(tunables, TUNABLE)))
        room = strtoul(tunables += strlen(TUNABLE), NULL, 0);
    return room;
}

static void start_again(const char *tunables)
{
    char program[PATH_MAX];
    char *more;

    /* A program that was given to the dynamic linker by hand has no base. */
    if (getauxval(AT_BASE) && realpath("/proc/self/exe", program) &&
        asprintf(&more, "%s%s" TUNABLE "%zu", tunables, *tunables ? ":" : "",
                 needed + DEFAULT_ROOM) > 0 &&
        setenv("GLIBC_TUNABLES", more, 1) == 0)
        execv(program, arguments);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORT unsigned la_objopen(struct link_map *library, Lmid_t space, uintptr_t *cookie)
{
    const char *tunables = getenv("GLIBC_TUNABLES");

    (void)cookie;
    if (started || space != LM_ID_BASE || !*library->l_name)
        return 0;
    needed += static_size(library);
    if (needed > room_in(tunables ? tunables : ""))
        start_again(tunables ? tunables : "");
    return 0;
}

/* The first consistent state ends the program's own libraries, before their constructors run. */
EXPORT void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    started |= flag == LA_ACT_CONSISTENT;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
