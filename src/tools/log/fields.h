/* Lists of named values, as `name=value, ...` or as the members of a JSON object. A value is
 * written in the same way for both. In JSON, numbers, lists of them and texts in quotes stay as
 * they are, NULL becomes null, and all else gets quotes. */
#ifndef CLR_TOOLS_LOG_FIELDS_H
#define CLR_TOOLS_LOG_FIELDS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct clr_fields {
    GString *text;
    bool is_json;
    size_t value_start;
};

/* GLib's own function takes several times as long for short texts, and a log is made of those. */
static inline void clr_put_bytes(GString *text, const char *bytes, size_t size)
{
    if (text->len + size >= text->allocated_len) {
        g_string_append_len(text, bytes, (gssize)size);
        return;
    }
    memcpy(text->str + text->len, bytes, size);
    text->len += size;
    text->str[text->len] = '\0';
}

static inline void clr_put(GString *text, const char *more)
{
    clr_put_bytes(text, more, strlen(more));
}

/* The second fills up to `width` with `filler` on the left. */
void clr_put_number(GString *text, uint64_t number);
void clr_put_padded(GString *text, uint64_t number, size_t width, char filler);
void clr_put_numbers(GString *text, const uint64_t *numbers, size_t count);

/* Puts any bytes in quotes, with JSON's escapes. */
void clr_put_quoted(GString *text, const char *bytes, size_t size);

/* Returns a copy of a name from a trace that needs no escapes, and is of a bounded length. */
char *clr_plain_name(const char *name);

/* Returns the text, to which the caller appends the value before it calls clr_field_end. */
GString *clr_field_begin(struct clr_fields *fields, const char *name);
void clr_field_end(struct clr_fields *fields);

#endif
