/* Texts as JSON. Bytes that are not UTF-8 are replaced. */
#ifndef CLR_REPORT_JSON_H
#define CLR_REPORT_JSON_H

#include "trace/codec/schema.h"

#include <jansson.h>

json_t *json_text(const char *text);
json_t *json_text_or_null(const char *text); /* This makes null of "". */
json_t *json_texts(struct clr_texts texts);

/* Takes the value, and returns one line to free. */
char *json_line(json_t *value);

#endif
