#include "clc/text/includes.h"

#include "clc/text/macros.h"
#include "clc/text/options.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_FILE_DEPTH = 64,
    MAX_BRANCH_DEPTH = 256,
    MAX_CANDIDATES = 64,
    MAX_RECURSION = 3, /* A header may include itself to instantiate a template. */
};

enum guard { NO_GUARD, OWN_GUARD, PRAGMA_ONCE };

/* The include guard of one file, which is looked for only once. */
struct file_guard {
    const struct clr_included *included;
    enum guard guard;
    char name[CLR_MAX_DIRECTIVE];
    UT_hash_handle hh;
};

/* A file that is being copied. */
struct file {
    const struct clr_included *included;
    const struct file *includer;
    size_t depth;
};

/* Directives are numbered along the expanded text. A branch of an #if is known by the number of
 * the directive that opens it; include guards do not count as branches. */
struct expander {
    struct clr_includer includer;
    FILE *out;
    struct clr_macro *macros;
    struct clr_macro *guards; /* Each is defined in the branches that have copied its file. */
    struct file_guard *file_guards;
    size_t number;
    size_t branches[MAX_BRANCH_DEPTH];
    size_t depth;
    bool again; /* A macro that picks a file was found after its definitions were copied. */
};

static bool is_once(const struct clr_directive *directive)
{
    return clr_directive_is(directive, "pragma") && strcmp(directive->operand, "once") == 0;
}

/* Returns the end of a _Pragma("once") that starts here, or NULL. */
static const char *after_once_operator(const char *at)
{
    static const char *const tokens[] = {"_Pragma", "(", "\"once\"", ")"};

    for (size_t found = 0; found < sizeof tokens / sizeof *tokens;) {
        struct clr_lexeme lexeme = clr_lexeme_at(at);
        bool is_token = lexeme.kind >= CLR_LEXEME_WORD;

        if (is_token ? lexeme.length != strlen(tokens[found]) ||
                           strncmp(at, tokens[found], lexeme.length) != 0
                     : !found || !lexeme.length)
            return NULL;
        found += is_token;
        at += lexeme.length;
    }
    return at;
}

/* Returns the first _Pragma("once") in the code between two directives, or `end`. */
static const char *find_once_operator(const char *at, const char *end)
{
    if (at >= end || !memmem(at, (size_t)(end - at), "_Pragma", strlen("_Pragma")))
        return end;
    while (at < end && !after_once_operator(at))
        at += clr_lexeme_at(at).length;
    return at < end ? at : end;
}

/* Whether the file asks, outside any #if, to be compiled only once. */
static bool has_once(const char *text)
{
    struct clr_directive directive = {.end = text};
    size_t depth = 0;

    for (bool found = true; found; text = directive.end) {
        found = clr_next_directive(&directive);
        if (!depth &&
            (is_once(&directive) || find_once_operator(text, directive.begin) != directive.begin))
            return true;
        if (clr_branching_of(directive.name) == CLR_OPENS_BRANCH)
            depth++;
        else if (clr_branching_of(directive.name) == CLR_CLOSES_BRANCH)
            depth--;
    }
    return false;
}

/* Copies code without any _Pragma("once"), and keeps the numbers of its lines. */
static void copy_code(struct expander *expander, const char *at, const char *end)
{
    while (at < end) {
        const char *once = find_once_operator(at, end);

        fwrite(at, 1, (size_t)(once - at), expander->out);
        at = once < end ? after_once_operator(once) : end;
        for (; once < at; once++)
            fputc(*once == '\n' ? '\n' : ' ', expander->out);
    }
}

static size_t *current_branch(struct expander *expander)
{
    return &expander->branches[expander->depth % MAX_BRANCH_DEPTH];
}

/* Finds the macro that keeps a file from being compiled twice, or makes one up. */
static enum guard find_guard(const char *text, char name[CLR_MAX_DIRECTIVE])
{
    struct clr_directive directive = {.end = text};
    bool guarded = true;
    size_t depth = 0;
    size_t count = 0;
    unsigned hash;

    if (has_once(text)) {
        HASH_VALUE(text, strlen(text), hash);
        snprintf(name, CLR_MAX_DIRECTIVE, "CLR_ONCE_%x_%zx", hash, strlen(text));
        return PRAGMA_ONCE;
    }
    for (; clr_next_directive(&directive); count++) {
        enum clr_branching branching = clr_branching_of(directive.name);

        if (count == 0)
            memcpy(name, directive.operand, CLR_MAX_DIRECTIVE);
        if (count < 2)
            guarded &= !directive.follows_code &&
                       clr_directive_is(&directive, count ? "define" : "ifndef") &&
                       clr_word_length(directive.operand) == strlen(name) &&
                       strncmp(directive.operand, name, strlen(name)) == 0;
        /* Nothing may follow the guard's #endif, and it may have no #else. */
        if (count > 0 && (depth == 0 || (depth == 1 && branching == CLR_SWITCHES_BRANCH)))
            guarded = false;
        if (branching == CLR_OPENS_BRANCH)
            depth++;
        else if (branching == CLR_CLOSES_BRANCH)
            depth--;
    }
    return guarded && count > 2 && !directive.follows_code ? OWN_GUARD : NO_GUARD;
}

static const struct file_guard *guard_of(struct expander *expander,
                                         const struct clr_included *included)
{
    struct file_guard *found;

    HASH_FIND_PTR(expander->file_guards, &included, found);
    if (found)
        return found;
    found = calloc(1, sizeof *found);
    if (!found)
        abort();
    found->included = included;
    found->guard = find_guard(included->text, found->name);
    HASH_ADD_PTR(expander->file_guards, included, found);
    return found;
}

static void free_guards(struct expander *expander)
{
    struct file_guard *found = expander->file_guards;

    HASH_CLEAR(hh, expander->file_guards);
    while (found) {
        struct file_guard *following = found->hh.next;

        free(found);
        found = following;
    }
}

/* Whether the guard's file was copied in this branch or in one around it. */
static bool is_included_already(struct expander *expander, struct clr_macro *guard)
{
    for (const struct clr_definition *copy = guard->definitions; copy; copy = copy->older)
        for (size_t i = 0; i <= expander->depth && i < MAX_BRANCH_DEPTH; i++)
            if (expander->branches[i] == copy->number)
                return true;
    clr_macro_define(guard, "", *current_branch(expander));
    return false;
}

static void write_line(struct expander *expander, const struct file *file, size_t line)
{
    fprintf(expander->out, "\n#line %zu \"", line);
    for (const char *at = file->includer ? file->included->path : "source"; *at; at++)
        fputc(strchr("\"\\\n\r?", *at) ? '_' : *at, expander->out);
    fputs("\"\n", expander->out);
}

static void copy_text(struct expander *expander, const struct file *file, bool at_guard);

static void copy_file(struct expander *expander, const struct file *includer,
                      const struct clr_included *included)
{
    const struct file file = {
        .included = included, .includer = includer, .depth = includer->depth + 1};
    const struct file_guard *found = guard_of(expander, included);
    const char *name = found->name;
    enum guard guard = found->guard;
    size_t open = 0;

    for (const struct file *outer = includer; outer; outer = outer->includer)
        if (outer->included == included || strcmp(outer->included->text, included->text) == 0)
            open++;
    if (guard && (open || is_included_already(expander, clr_macro_named(&expander->guards, name))))
        return;
    if (open == MAX_RECURSION || file.depth == MAX_FILE_DEPTH) {
        fputs("#error clreplay does not follow #include files this deep\n", expander->out);
        return;
    }
    if (guard == PRAGMA_ONCE)
        fprintf(expander->out, "#ifndef %s\n#define %s", name, name);
    write_line(expander, &file, 1);
    /* A guard that may be defined already is a branch like any other. */
    copy_text(expander, &file,
              guard == OWN_GUARD && !clr_macro_named(&expander->macros, name)->definitions);
    fputs(guard == PRAGMA_ONCE ? "\n\n#endif\n" : "\n\n", expander->out);
}

static const struct clr_included *find(struct expander *expander, const struct file *file,
                                       const struct clr_directive *directive,
                                       struct clr_choices *choices)
{
    const char *prefix = clr_directive_is(directive, "include") ? "" : CLR_INCLUDE_NEXT;
    const char *operand = directive->operand;
    char expanded[CLR_MAX_DIRECTIVE];
    char spelling[CLR_MAX_DIRECTIVE + sizeof CLR_INCLUDE_NEXT + 2];
    bool angled;

    if (clr_word_length(operand))
        operand = clr_macros_expand(expander->macros, operand, choices, expanded) ? expanded : "";
    /* A name from an option has lost its quotes. */
    angled = *operand == '<';
    if (angled || *operand == '"')
        operand++;
    snprintf(spelling, sizeof spelling, angled ? "%s<%.*s>" : "%s\"%.*s\"", prefix,
             (int)strcspn(operand, "\">"), operand);
    return expander->includer.find(expander->includer.context, file->included->path, spelling);
}

/* A file that an #include may mean, and the numbers of the definitions that make it so. */
struct candidate {
    const struct clr_included *included;
    size_t count;
    struct clr_macro *macros[CLR_MAX_CHOICES];
    size_t numbers[CLR_MAX_CHOICES];
};

static size_t find_candidates(struct expander *expander, const struct file *file,
                              const struct clr_directive *directive,
                              struct candidate candidates[MAX_CANDIDATES])
{
    struct clr_choices choices = {0};
    size_t count = 0;
    size_t tries = 0;

    do {
        struct candidate *candidate = &candidates[count];

        candidate->included = find(expander, file, directive, &choices);
        candidate->count = choices.count;
        for (size_t i = 0; i < choices.count; i++) {
            candidate->macros[i] = choices.macros[i];
            candidate->numbers[i] = choices.definitions[i]->number;
        }
        if (candidate->included)
            count++;
    } while (++tries < MAX_CANDIDATES && clr_choices_next(&choices));
    return count;
}

static void copy_candidate(struct expander *expander, const struct file *file,
                           const struct candidate *candidate)
{
    fputs("#elif 1", expander->out);
    for (size_t i = 0; i < candidate->count; i++) {
        struct clr_macro *macro = candidate->macros[i];

        fprintf(expander->out, " && CLR_PICK_%s == %zu", macro->name, candidate->numbers[i]);
        expander->again |= !macro->picks_file;
        macro->picks_file = true;
    }
    fputc('\n', expander->out);
    expander->depth++;
    *current_branch(expander) = ++expander->number;
    copy_file(expander, file, candidate->included);
    expander->depth--;
}

/* Where macros may name several files, all are copied, and the compiler picks one. Returns false
 * if no file is found. */
static bool include(struct expander *expander, const struct file *file,
                    const struct clr_directive *directive)
{
    struct candidate *candidates = malloc(MAX_CANDIDATES * sizeof *candidates);
    size_t count = candidates ? find_candidates(expander, file, directive, candidates) : 0;

    if (count && !candidates->count) {
        copy_file(expander, file, candidates->included);
    } else if (count) {
        fputs("#if 0\n", expander->out);
        for (size_t i = 0; i < count; i++)
            copy_candidate(expander, file, &candidates[i]);
        fprintf(expander->out, "#else\n#include %s\n#endif\n", directive->operand);
    }
    free(candidates);
    return count;
}

/* Returns whether it has added lines. */
static bool define(struct expander *expander, const struct clr_directive *directive)
{
    struct clr_macro *macro = clr_macro_named(&expander->macros, directive->operand);

    clr_macro_undefine(macro, *current_branch(expander));
    if (clr_directive_is(directive, "undef")) {
        clr_macro_undefine(clr_macro_named(&expander->guards, macro->name), 0);
        return false;
    }
    clr_macro_define(macro, directive->operand + strlen(macro->name), expander->number);
    if (macro->picks_file)
        fprintf(expander->out, "\n#undef CLR_PICK_%s\n#define CLR_PICK_%s %zu", macro->name,
                macro->name, expander->number);
    return macro->picks_file;
}

static void follow_branch(struct expander *expander, enum clr_branching branching)
{
    if (branching == CLR_OPENS_BRANCH)
        expander->depth++;
    if (branching == CLR_OPENS_BRANCH || branching == CLR_SWITCHES_BRANCH)
        *current_branch(expander) = expander->number;
    else if (branching == CLR_CLOSES_BRANCH && expander->depth)
        expander->depth--;
}

static bool has_room(const struct expander *expander)
{
    return ftell(expander->out) < CLR_MAX_EXPANDED_SOURCE &&
           expander->number < CLR_MAX_EXPANDED_SOURCE / 32;
}

static void copy_text(struct expander *expander, const struct file *file, bool at_guard)
{
    const char *copied = clr_after_byte_order_mark(file->included->text);
    struct clr_directive directive = {.end = copied};
    size_t outer_depth = expander->depth;
    bool shifted = false; /* Lines were added, and their #line may be in a skipped branch. */

    while (has_room(expander) && clr_next_directive(&directive)) {
        enum clr_branching branching = clr_branching_of(directive.name);
        bool changed;

        expander->number++;
        copy_code(expander, copied, directive.begin);
        changed = is_once(&directive) ||
                  (clr_directive_includes(&directive) && include(expander, file, &directive));
        if (!changed)
            fwrite(directive.begin, 1, (size_t)(directive.end - directive.begin), expander->out);
        if (clr_directive_is(&directive, "define") || clr_directive_is(&directive, "undef"))
            changed = define(expander, &directive);
        else if (expander->depth > outer_depth || (branching == CLR_OPENS_BRANCH && !at_guard))
            follow_branch(expander, branching);
        shifted |= changed;
        if (changed ||
            (shifted && (branching == CLR_SWITCHES_BRANCH || branching == CLR_CLOSES_BRANCH)))
            write_line(expander, file, directive.lines + 1);
        copied = directive.end;
        at_guard = false;
    }
    copy_code(expander, copied, copied + strlen(copied));
}

static void define_options(struct expander *expander, const char *options)
{
    char option[CLR_MAX_DIRECTIVE];

    while (clr_next_option(&options, "-D", option)) {
        struct clr_macro *macro = clr_macro_named(&expander->macros, option);
        char *equals = strchr(option, '=');

        if (equals)
            *equals = ' ';
        clr_macro_undefine(macro, 0);
        clr_macro_define(macro, option + strlen(macro->name), 0);
    }
}

static char *expand_once(struct expander *expander, const char *source, const char *options)
{
    char *text = NULL;
    size_t size;
    bool whole;

    *expander = (struct expander){.includer = expander->includer, .macros = expander->macros};
    expander->out = open_memstream(&text, &size);
    if (!expander->out)
        return NULL;
    for (struct clr_macro *macro = expander->macros; macro; macro = macro->hh.next)
        clr_macro_undefine(macro, 0);
    define_options(expander, options);
    copy_text(expander, &(struct file){.included = &(struct clr_included){"", source}}, false);
    clr_macros_free(&expander->guards);
    free_guards(expander);
    whole = has_room(expander);
    if (fclose(expander->out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

char *clr_expand_includes(const char *source, const char *options, struct clr_includer includer)
{
    struct expander expander = {.includer = includer};
    char *text = expand_once(&expander, source, options);

    if (text && expander.again) {
        free(text);
        text = expand_once(&expander, source, options);
    }
    clr_macros_free(&expander.macros);
    return text;
}
