#include "points/measure_text.h"

#include "patch/arithmetic.h"
#include "patch/literal.h"
#include "patch/series.h"
#include "patch/variables.h"

enum { MAX_NESTING = 8, MAX_LENGTH = 1 << 14 };

enum pattern { ELEMENT, OPERAND, SHAPED, KERNELS };

#define BRACKETS "\\s*\\[[^][]*\\]"

static const char *const patterns[] = {
    [ELEMENT] = "(\\d+/(?=\\w+[@.]))?(read\\*|@[-\\d:*]+\\.\\w+|"
                "[a-z_]\\w*(-\\d+(:\\d+)?)?(@[-\\d:*]+)?(\\.\\w+)?)"
                "(: *[a-z][\\w ]*|:)?(" BRACKETS "){1,2}",
    [OPERAND] = "[-\\w:@./* ]+(" BRACKETS "){0,2}\\z",
    /* Brackets that follow a colon or a type and hold only sizes are a shape. */
    [SHAPED] = "[^[]*: *([a-z][\\w ]*)?\\[(-1\\b|[\\d\\s,])*\\]\\z",
    [KERNELS] = "[\\w*?]+\\z",
};

struct scanner {
    const struct clr_point_names *names; /* Without them, no formula is compiled. */
    GHashTable *words;                   /* Unless it is NULL, it gets those that are in no term. */
    unsigned depth;
    struct clr_error *err;
};

static struct clr_expression *parse(struct scanner scanner, const char *text);

/* Returns how much of the text's start matches. */
static size_t matched(enum pattern pattern, const char *text)
{
    static GRegex *regexes[CLR_COUNT(patterns)];
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_ANCHORED | G_REGEX_CASELESS;
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;

    if (g_once_init_enter(&regexes[pattern]))
        g_once_init_leave(&regexes[pattern], g_regex_new(patterns[pattern], flags, 0, NULL));
    if (g_regex_match(regexes[pattern], text, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

static void free_term(void *pointer)
{
    struct clr_term *term = pointer;

    g_free(term->text);
    g_free(term->operand);
    g_free(term->path);
    clr_expression_free(term->inner);
    g_bytes_unref(term->observed.bytes);
    g_free(term);
}

void clr_expression_free(struct clr_expression *expression)
{
    if (!expression)
        return;
    g_ptr_array_unref(expression->terms);
    clr_formula_free(expression->formula);
    g_free(expression->inputs);
    g_free(expression);
}

static int fail_with_list(struct clr_error *err)
{
    g_autofree char *known = clr_list_measure_functions();

    return clr_fail(err, CLR_BAD_INPUT,
                    "clreplay measures %s, where OUT is last, read0, ... or KERNEL.ARG", known);
}

/* Returns the ) that ends the arguments which start here, or NULL. *comma gets the one after the
 * first argument, or NULL. */
static const char *end_of_arguments(const char *at, const char **comma)
{
    size_t depth = 0;
    bool in_brackets = false;

    for (*comma = NULL; *at && (depth || *at != ')'); at++) {
        if (*at == '(')
            depth++;
        else if (*at == ')')
            depth--;
        else if (*at == '[' || *at == ']')
            in_brackets = *at == '[';
        else if (*at == ',' && !depth && !in_brackets && !*comma)
            *comma = at;
    }
    return *at ? at : NULL;
}

/* Takes the last brackets off the operand. */
static int take_subscript(struct clr_term *term, struct clr_error *err)
{
    char *open = strrchr(term->operand, '[');

    *open = '\0';
    *strchr(open + 1, ']') = '\0';
    g_strchomp(term->operand);
    if (strchr(term->operand, '[') && !matched(SHAPED, term->operand))
        return clr_fail(err, CLR_BAD_INPUT,
                        "one pair of brackets takes all axes, as in [2,3:9]; only a shape may come "
                        "before it, as in last:float[64,64][2,3:9]");
    return clr_subscript_parse(&term->subscript, open + 1, err);
}

static int take_series_of_numbers(struct scanner scanner, struct clr_term *term)
{
    scanner.depth++;
    term->inner = parse(scanner, term->operand);
    if (!term->inner)
        return -1;
    if (!term->inner->is_series || term->function->source != CLR_FROM_ELEMENTS ||
        clr_expression_is_hash(term->inner))
        return clr_fail(scanner.err, CLR_BAD_INPUT, "%s takes an output%s", term->function->name,
                        term->function->source == CLR_FROM_ELEMENTS
                            ? ", or a series of numbers such as max(step@*.v)"
                            : "");
    if (term->function->compares && !term->path)
        return clr_fail(scanner.err, CLR_BAD_INPUT,
                        "no series of numbers is recorded; give %s a file:PATH to compare with",
                        term->function->name);
    return 0;
}

static int take_operand(struct scanner scanner, struct clr_term *term)
{
    if (term->function->source == CLR_FROM_TIMES)
        return matched(KERNELS, term->operand) ? 0 : fail_with_list(scanner.err);
    if (strchr(term->operand, '('))
        return take_series_of_numbers(scanner, term);
    if (!matched(OPERAND, term->operand))
        return clr_fail(scanner.err, CLR_BAD_INPUT,
                        "\"%s\" is no output; write last, read0 or KERNEL.ARG, and put arithmetic "
                        "around measures, as in sum(read0)/sum(read1)",
                        term->operand);
    if (strchr(term->operand, '[') && !matched(SHAPED, term->operand) &&
        take_subscript(term, scanner.err) < 0)
        return -1;
    term->is_series = clr_names_series(term->operand);
    return 0;
}

static int take_path(struct clr_term *term, const char *argument, struct clr_error *err)
{
    const char *path = clr_after_prefix(argument, "file:");

    if (!term->function->compares)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s takes one argument; rmse and maxerr compare with a file",
                        term->function->name);
    if (!path || !*path)
        return clr_fail(err, CLR_BAD_INPUT,
                        "%s compares with file:PATH, as in %s(last,file:obs.npy)",
                        term->function->name, term->function->name);
    term->path = g_strdup(path);
    return 0;
}

static struct clr_term *add_term(struct clr_expression *expression,
                                 const struct clr_measure_function *function, const char *begin,
                                 const char *end)
{
    struct clr_term term = {.function = function, .text = g_strndup(begin, (size_t)(end - begin))};

    g_ptr_array_add(expression->terms, g_memdup2(&term, sizeof term));
    return expression->terms->pdata[expression->terms->len - 1];
}

static char *stripped(const char *begin, const char *end)
{
    return g_strstrip(g_strndup(begin, (size_t)(end - begin)));
}

/* Each of these returns where the scan goes on, or NULL. */

/* With several numbers as arguments, min and max are the formula's own. */
static const char *scan_call(struct scanner scanner, struct clr_expression *expression,
                             const struct clr_measure_function *function, const char *begin)
{
    const char *first = strchr(begin, '(') + 1;
    const char *comma;
    const char *end = end_of_arguments(first, &comma);
    g_autofree char *second = end && comma ? stripped(comma + 1, end) : NULL;
    struct clr_term *term;

    if (!end) {
        clr_error_set(scanner.err, CLR_BAD_INPUT, "the ) of %s is missing", function->name);
        return NULL;
    }
    if (second && clr_find_operation(function->name, 2) && !clr_after_prefix(second, "file:"))
        return first;
    term = add_term(expression, function, begin, end + 1);
    term->operand = stripped(first, comma ? comma : end);
    if ((second && take_path(term, second, scanner.err) < 0) || take_operand(scanner, term) < 0)
        return NULL;
    return end + 1;
}

static const char *scan_element(struct scanner scanner, struct clr_expression *expression,
                                const char *begin, size_t length)
{
    struct clr_term *term = add_term(expression, clr_find_measure_function(CLR_ELEMENT_FUNCTION),
                                     begin, begin + length);

    term->operand = g_strdup(term->text);
    if (take_subscript(term, scanner.err) < 0)
        return NULL;
    term->is_series = clr_names_series(term->operand);
    return begin + length;
}

static const char *scan_word(struct scanner scanner, struct clr_expression *expression,
                             const char *begin)
{
    static const char *const operators[] = {"and", "or", "not", NULL};
    const char *end = begin;
    g_autofree char *word = NULL;
    const struct clr_measure_function *function;
    bool is_call;

    while (g_ascii_isalnum(*end) || *end == '_' || *end == '.')
        end++;
    if (end == begin)
        return begin + 1;
    word = stripped(begin, end);
    function = clr_find_measure_function(word);
    is_call = end[strspn(end, " \t\n")] == '(';
    if (function && is_call)
        return scan_call(scanner, expression, function, begin);
    if (function && function->source == CLR_FROM_TIMES)
        add_term(expression, function, begin, end)->operand = g_strdup("*");
    else if (scanner.words && !is_call)
        clr_add_bare_names(scanner.words, word);
    if (!is_call || clr_find_operation(word, 1) || clr_find_operation(word, 2) ||
        g_str_has_prefix(word, "math.") || g_strv_contains(operators, word))
        return end;
    fail_with_list(scanner.err);
    return NULL;
}

/* A program's number, as in 2/blur.dst[0], counts only if nothing else is in the text. */
static const char *scan(struct scanner scanner, struct clr_expression *expression, const char *text,
                        const char *at)
{
    size_t length = scanner.names ? clr_spelled_length(at, scanner.names->targets) : 0;

    if (length && at[length + strspn(at + length, " \t\n")] != '(')
        return at + length;
    length = g_ascii_isalnum(*at) || *at == '_' || *at == '@' ? matched(ELEMENT, at) : 0;
    if (length && (!g_ascii_isdigit(*at) || (at == text && !at[length])))
        return scan_element(scanner, expression, at, length);
    return scan_word(scanner, expression, at);
}

static const struct clr_term *find_term(const struct clr_expression *expression, const char *text)
{
    for (guint i = 0; i < expression->terms->len; i++)
        if (strcmp(((struct clr_term *)expression->terms->pdata[i])->text, text) == 0)
            return expression->terms->pdata[i];
    return NULL;
}

static int compile(struct scanner scanner, struct clr_expression *expression, const char *text)
{
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    const GPtrArray *names;

    g_ptr_array_extend(spellings, scanner.names->targets, NULL, NULL);
    for (guint i = 0; i < expression->terms->len; i++)
        g_ptr_array_add(spellings, ((struct clr_term *)expression->terms->pdata[i])->text);
    expression->formula =
        clr_formula_with_variables(text, spellings, scanner.names->variables, scanner.err);
    if (!expression->formula)
        return -1;
    names = clr_formula_inputs(expression->formula);
    expression->inputs = g_new0(struct clr_expression_input, names->len);
    for (guint i = 0; i < names->len; i++) {
        struct clr_expression_input *input = &expression->inputs[i];

        input->term = find_term(expression, names->pdata[i]);
        if (!input->term &&
            clr_point_name_find(scanner.names, names->pdata[i], &input->name, scanner.err) < 0)
            return -1;
    }
    return 0;
}

static int fill(struct scanner scanner, struct clr_expression *expression, const char *text)
{
    GPtrArray *terms = expression->terms;

    if (scanner.depth > MAX_NESTING || strlen(text) > MAX_LENGTH)
        return clr_fail(scanner.err, CLR_BAD_INPUT, "it is too long, or nests too deeply");
    for (const char *at = text; *at;) {
        const struct clr_term *last;

        at = scan(scanner, expression, text, at);
        if (!at)
            return -1;
        if (!terms->len)
            continue;
        last = terms->pdata[terms->len - 1];
        expression->is_series |= last->is_series;
        if (find_term(expression, last->text) != last)
            g_ptr_array_remove_index(terms, terms->len - 1);
    }
    if (!terms->len)
        return fail_with_list(scanner.err);
    expression->is_one_term = find_term(expression, text);
    return expression->is_one_term || !scanner.names ? 0 : compile(scanner, expression, text);
}

static struct clr_expression *parse(struct scanner scanner, const char *text)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    struct clr_expression *expression = g_new0(struct clr_expression, 1);

    expression->terms = g_ptr_array_new_with_free_func(free_term);
    if (fill(scanner, expression, bare) < 0)
        g_clear_pointer(&expression, clr_expression_free);
    return expression;
}

struct clr_expression *clr_expression_parse(const char *text, const struct clr_point_names *names,
                                            struct clr_error *err)
{
    return parse((struct scanner){.names = names, .err = err}, text);
}

/* Finds the terms alone. Returns NULL if it cannot. */
static struct clr_expression *outline_of(const char *text)
{
    struct clr_error ignored;

    return text ? parse((struct scanner){.err = &ignored}, text) : NULL;
}

bool clr_measure_is_from(const char *text, enum clr_measure_source source)
{
    struct clr_expression *expression = outline_of(text);
    bool is_from = expression && (source != CLR_FROM_BYTES || clr_expression_is_hash(expression));

    for (guint i = 0; is_from && i < expression->terms->len; i++)
        is_from = ((struct clr_term *)expression->terms->pdata[i])->function->source == source;
    clr_expression_free(expression);
    return is_from;
}

static void add_needs(const struct clr_expression *expression, struct clr_measure_needs *needs)
{
    for (guint i = 0; expression && i < expression->terms->len; i++) {
        const struct clr_term *term = expression->terms->pdata[i];

        add_needs(term->inner, needs);
        if (term->inner)
            continue;
        needs->times |= term->function->source == CLR_FROM_TIMES;
        needs->buffers |= strchr(term->operand, '.') != NULL;
        needs->recording |= term->function->compares && !term->path;
    }
}

struct clr_measure_needs clr_needs_of_measure(const char *text)
{
    struct clr_expression *expression = outline_of(text);
    struct clr_measure_needs needs = {0};

    add_needs(expression, &needs);
    clr_expression_free(expression);
    return needs;
}

char *clr_series_of_measure(const char *text)
{
    struct clr_expression *expression = outline_of(text);
    char *series = NULL;

    for (guint i = 0; expression && !series && i < expression->terms->len; i++) {
        const struct clr_term *term = expression->terms->pdata[i];

        series = term->is_series ? g_strdup(term->operand) : NULL;
    }
    clr_expression_free(expression);
    return series;
}

bool clr_measure_is_series(const char *text)
{
    g_autofree char *series = clr_series_of_measure(text);

    return series;
}

bool clr_measure_is_formula(const char *text)
{
    struct clr_expression *expression = outline_of(text);
    bool is_formula = expression && !expression->is_one_term;

    clr_expression_free(expression);
    return is_formula;
}

void clr_add_names_of_measure(GHashTable *names, const char *text)
{
    struct clr_error ignored;

    clr_expression_free(parse((struct scanner){.words = names, .err = &ignored}, text));
}

static void add_paths(GStrvBuilder *paths, const struct clr_expression *expression)
{
    for (guint i = 0; expression && i < expression->terms->len; i++) {
        const struct clr_term *term = expression->terms->pdata[i];

        if (term->path)
            g_strv_builder_add(paths, term->path);
        add_paths(paths, term->inner);
    }
}

char **clr_files_of_measure(const char *text)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    struct clr_expression *expression = outline_of(text);

    add_paths(paths, expression);
    clr_expression_free(expression);
    return g_strv_builder_end(paths);
}
