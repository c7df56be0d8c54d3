/* Writes a kernel that makes the device's compiler describe a type or a variable, and reads its
 * answer. The names come from the source's outline. A #define beside each tells the kernel which
 * of them the preprocessor has kept. */
#ifndef CLR_GRAPH_SOURCE_PROBE_H
#define CLR_GRAPH_SOURCE_PROBE_H

#include "clc/outline.h"
#include "graph/source/layout.h"
#include "trace/codec/live.h"

enum clr_probe_kind {
    CLR_PROBE_NOTHING,  /* only shows whether the source builds; its lines keep their numbers */
    CLR_PROBE_TYPE,     /* or the part of one at `path` */
    CLR_PROBE_VARIABLE, /* with its bytes */
    CLR_PROBE_SIZES,    /* of all variables */
};

struct clr_question {
    enum clr_probe_kind kind;
    bool skip_members; /* take structs as opaque */
    bool skip_code;    /* empty the functions, which may call into another unit */
    const char *name;
    const char *path; /* as in `.inner.gain`, or "" */
};

struct clr_answer {
    bool found;
    bool probe_failed; /* to build, although the program does */
    size_t offset;     /* of the part */
    struct clr_layout layout;
    GBytes *bytes;
    GArray *variables;  /* of struct clr_member, with only names and sizes */
    GPtrArray *structs; /* owns the members */
};

void clr_answer_free(void *answer);

/* Variables that have no initialiser are zero in it. Its one argument takes the answer, whose
 * first ulong says how many bytes there is room for, and then how many it needs. */
char *clr_probe_source(const struct clr_outline *outline, const char *source,
                       const struct clr_question *question);

struct clr_answer *clr_probe_read(const struct clr_outline *outline,
                                  const struct clr_question *question, const uint64_t *words);

#endif
