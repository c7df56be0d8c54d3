#include "clc/shrink/cuts.h"

#include "clc/shrink/expression_cuts.h"
#include "clc/shrink/roles.h"
#include "clc/shrink/words.h"

struct listing {
    const struct clr_syntax *syntax;
    GArray *cuts;
    GHashTable *variables; /* This has the name's word in the latest declaration of each. */
};

static void add(const struct listing *listing, struct clr_cut cut)
{
    if (cut.gone[0].first < cut.gone[0].end ||
        (cut.zeroed && !clr_word_is(listing->syntax->words[cut.zeroed], "0")))
        g_array_append_val(listing->cuts, cut);
}

static void add_removal(const struct listing *listing, const struct clr_statement *statement)
{
    if (statement->is_listed)
        add(listing, (struct clr_cut){.gone = {{statement->first, statement->end}}});
    else if (clr_word_is(listing->syntax->words[statement->first - 1], "else"))
        add(listing, (struct clr_cut){.gone = {{statement->first - 1, statement->end}}});
}

static void add_zeroing(const struct listing *listing, const struct clr_statement *statement,
                        struct clr_declaration declared)
{
    size_t first = declared.equals + 1;
    size_t end = statement->end - 1;

    if (!declared.equals || declared.is_pointer || declared.has_more_names)
        return;
    if (*listing->syntax->words[first] == '{') {
        first++;
        end--;
    }
    if (first < end)
        add(listing, (struct clr_cut){.gone = {{first + 1, end}}, .zeroed = first});
}

/* The word before the name stands for the type. */
static bool have_one_type(const struct clr_syntax *syntax, size_t name, size_t other)
{
    return strcmp(syntax->words[name - 1], syntax->words[other - 1]) == 0 &&
           *syntax->words[other + 1] != '[';
}

/* Returns the word in the initialiser that names the youngest variable of the same type, or 0. */
static size_t find_heir(const struct listing *listing, const struct clr_statement *statement,
                        struct clr_declaration declared)
{
    const struct clr_syntax *syntax = listing->syntax;
    size_t youngest = 0;
    size_t heir = 0;

    if (!declared.equals || declared.is_array || declared.has_more_names)
        return 0;
    for (size_t word = declared.equals + 1; word < statement->end; word++) {
        size_t name =
            GPOINTER_TO_SIZE(g_hash_table_lookup(listing->variables, syntax->words[word]));

        if (name > youngest && have_one_type(syntax, declared.name, name)) {
            youngest = name;
            heir = word;
        }
    }
    return heir;
}

static void note_variable(const struct listing *listing, size_t name)
{
    g_hash_table_insert(listing->variables, (void *)listing->syntax->words[name],
                        GSIZE_TO_POINTER(name));
}

static void note_parameters(const struct listing *listing, const struct clr_statement *function)
{
    const char **words = listing->syntax->words;

    g_hash_table_remove_all(listing->variables);
    for (size_t word = function->first; word < function[1].first; word++)
        if (clr_word_is_name(words[word]) && clr_word_is(words[word + 1], ", )"))
            note_variable(listing, word);
}

/* What others need in order to compile stays: it goes as dead code once they are gone. */
static void add_safe_removal(const struct listing *listing, const struct clr_statement *statement)
{
    const struct clr_syntax *syntax = listing->syntax;
    const struct clr_statement *parent = &syntax->statements[statement->parent];
    struct clr_declaration declared = clr_declaration_in(syntax, statement);
    size_t heir = find_heir(listing, statement, declared);

    if (heir)
        add(listing, (struct clr_cut){.gone = {{statement->first, statement->end}},
                                      .name = declared.name,
                                      .heir = heir,
                                      .scope_end = parent->end});
    else if (declared.name)
        add_zeroing(listing, statement, declared);
    else if (statement->kind != CLR_STATEMENT_DIRECTIVE &&
             !(clr_word_is(syntax->words[statement->first], "return") &&
               parent->parent == statement->top))
        add_removal(listing, statement);
    if (declared.name)
        note_variable(listing, declared.name);
}

/* A `for` leaves its first clause, which declares the counter. */
static void add_unwrapping(const struct listing *listing, const struct clr_statement *frame,
                           const struct clr_statement *body)
{
    const struct clr_syntax *syntax = listing->syntax;
    size_t brace = frame->is_listed && body->kind == CLR_STATEMENT_BLOCK ? 1 : 0;
    size_t keyword = frame->first + (clr_word_is_directive(syntax->words[frame->first]) ? 1 : 0);
    struct clr_cut cut = {
        .gone = {{frame->first, body->first + brace}, {body->end - brace, frame->end}}};
    size_t clause_end = keyword + 2;

    if (clr_word_is(syntax->words[keyword], "for") && frame->is_listed) {
        while (clause_end < body->first && *syntax->words[clause_end] != ';')
            clause_end++;
        cut.gone[0].end = keyword + 2;
        cut.gone[2].first = clause_end + 1;
        cut.gone[2].end = body->first + brace;
    }
    add(listing, cut);
}

static void add_frame_cut(const struct listing *listing, const struct clr_statement *statement)
{
    const struct clr_statement *parent = &listing->syntax->statements[statement->parent];

    if (parent->kind == CLR_STATEMENT_CONTROL)
        add_unwrapping(listing, parent, statement);
    else if (statement->kind == CLR_STATEMENT_BLOCK && statement->is_listed)
        add_unwrapping(listing, statement, statement);
}

static void add_statement_cut(const struct listing *listing, const struct clr_statement *statement,
                              enum clr_cut_kind kind)
{
    const struct clr_syntax *syntax = listing->syntax;

    if (kind == CLR_CUT_ANY_STATEMENTS)
        add_removal(listing, statement);
    else if (statement->kind == CLR_STATEMENT_FUNCTION)
        note_parameters(listing, statement);
    else if (!clr_is_in_function(syntax, statement))
        return;
    else if (kind == CLR_CUT_FRAMES)
        add_frame_cut(listing, statement);
    else if (kind == CLR_CUT_INITIALISERS)
        add_zeroing(listing, statement, clr_declaration_in(syntax, statement));
    else if (clr_is_kernel(syntax, &syntax->statements[statement->top]) ==
             (kind == CLR_CUT_KERNEL_STATEMENTS))
        add_safe_removal(listing, statement);
}

GArray *clr_list_cuts(const struct clr_syntax *syntax, enum clr_cut_kind kind)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    struct listing listing = {.syntax = syntax,
                              .cuts = g_array_new(false, false, sizeof(struct clr_cut)),
                              .variables = variables};

    if (kind == CLR_CUT_LATER_TERMS || kind == CLR_CUT_EARLIER_TERMS || kind == CLR_CUT_CALLS) {
        for (size_t word = 1; word < syntax->end; word++)
            if (clr_is_in_function(syntax, clr_owner_of(syntax, word)))
                add(&listing, clr_expression_cut(syntax, word, kind));
    } else {
        for (size_t i = 1; i < syntax->statement_count; i++)
            add_statement_cut(&listing, &syntax->statements[i], kind);
    }
    return listing.cuts;
}

/* An earlier cut may have renamed the heir. */
static void rename_variable(const struct clr_syntax *syntax, const struct clr_cut *cut,
                            const char **edit)
{
    for (size_t word = cut->gone[0].end; word < cut->scope_end; word++)
        if (strcmp(syntax->words[word], syntax->words[cut->name]) == 0 &&
            !clr_word_is(syntax->words[word - 1], ". ->"))
            edit[word] = edit[cut->heir];
}

struct clr_syntax *clr_apply_cuts(const struct clr_syntax *syntax, const GArray *cuts,
                                  const bool *is_taken)
{
    const char **edit = clr_edit_new(syntax);

    for (guint i = 0; i < cuts->len; i++) {
        const struct clr_cut *cut = &g_array_index(cuts, struct clr_cut, i);

        if (is_taken[i] && cut->name)
            rename_variable(syntax, cut, edit);
        if (is_taken[i] && cut->zeroed)
            edit[cut->zeroed] = "0";
    }
    for (guint i = 0; i < cuts->len; i++) {
        const struct clr_cut *cut = &g_array_index(cuts, struct clr_cut, i);

        for (size_t j = 0; is_taken[i] && j < G_N_ELEMENTS(cut->gone); j++)
            clr_edit_remove(edit, cut->gone[j].first, cut->gone[j].end);
    }
    return clr_edit_finish(syntax, edit);
}

static bool mentions(const struct clr_syntax *syntax, const struct clr_statement *statement,
                     const char *name)
{
    for (size_t word = statement->first; word < statement->end; word++)
        if (strcmp(syntax->words[word], name) == 0)
            return true;
    return false;
}

struct clr_syntax *clr_without_parameter(const struct clr_syntax *syntax, const char *function,
                                         size_t index, size_t count)
{
    const struct clr_statement *found = clr_find_function(syntax, function);
    g_autoptr(GArray) marks = g_array_new(false, false, sizeof(size_t));
    size_t open = found ? clr_function_name(syntax, found) + 1 : 0;
    const char **edit;
    size_t before;
    size_t after;

    g_array_append_val(marks, open);
    for (size_t word = open + 1; word <= syntax->partners[open];
         word = clr_word_after(syntax, word))
        if (clr_word_is(syntax->words[word], ", )"))
            g_array_append_val(marks, word);
    if (!found || marks->len != count + 1)
        return NULL;
    before = g_array_index(marks, size_t, index);
    after = g_array_index(marks, size_t, index + 1);
    if (!clr_word_is_name(syntax->words[after - 1]) ||
        mentions(syntax, found + 1, syntax->words[after - 1]))
        return NULL;
    edit = clr_edit_new(syntax);
    clr_edit_remove(edit, before + 1, after);
    if (count > 1)
        edit[index ? before : after] = NULL;
    return clr_edit_finish(syntax, edit);
}
