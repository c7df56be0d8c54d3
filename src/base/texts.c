#include "base/texts.h"

enum { CHUNK_SIZE = 4096 };

/* g_intern_string would do, but drops its tables as they grow, which leak checkers report. */
const char *clr_intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;

    if (!text)
        return NULL;
    g_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(CHUNK_SIZE);
    text = g_string_chunk_insert_const(texts, text);
    g_mutex_unlock(&lock);
    return text;
}

char *clr_path_with_infix(const char *path, const char *infix)
{
    const char *dot = strrchr(path, '.');

    if (!dot || strchr(dot, '/'))
        return g_strdup_printf("%s.%s", path, infix);
    return g_strdup_printf("%.*s.%s%s", (int)(dot - path), path, infix, dot);
}

char **clr_environment_with(char **environment, struct clr_texts assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        g_auto(GStrv) sides = g_strsplit(assignments.items[i], "=", 2);

        if (sides[0] && sides[1])
            environment = g_environ_setenv(environment, sides[0], sides[1], true);
    }
    return environment;
}

char *clr_device_title(const char *name, const char *platform, const char *driver)
{
    g_autofree char *title = g_strdup_printf("%s (%s %s)", name, platform, driver);

    return g_utf8_make_valid(title, -1);
}
