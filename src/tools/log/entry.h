/* One line of a log, while its records come in. */
#ifndef CLR_TOOLS_LOG_ENTRY_H
#define CLR_TOOLS_LOG_ENTRY_H

#include "tools/log/fields.h"
#include "trace/callers.h"
#include "trace/codec/functions.h"

enum clr_entry_state {
    CLR_CALL_RETURNED,
    CLR_CALL_IS_OPEN, /* Its `returned` record has not come yet. */
    CLR_CALL_RESUMED, /* It has been shown while it was open, and has now returned. */
    CLR_CALL_NEVER_RETURNED,
    CLR_NO_CALL, /* It is something that happened, such as the start of a callback. */
};

struct clr_log_entry {
    GList link; /* Its data is the entry. */
    uint64_t record;
    const struct clr_function
        *function; /* It is NULL unless the trace has the call's own values. */
    uint64_t query;
    unsigned asked;       /* It has a bit for each parameter that is not NULL. */
    size_t counted_bytes; /* Its queue has counted so many for it. */
    struct clr_caller caller;
    enum clr_entry_state state;
    int32_t status;
    int64_t launch; /* It is -1 unless this is a launch that the driver has accepted. */
    bool is_launch;
    bool is_shown; /* It has been shown while it was open, and so is in no queue. */
    /* The texts need no escapes. The last two are empty unless the call has such a thing. */
    GString *name, *kernel, *made;
    struct clr_fields arguments, results, kernel_arguments;
};

struct clr_log_entry *clr_log_entry_new(bool is_json);
void clr_log_entry_free(void *entry);
/* Makes it ready for another call. */
void clr_log_entry_reset(struct clr_log_entry *entry);
/* Drops the arguments of an open call that has been shown. */
void clr_log_entry_keep_call(struct clr_log_entry *entry);
/* Returns about how many bytes it takes. */
size_t clr_log_entry_size(const struct clr_log_entry *entry);

/* Writes entries as text or JSON, and keeps the text of each site. */
struct clr_line_writer *clr_line_writer_new(const struct clr_sites *sites, bool is_json,
                                            bool whole_stacks);
void clr_line_writer_free(struct clr_line_writer *writer);
/* The line has no line feed at its end, and is valid until the next call. */
const char *clr_line_of(struct clr_line_writer *writer, const struct clr_log_entry *entry);

#endif
