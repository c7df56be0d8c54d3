#include "patch/formula.h"

#include "clc/text/lexer.h"
#include "patch/arithmetic.h"
#include "patch/literal.h"

#include <math.h>

/* These bound the recursion of the parser and of the evaluation. */
enum { MAX_DEPTH = 200, MAX_NODES = 4000, MAX_VARIABLE_DEPTH = 32 };

struct node {
    enum { NUMBER, INPUT, OPERATION, CONDITION, AND, OR } kind;
    struct clr_number number;
    guint input;
    const struct clr_operation *operation;
    const struct node *operands[3]; /* Those past the last are NULL. */
};

struct clr_formula {
    GPtrArray *nodes;
    const struct node *root;
    GPtrArray *inputs;
};

struct parser {
    struct clr_formula *formula;
    const GPtrArray *spellings;
    GHashTable *variables; /* It may be NULL. */
    const char *at;
    unsigned depth, variable_depth;
    struct clr_error *err;
};

enum level { ANY, EITHER, BOTH, ORDER, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER };

/* A spelling comes before those that it starts with. */
static const struct infix {
    const char *spelling;
    enum level level;
    const char *operation; /* It is NULL if the operation is named as it is spelled. */
} infixes[] = {
    {"||", EITHER},      {"or", EITHER},  {"&&", BOTH},   {"and", BOTH},        {"<<", SHIFT},
    {">>", SHIFT},       {"<=", ORDER},   {">=", ORDER},  {"==", ORDER},        {"!=", ORDER},
    {"~=", ORDER, "!="}, {"<", ORDER},    {">", ORDER},   {"|", BIT_OR},        {"~", BIT_XOR},
    {"&", BIT_AND},      {"+", SUM},      {"-", SUM},     {"**", POWER, "pow"}, {"^", POWER, "pow"},
    {"*", PRODUCT},      {"//", PRODUCT}, {"/", PRODUCT}, {"%", PRODUCT},
};

static const struct {
    const char *name;
    struct clr_number number;
} constants[] = {
    {"true", {.integer = 1}},
    {"false", {.integer = 0}},
    {"pi", {.is_real = true, .real = G_PI}},
    {"huge", {.is_real = true, .real = INFINITY}},
    {"maxinteger", {.integer = INT64_MAX}},
    {"mininteger", {.integer = INT64_MIN}},
};

static const struct node *parse_expression(struct parser *parser, enum level least);

static const struct node *malformed(struct parser *parser, const char *why)
{
    char next = *parser->at;

    if (next && !g_ascii_isalnum(next) && !strchr("_.+-*/%^<>=~!&|(),?:", next))
        clr_error_set(parser->err, CLR_BAD_INPUT,
                      "expr: takes numbers, names, functions and operators, and no \"%c\"", next);
    else
        clr_error_set(parser->err, CLR_BAD_INPUT, "the expression is malformed: %s %s%.20s%s", why,
                      next ? "at \"" : "at its end", parser->at, next ? "\"" : "");
    return NULL;
}

static const struct node *add_node(struct parser *parser, struct node node)
{
    GPtrArray *nodes = parser->formula->nodes;

    if (nodes->len == MAX_NODES)
        return malformed(parser, "it gets too long");
    g_ptr_array_add(nodes, g_memdup2(&node, sizeof node));
    return nodes->pdata[nodes->len - 1];
}

/* `right` is NULL for an operation on one operand. */
static const struct node *add_operation(struct parser *parser, const char *name,
                                        const struct node *left, const struct node *right)
{
    return add_node(parser, (struct node){.kind = OPERATION,
                                          .operation = clr_find_operation(name, right ? 2 : 1),
                                          .operands = {left, right}});
}

/* Gives NULL for NULL. */
static const struct node *compare_with_zero(struct parser *parser, const char *name,
                                            const struct node *operand)
{
    const struct node *zero = operand ? add_node(parser, (struct node){.kind = NUMBER}) : NULL;

    return zero ? add_operation(parser, name, operand, zero) : NULL;
}

static bool is_next(struct parser *parser, const char *token)
{
    size_t length = strlen(token);

    parser->at += strspn(parser->at, " \t\n");
    return strncmp(parser->at, token, length) == 0 &&
           (!g_ascii_isalpha(*token) || clr_word_length(parser->at) == length);
}

static bool accept(struct parser *parser, const char *token)
{
    if (!is_next(parser, token))
        return false;
    parser->at += strlen(token);
    return true;
}

size_t clr_spelled_length(const char *at, const GPtrArray *spellings)
{
    size_t longest = 0;

    for (guint i = 0; i < spellings->len; i++) {
        const char *spelling = spellings->pdata[i];
        size_t length = strlen(spelling);

        if (strncmp(at, spelling, length) == 0 && !clr_word_length(at + length) &&
            at[length] != '.' && at[length] != '[')
            longest = MAX(longest, length);
    }
    return longest;
}

/* `regex` keeps the compiled pattern for later calls. */
static size_t matched_length(GRegex **regex, const char *pattern, const char *at)
{
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;

    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL));
    if (g_regex_match(*regex, at, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return (size_t)end;
}

/* Starts after the opening bracket. min and max take any number of arguments. */
static const struct node *parse_call(struct parser *parser, const char *name)
{
    bool folds = strcmp(name, "min") == 0 || strcmp(name, "max") == 0;
    const struct node *node;
    size_t count = 1;

    if (!clr_find_operation(name, 1) && !clr_find_operation(name, 2)) {
        clr_error_set(parser->err, CLR_BAD_INPUT,
                      "there is no function \"%s\"; expr: has C's, such as sqrt, exp, log, sin, "
                      "pow and floor, and abs, min and max",
                      name);
        return NULL;
    }
    node = parse_expression(parser, ANY);
    for (; node && (folds || clr_find_operation(name, count + 1)) && accept(parser, ","); count++) {
        const struct node *next = parse_expression(parser, ANY);

        node = next ? add_operation(parser, name, node, next) : NULL;
    }
    if (node && count == 1 && !folds)
        node = clr_find_operation(name, 1) ? add_operation(parser, name, node, NULL)
                                           : malformed(parser, "a second argument is missing");
    return !node || accept(parser, ")") ? node : malformed(parser, "a ) is missing");
}

static const struct node *parse_variable(struct parser *parser, const char *name, const char *text)
{
    const char *rest = parser->at;
    const struct node *node;

    if (++parser->variable_depth > MAX_VARIABLE_DEPTH) {
        clr_error_set(parser->err, CLR_BAD_INPUT, "the variable %s depends on itself", name);
        return NULL;
    }
    parser->at = text;
    node = parse_expression(parser, ANY);
    if (node && *parser->at)
        return malformed(parser, "an operator is missing");
    parser->at = rest;
    parser->variable_depth--;
    return node;
}

static const struct node *parse_name(struct parser *parser, size_t length)
{
    g_autofree char *name = g_strndup(parser->at, length);
    const char *bare = g_str_has_prefix(name, "math.") ? name + strlen("math.") : name;
    GPtrArray *inputs = parser->formula->inputs;
    const char *value = parser->variables ? g_hash_table_lookup(parser->variables, name) : NULL;
    guint index = inputs->len;

    parser->at += length;
    if (accept(parser, "("))
        return parse_call(parser, bare);
    for (size_t i = 0; i < CLR_COUNT(constants); i++)
        if (strcmp(bare, constants[i].name) == 0)
            return add_node(parser, (struct node){.kind = NUMBER, .number = constants[i].number});
    if (value && clr_after_prefix(value, "expr:"))
        return parse_variable(parser, name, clr_after_prefix(value, "expr:"));
    if (!g_ptr_array_find_with_equal_func(inputs, name, g_str_equal, &index))
        g_ptr_array_add(inputs, g_steal_pointer(&name));
    if (inputs->len <= CLR_MAX_INPUTS)
        return add_node(parser, (struct node){.kind = INPUT, .input = index});
    clr_error_set(parser->err, CLR_BAD_INPUT, "an expression can have at most %d names",
                  CLR_MAX_INPUTS);
    return NULL;
}

static const struct node *parse_number(struct parser *parser)
{
    static GRegex *regex;
    size_t length = matched_length(
        &regex, "0[xX][\\da-fA-F.]+([pP][-+]?\\d+)?|(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?",
        parser->at);
    g_autofree char *digits = g_strndup(parser->at, length);
    struct node node = {.kind = NUMBER};

    if (!length)
        return malformed(parser, "a number or a name is missing");
    parser->at += length + strspn(parser->at + length, "fFuUlL");
    return clr_parse_number(digits, &node.number, parser->err) < 0 ? NULL : add_node(parser, node);
}

static const struct node *parse_operand(struct parser *parser)
{
    static const char name[] =
        "((local-size|global-size|define|constant):)?[A-Za-z_]\\w*(\\.\\w+|\\[\\d+\\])*";
    static GRegex *regex;
    static const char *const signs[] = {"-", "~"};
    const struct node *node;
    size_t length;

    if (accept(parser, "(")) {
        node = parse_expression(parser, ANY);
        return !node || accept(parser, ")") ? node : malformed(parser, "a ) is missing");
    }
    if ((length = clr_spelled_length(parser->at, parser->spellings)))
        return parse_name(parser, length);
    if (accept(parser, "!") || accept(parser, "not"))
        return compare_with_zero(parser, "==", parse_expression(parser, SIGN));
    if (accept(parser, "+"))
        return parse_expression(parser, SIGN);
    for (size_t i = 0; i < CLR_COUNT(signs); i++) {
        if (accept(parser, signs[i])) {
            node = parse_expression(parser, SIGN);
            return node ? add_operation(parser, signs[i], node, NULL) : NULL;
        }
    }
    length = matched_length(&regex, name, parser->at);
    return length ? parse_name(parser, length) : parse_number(parser);
}

static bool ends_in_zero(const struct node *node)
{
    return node->kind == AND && node->operands[1]->kind == NUMBER &&
           !clr_is_true(node->operands[1]->number);
}

/* The words `and` and `or` give the operand that decides, and C's signs give 0 or 1. */
static const struct node *parse_right_side(struct parser *parser, const struct infix *infix,
                                           const struct node *left)
{
    const struct node *right =
        parse_expression(parser, infix->level == POWER ? POWER : infix->level + 1);
    const struct node *node;

    if (!right)
        return NULL;
    if (infix->level > BOTH)
        return add_operation(parser, infix->operation ? infix->operation : infix->spelling, left,
                             right);
    if (infix->level == EITHER && ends_in_zero(left)) {
        clr_error_set(parser->err, CLR_BAD_INPUT,
                      "`A and 0 or B` is always B, since 0 is false; write `A ? 0 : B`");
        return NULL;
    }
    node = add_node(
        parser, (struct node){.kind = infix->level == BOTH ? AND : OR, .operands = {left, right}});
    return g_ascii_isalpha(*infix->spelling) ? node : compare_with_zero(parser, "!=", node);
}

/* Starts after the question mark. */
static const struct node *parse_choice(struct parser *parser, const struct node *condition)
{
    struct node node = {.kind = CONDITION, .operands = {condition, parse_expression(parser, ANY)}};

    if (!node.operands[1])
        return NULL;
    if (!accept(parser, ":"))
        return malformed(parser, "a : is missing");
    node.operands[2] = parse_expression(parser, ANY);
    return node.operands[2] ? add_node(parser, node) : NULL;
}

static const struct infix *next_infix(struct parser *parser)
{
    for (size_t i = 0; i < CLR_COUNT(infixes); i++)
        if (is_next(parser, infixes[i].spelling))
            return &infixes[i];
    return NULL;
}

/* Takes the operators that bind at least as tightly as `least`. */
static const struct node *parse_expression(struct parser *parser, enum level least)
{
    const struct infix *infix;
    const struct node *node;

    if (parser->depth == MAX_DEPTH)
        return malformed(parser, "it nests too deeply");
    parser->depth++;
    node = parse_operand(parser);
    while (node && (infix = next_infix(parser)) && infix->level >= least) {
        parser->at += strlen(infix->spelling);
        node = parse_right_side(parser, infix, node);
    }
    if (node && least == ANY && accept(parser, "?"))
        node = parse_choice(parser, node);
    parser->depth--;
    return node;
}

struct clr_formula *clr_formula_new(const char *text, const GPtrArray *spellings,
                                    struct clr_error *err)
{
    return clr_formula_with_variables(text, spellings, NULL, err);
}

struct clr_formula *clr_formula_with_variables(const char *text, const GPtrArray *spellings,
                                               GHashTable *variables, struct clr_error *err)
{
    struct clr_formula *formula = g_new(struct clr_formula, 1);
    struct parser parser = {
        .formula = formula, .spellings = spellings, .variables = variables, .at = text, .err = err};

    formula->nodes = g_ptr_array_new_with_free_func(g_free);
    formula->inputs = g_ptr_array_new_with_free_func(g_free);
    formula->root = parse_expression(&parser, ANY);
    if (formula->root && *parser.at)
        formula->root = malformed(&parser, "an operator is missing");
    if (!formula->root)
        g_clear_pointer(&formula, clr_formula_free);
    return formula;
}

void clr_formula_free(struct clr_formula *formula)
{
    if (!formula)
        return;
    g_ptr_array_unref(formula->nodes);
    g_ptr_array_unref(formula->inputs);
    g_free(formula);
}

const GPtrArray *clr_formula_inputs(const struct clr_formula *formula)
{
    static const GPtrArray none;

    return formula ? formula->inputs : &none;
}

static int evaluate(const struct node *node, const struct clr_number *inputs,
                    struct clr_operand *result, struct clr_error *err)
{
    struct clr_operand operands[2];
    bool holds;

    if (node->kind == NUMBER || node->kind == INPUT) {
        *result = (struct clr_operand){.number = node->kind == NUMBER ? node->number
                                                                      : inputs[node->input]};
        return 0;
    }
    if (evaluate(node->operands[0], inputs, &operands[0], err) < 0)
        return -1;
    if (node->kind == OPERATION) {
        if (node->operands[1] && evaluate(node->operands[1], inputs, &operands[1], err) < 0)
            return -1;
        return clr_operate(node->operation, operands, result, err);
    }
    holds = clr_is_true(operands[0].number);
    if (node->kind == CONDITION)
        return evaluate(node->operands[holds ? 1 : 2], inputs, result, err);
    *result = operands[0];
    return holds == (node->kind == AND) ? evaluate(node->operands[1], inputs, result, err) : 0;
}

int clr_formula_evaluate(const struct clr_formula *formula, const struct clr_number *inputs,
                         bool may_round, struct clr_number *result, struct clr_error *err)
{
    struct clr_operand value;

    if (evaluate(formula->root, inputs, &value, err) < 0)
        return -1;
    *result = value.number;
    return may_round ? 0 : clr_need_exact(value, err);
}
