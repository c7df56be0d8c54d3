/* A source as words and nested statements, for making it smaller. It is read without a preprocessor
 * and without types, so it is a good guess: whatever is made from it must be tested. */
#ifndef CLR_CLC_SHRINK_SYNTAX_H
#define CLR_CLC_SHRINK_SYNTAX_H

#include <glib.h>
#include <stdbool.h>

enum clr_statement_kind {
    CLR_STATEMENT_SIMPLE, /* It ends with a semicolon. Its children are the members of a struct. */
    CLR_STATEMENT_DIRECTIVE,
    CLR_STATEMENT_LABEL,
    CLR_STATEMENT_BLOCK,
    CLR_STATEMENT_CONTROL,  /* It is a branch or a loop, whose children are its bodies. */
    CLR_STATEMENT_FUNCTION, /* Its child is its body. */
};

struct clr_statement {
    enum clr_statement_kind kind;
    size_t first, end; /* These are its words. */
    size_t parent;
    size_t next;    /* The statements up to this one are inside it. */
    size_t top;     /* This is the statement at program scope that it is, or is inside. */
    bool is_listed; /* It is one of a row, so the syntax holds without it. */
};

/* A word is a whole token, such as `+=` or `1.5e-3f`, or a whole directive. Words count from 1, and
 * there is an empty one before the first and after the last. Statement 0 is the whole source, and
 * the others follow in the order of their starts. */
typedef struct clr_syntax {
    const char **words;
    size_t end;       /* This is the empty word after the last. */
    size_t *partners; /* By word, this has the other bracket of a pair, or 0. */
    size_t *owners;   /* By word, this has the innermost statement. */
    struct clr_statement *statements;
    size_t statement_count;
    GStringChunk *texts;
} clr_syntax;

/* NULL if its brackets do not pair up, or it has stray characters, or it is too long or deep. */
struct clr_syntax *clr_syntax_read(const char *source);
void clr_syntax_free(struct clr_syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clr_syntax, clr_syntax_free)

/* An edit is a copy of the words, in which any may become other text, or NULL to go. The second
 * function frees it, and reads what is left. */
const char **clr_edit_new(const struct clr_syntax *syntax);
struct clr_syntax *clr_edit_finish(const struct clr_syntax *syntax, const char **edit);
void clr_edit_remove(const char **edit, size_t first, size_t end);

/* Returns the source with one statement a line, indented. */
char *clr_syntax_format(const struct clr_syntax *syntax);

#endif
