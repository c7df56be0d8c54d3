/* An LD_AUDIT library. The dynamic linker shows it each path that it is about to try, from a
 * program's RPATH and from dlopen too, and it swaps an OpenCL loader without layers for one with.
 */
#include "base/loaders.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* This library has a libc of its own, whose setenv the program would not see. But the strings of
 * the environment are shared. */
static char *variables[16];
static const char *replacement;

static void add_variable(char *variable)
{
    size_t count = 0;

    while (variables[count])
        count++;
    if (count + 1 < sizeof variables / sizeof *variables)
        variables[count] = variable;
}

/* Both the dormant variables, and those whose place they take. The program may change `environ`. */
static void find_variables(void)
{
    for (char **dormant = environ; *dormant; dormant++) {
        if (strncmp(*dormant, CLR_DORMANT_PREFIX, strlen(CLR_DORMANT_PREFIX)) != 0)
            continue;
        add_variable(*dormant);
        for (char **active = environ; *active; active++)
            if (**active == 'O' && strncmp(*active + 1, *dormant + 1, strcspn(*dormant, "=")) == 0)
                add_variable(*active);
    }
}

EXPORT unsigned la_version(unsigned version)
{
    replacement = getenv(CLR_LOADER_VARIABLE);
    find_variables();
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT char *la_objsearch(const char *path, uintptr_t *cookie, unsigned flag)
{
    const char *name = strrchr(path, '/');

    (void)cookie, (void)flag;
    /* Python's wheels carry loaders with names like libOpenCL-1a2b3c4d.so.1. */
    if (!name || !replacement || strncmp(name, "/libOpenCL", strlen("/libOpenCL")) != 0 ||
        clr_inspect_loader(path) != CLR_LOADER_WITHOUT_LAYERS)
        return (char *)path;
    for (char **variable = variables; *variable; variable++)
        **variable = **variable == 'O' ? 'X' : 'O';
    *variables = NULL;
    return (char *)replacement;
}
