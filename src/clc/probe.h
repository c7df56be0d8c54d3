/* Writes a kernel that makes the device's compiler describe a type or a variable, and reads its
 * answer. The names come from the source's outline. A #define beside each tells the kernel which
 * of them the preprocessor has kept. */
#ifndef CLR_CLC_PROBE_H
#define CLR_CLC_PROBE_H

#include "clc/layout.h"
#include "clc/outline.h"
#include "trace/codec/live.h"

enum clr_probe_kind {
    CLR_PROBE_NOTHING,  /* Does the source build? Its lines keep their numbers. */
    CLR_PROBE_TYPE,     /* What is the layout of a type, or of its field at `path`? */
    CLR_PROBE_VARIABLE, /* What are the layout and the bytes of a variable? */
    CLR_PROBE_SIZES,    /* What is the size of each array at program scope? */
};

struct clr_question {
    enum clr_probe_kind kind;
    bool skip_members; /* Structs count as opaque. */
    bool skip_code;    /* The functions are emptied, since they may call into another unit. */
    const char *name;
    const char *path; /* It is "", or reads as in `.inner.gain`. */
};

struct clr_answer {
    bool found;
    bool probe_failed; /* The program builds, but the probe does not. */
    size_t offset;     /* The field at `path` starts there. */
    struct clr_layout layout;
    GBytes *bytes;
    GArray *variables;  /* Each is a struct clr_member with only a name and a size. */
    GPtrArray *structs; /* It owns the members of the layouts. */
};

void clr_answer_free(void *answer);

/* Variables that have no initialiser are zero in it. Its one argument takes the answer, whose
 * first ulong says how many bytes there is room for, and then how many it needs. */
char *clr_probe_source(const struct clr_outline *outline, const struct clr_question *question);

struct clr_answer *clr_probe_read(const struct clr_outline *outline,
                                  const struct clr_question *question, const uint64_t *words);

#endif
