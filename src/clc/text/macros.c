#include "clc/text/macros.h"

#include <stdlib.h>

/* Real operands take a few dozen steps. The limits bound what a damaged trace can ask for. */
enum { MAX_STEPS = 4096, MAX_DEPTH = 32, MAX_PASSES = 4 };

struct text {
    size_t length;
    char bytes[CLR_MAX_DIRECTIVE];
};

struct expansion {
    struct clr_macro *table;
    struct clr_choices *choices;
    size_t steps, depth;
};

static void *new_with_text(size_t offset, const char *text, size_t length)
{
    char *bytes = calloc(1, offset + length + 1);

    if (!bytes)
        abort();
    memcpy(bytes + offset, text, length);
    return bytes;
}

struct clr_macro *clr_macro_named(struct clr_macro **table, const char *text)
{
    unsigned length = (unsigned)clr_word_length(text);
    struct clr_macro *macro;

    HASH_FIND(hh, *table, text, length, macro);
    if (!macro) {
        macro = new_with_text(offsetof(struct clr_macro, name), text, length);
        HASH_ADD_KEYPTR(hh, *table, macro->name, length, macro);
    }
    return macro;
}

void clr_macros_free(struct clr_macro **table)
{
    struct clr_macro *macro = *table;

    HASH_CLEAR(hh, *table);
    while (macro) {
        struct clr_macro *following = macro->hh.next;

        clr_macro_undefine(macro, 0);
        free(macro);
        macro = following;
    }
}

void clr_macro_define(struct clr_macro *macro, const char *text, size_t number)
{
    struct clr_definition *definition =
        new_with_text(offsetof(struct clr_definition, text), text, strlen(text));

    definition->number = number;
    definition->older = macro->definitions;
    macro->definitions = definition;
}

void clr_macro_undefine(struct clr_macro *macro, size_t first)
{
    while (macro->definitions && macro->definitions->number >= first) {
        struct clr_definition *dropped = macro->definitions;

        macro->definitions = dropped->older;
        free(dropped);
    }
}

static const char *choose(struct clr_choices *choices, struct clr_macro *macro)
{
    for (size_t i = 0; i < choices->count; i++)
        if (choices->macros[i] == macro)
            return choices->definitions[i]->text;
    if (macro->definitions->older && choices->count < CLR_MAX_CHOICES) {
        choices->macros[choices->count] = macro;
        choices->definitions[choices->count++] = macro->definitions;
    }
    return macro->definitions->text;
}

bool clr_choices_next(struct clr_choices *choices)
{
    for (; choices->count; choices->count--) {
        struct clr_definition **last = &choices->definitions[choices->count - 1];

        *last = (*last)->older;
        if (*last)
            return true;
    }
    return false;
}

static bool append(struct text *text, const char *bytes, size_t length)
{
    if (length >= sizeof text->bytes - text->length)
        return false;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
    return true;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* From the ( or comma before an item of a list to the comma or ) after it. */
static const char *item_end(const char *at)
{
    size_t depth = 0;

    for (at++; *at && (depth || (*at != ',' && *at != ')')); at += clr_lexeme_at(at).length) {
        if (*at == '(')
            depth++;
        else if (*at == ')')
            depth--;
    }
    return at;
}

static const char *past_list(const char *at)
{
    do
        at = item_end(at);
    while (*at == ',');
    return *at ? at + 1 : at;
}

/* If the word is one of the parameters, gives its argument. */
static bool find_argument(const char *parameters, const char *arguments, const char *word,
                          struct text *argument)
{
    size_t length = clr_word_length(word);

    while (length && (*parameters == '(' || *parameters == ',') && *arguments) {
        const char *name = skip_spaces(parameters + 1);
        const char *begin = skip_spaces(arguments + 1);

        parameters = item_end(parameters);
        arguments = item_end(arguments);
        if (clr_word_length(name) != length || strncmp(name, word, length) != 0)
            continue;
        while (arguments > begin && arguments[-1] == ' ')
            arguments--;
        argument->length = 0;
        return append(argument, begin, (size_t)(arguments - begin));
    }
    return false;
}

static bool expand(struct expansion *expansion, const char *at, struct text *result);

static bool substitute(struct expansion *expansion, const char *definition, const char *arguments,
                       struct text *result)
{
    const char *at = skip_spaces(*definition == '(' ? past_list(definition) : definition);
    bool pasted = false;
    bool good = true;

    for (; *at && good; at += clr_lexeme_at(at).length) {
        const char *word = *at == '#' ? skip_spaces(at + 1) : at;
        struct text argument;

        if (strncmp(skip_spaces(at), "##", 2) == 0) {
            at = skip_spaces(skip_spaces(at) + 2) - 1;
            pasted = true;
            continue;
        }
        if (!find_argument(definition, arguments, word, &argument))
            good = append(result, at, clr_lexeme_at(at).length);
        else if (word != at)
            good = append(result, "\"", 1) && append(result, argument.bytes, argument.length) &&
                   append(result, "\"", 1) && (at = word);
        else if (pasted || strncmp(skip_spaces(at + clr_word_length(at)), "##", 2) == 0)
            good = append(result, argument.bytes, argument.length);
        else
            good = expand(expansion, argument.bytes, result);
        pasted = false;
    }
    return good;
}

/* Expands the token at *at, with the arguments that it takes, and moves past them. */
static bool expand_token(struct expansion *expansion, const char **at, struct text *result)
{
    const char *token = *at;
    unsigned length = (unsigned)clr_lexeme_at(token).length;
    const char *arguments = skip_spaces(token + length);
    const char *definition = NULL;
    struct clr_macro *macro;
    struct text body = {0};
    bool good;

    *at += length;
    HASH_FIND(hh, expansion->table, token, length, macro);
    if (macro && macro->definitions && !macro->expanding)
        definition = choose(expansion->choices, macro);
    if (!definition || (*definition == '(' && *arguments != '('))
        return append(result, token, length);
    if (*definition == '(')
        *at = past_list(arguments);
    good = substitute(expansion, definition, arguments, &body);
    macro->expanding = true;
    good = good && expand(expansion, body.bytes, result);
    macro->expanding = false;
    return good;
}

static bool expand(struct expansion *expansion, const char *at, struct text *result)
{
    bool good = ++expansion->depth < MAX_DEPTH;

    while (*at && good)
        good = ++expansion->steps < MAX_STEPS && expand_token(expansion, &at, result);
    expansion->depth--;
    return good;
}

bool clr_macros_expand(struct clr_macro *table, const char *text, struct clr_choices *choices,
                       char result[CLR_MAX_DIRECTIVE])
{
    struct expansion expansion = {.table = table, .choices = choices};

    /* A macro may expand to the name of one whose arguments follow it. */
    for (int pass = 0; pass == 0 || (pass < MAX_PASSES && clr_word_length(text)); pass++) {
        struct text expanded = {0};

        if (!expand(&expansion, text, &expanded))
            return false;
        text = memcpy(result, expanded.bytes, sizeof expanded.bytes);
    }
    return true;
}
