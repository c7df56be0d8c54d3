/* Writes a record as JSON, by its schema. A trace has millions, so no tree of values is made. */
#ifndef CLR_API_RECORD_TEXT_H
#define CLR_API_RECORD_TEXT_H

#include "trace/codec/records.h"

#include <glib.h>

/* `kernel_name` is NULL, or the name of a launch's kernel. */
void clr_append_record_json(GString *line, const struct clr_record *record, uint64_t number,
                            const char *kernel_name);

#endif
