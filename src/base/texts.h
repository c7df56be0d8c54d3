/* Texts from users and traces, with GLib. */
#ifndef CLR_BASE_TEXTS_H
#define CLR_BASE_TEXTS_H

#include "base/text_list.h"

#include <glib.h>
#include <stdbool.h>

/* Both take NULL for an empty list. The first takes a list that ends with NULL. */
static inline struct clr_texts clr_texts_of(const void *list)
{
    return (struct clr_texts){list ? g_strv_length((char **)list) : 0, list};
}

static inline struct clr_texts clr_texts_of_array(const GPtrArray *array)
{
    return (struct clr_texts){array ? array->len : 0, array ? (void *)array->pdata : NULL};
}

/* Returns the value of an environment variable, or `fallback` if it is unset or empty. */
static inline const char *clr_variable(const char *name, const char *fallback)
{
    const char *value = g_getenv(name);

    return value && *value ? value : fallback;
}

/* Sets each NAME=VALUE in an environment, which it takes and returns as g_environ_setenv does. */
char **clr_environment_with(char **environment, struct clr_texts assignments);

/* Returns a copy that lasts as long as the process; equal texts get the same. NULL stays NULL. */
const char *clr_intern(const char *text);

/* Returns a path to free: app.cltrace becomes app.INFIX.cltrace. */
char *clr_path_with_infix(const char *path, const char *infix);

/* A device goes by its name, its platform and its driver's version. To free. */
char *clr_device_title(const char *name, const char *platform, const char *driver);

/* The pattern may have * and ?. GLib aborts on a pattern or name that is not UTF-8. */
static inline bool clr_glob_matches(const char *pattern, const char *name)
{
    return g_utf8_validate(pattern, -1, NULL) && g_utf8_validate(name, -1, NULL)
               ? g_pattern_match_simple(pattern, name)
               : strcmp(pattern, name) == 0 || strcmp(pattern, "*") == 0;
}

#endif
