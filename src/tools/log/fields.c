#include "tools/log/fields.h"

/* Many readers of JSON hold no more than a signed number of 64 bits. */
enum { MAX_JSON_DIGITS = 18, MAX_NAME = 1024 };

void clr_put_padded(GString *text, uint64_t number, size_t width, char filler)
{
    char digits[24];
    size_t first = sizeof digits;

    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    while (first && sizeof digits - first < width)
        digits[--first] = filler;
    clr_put_bytes(text, digits + first, sizeof digits - first);
}

void clr_put_number(GString *text, uint64_t number)
{
    clr_put_padded(text, number, 0, ' ');
}

void clr_put_numbers(GString *text, const uint64_t *numbers, size_t count)
{
    clr_put(text, "[");
    for (size_t i = 0; i < count; i++) {
        clr_put(text, i ? ", " : "");
        clr_put_number(text, numbers[i]);
    }
    clr_put(text, "]");
}

void clr_put_quoted(GString *text, const char *bytes, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(size ? bytes : "", (gssize)size);

    g_string_append_c(text, '"');
    for (const char *at = valid; *at; at++) {
        if (*at == '"' || *at == '\\')
            g_string_append_c(text, '\\');
        if (*at == '\n')
            clr_put(text, "\\n");
        else if (g_ascii_iscntrl(*at))
            g_string_append_printf(text, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(text, *at);
    }
    g_string_append_c(text, '"');
}

char *clr_plain_name(const char *name)
{
    char *plain = g_utf8_make_valid(name, (gssize)strnlen(name, MAX_NAME));

    for (char *at = plain; *at; at++)
        if (g_ascii_iscntrl(*at) || *at == '"' || *at == '\\')
            *at = '?';
    return plain;
}

GString *clr_field_begin(struct clr_fields *fields, const char *name)
{
    GString *text = fields->text;

    if (text->len)
        clr_put(text, ", ");
    if (fields->is_json)
        clr_put(text, "\"");
    clr_put(text, name);
    if (fields->is_json)
        clr_put(text, "\": ");
    else
        clr_put(text, "=");
    fields->value_start = text->len;
    return text;
}

/* Returns what follows the number that starts here, or NULL if JSON would not take it. */
static const char *after_number(const char *at)
{
    size_t digits;

    at += *at == '-';
    digits = strspn(at, G_CSET_DIGITS);
    if (!digits || digits > MAX_JSON_DIGITS || (*at == '0' && digits > 1))
        return NULL;
    at += digits;
    if (at[0] == '.' && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, G_CSET_DIGITS);
    if (at[0] == 'e' && (at[1] == '-' || at[1] == '+') && g_ascii_isdigit(at[2]))
        at += 2 + strspn(at + 2, G_CSET_DIGITS);
    return at;
}

static bool is_json(const char *value)
{
    const char *at = value;

    if (value[*value == '['] == '"' || strcmp(value, "[]") == 0)
        return true;
    if (*value != '[')
        return (at = after_number(value)) && !*at;
    at = after_number(value + 1);
    while (at && at[0] == ',' && at[1] == ' ')
        at = after_number(at + 2);
    return at && strcmp(at, "]") == 0;
}

void clr_field_end(struct clr_fields *fields)
{
    GString *text = fields->text;
    char *value = text->str + fields->value_start;

    if (!fields->is_json || is_json(value))
        return;
    if (strcmp(value, "NULL") == 0) {
        clr_put(g_string_truncate(text, fields->value_start), "null");
        return;
    }
    g_string_insert_c(text, (gssize)fields->value_start, '"');
    clr_put(text, "\"");
}
