/* What `diff` has found, as text and JSON. */
#ifndef CLR_REPORT_TRACE_DIFFERENCES_H
#define CLR_REPORT_TRACE_DIFFERENCES_H

#include "report/tool_result.h"

/* Causes are listed before their effects, in this order. */
enum clr_difference_rank { CLR_OF_PROGRAMS, CLR_OF_COMMANDS, CLR_OF_RESULTS, CLR_DIFFERENCE_RANKS };

/* All differences with one key are reported once. Its texts are interned or static. */
struct clr_difference_key {
    const char *what; /* It is the JSON's word, such as "argument". */
    const char *kernel, *argument;
    uint64_t subject; /* It tells the others apart, as the id of a buffer does. */
};

/* It owns its texts, each of which may be NULL. */
struct clr_trace_difference {
    struct clr_difference_key key;
    uint64_t count;
    char *title;      /* An example is "launch 7, kernel blur, argument radius". */
    char *places[2];  /* They name the first of them in each trace, as in "launch 7". */
    char *remark;     /* An example is "3 of 256 float elements differ; element 12". */
    char *values[2];  /* These are what each trace has there. */
    GPtrArray *lines; /* These are the changed lines of a text. */
};

struct clr_trace_differences {
    GPtrArray *lists[CLR_DIFFERENCE_RANKS];
    GHashTable *known;
};

struct clr_trace_differences clr_trace_differences_new(void);
void clr_trace_differences_clear(struct clr_trace_differences *differences);

/* Counts one. If it is the first with its key, it is returned for the caller to describe. */
struct clr_trace_difference *clr_count_difference(struct clr_trace_differences *differences,
                                                  enum clr_difference_rank rank,
                                                  struct clr_difference_key key);

struct clr_diff_facts {
    const char *traces[2], *devices[2];
    uint64_t launches[2], paired_launches;
    uint64_t unchecked; /* A trace lacks the bytes of so many paired uploads and reads. */
    bool is_interleaved_otherwise;
    bool lists_all;
};

void clr_report_diff(struct clr_tool_result *result, const struct clr_diff_facts *facts,
                     const struct clr_trace_differences *differences);

#endif
