#include "report/json.h"

#include <glib.h>

json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);

    return text ? json_string(valid) : json_null();
}

json_t *json_text_or_null(const char *text)
{
    return json_text(*text ? text : NULL);
}

json_t *json_texts(struct clr_texts texts)
{
    json_t *list = json_array();

    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(list, json_text(texts.items[i]));
    return list;
}

char *json_line(json_t *value)
{
    char *line = json_dumps(value, 0);

    json_decref(value);
    return line;
}
