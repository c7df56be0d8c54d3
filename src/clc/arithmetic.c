#include "clc/arithmetic.h"

#include "clc/reach.h"
#include "clc/types.h"

#define APPROXIMATE_FUNCTIONS \
    "a?(?:sin|cos|tan)(?:h|pi)?|atan2(?:pi)?|sincos|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow[nr]?|" \
    "rootn|r?sqrt|cbrt|hypot|erfc?|[lt]gamma(?:_r)?|mad|mix|smoothstep|degrees|radians|dot|" \
    "cross|length|distance|normalize|(?:read|write)_image[fh]|" \
    "(?:work|sub)_group_(?:reduce|scan)\\w*"

/* The words that matter, in the order of the groups of one regular expression. */
enum word { FLOAT = 1, OTHER_REAL, IMPRECISE, RELAXED, APPROXIMATE, GATHERING, WORDS };

#define WORD_PATTERN \
    "^(?:(float\\d*|\\w+_float\\d*\\w*|v(?:load|store)a?_half\\w*|(?:read|write)_imagef)|" \
    "((?:convert_|as_)?(?:double|half)\\d*|(?:read|write)_imageh)|" \
    "(" CLR_IMPRECISE_FUNCTIONS ")|(" CLR_RELAXED_FUNCTIONS ")|(" APPROXIMATE_FUNCTIONS ")|" \
    "(atom\\w+|get_local_size|get_num_groups))$"

struct usage {
    bool has[WORDS];
    bool adds, multiplies, divides;
};

bool clr_has_relaxed_math(const struct clr_outline *outline)
{
    return strstr(outline->options, "-cl-fast-relaxed-math") ||
           strstr(outline->options, "-cl-unsafe-math-optimizations");
}

static void note_word(struct usage *usage, const struct clr_token *token, const GRegex *regex)
{
    g_autoptr(GMatchInfo) match = NULL;
    int group;

    if (!g_regex_match_full(regex, token->text, (gssize)token->length, 0, 0, &match, NULL))
        return;
    group = g_match_info_get_match_count(match) - 1;
    usage->has[group] = true;
    /* The functions of images are the only words that belong to two groups. */
    usage->has[APPROXIMATE] |=
        memmem(token->text, token->length, "_image", strlen("_image")) != NULL;
}

/* A star after a type declares a pointer, and one after an operator follows a pointer. */
static bool ends_operand(const struct clr_token *token)
{
    g_autofree char *word = clr_token_copy(token);

    return clr_token_is_sign(token, ")].") || clr_token_is_number(token) ||
           (clr_token_is_word(token) && !clr_type_parse(word).scalar &&
            !clr_token_is(token, "const") && !clr_token_is(token, "void"));
}

static void note_sign(struct usage *usage, const struct clr_token *token)
{
    bool is_doubled =
        clr_tokens_are_equal(token, token - 1) || clr_tokens_are_equal(token, token + 1);

    usage->adds |= clr_token_is_sign(token, "+-") && !is_doubled && !clr_token_is(token + 1, ">");
    usage->multiplies |= clr_token_is(token, "*") && ends_operand(token - 1);
    usage->divides |= clr_token_is(token, "/");
}

static struct usage find_usage(const struct clr_token **reach)
{
    g_autoptr(GRegex) regex = g_regex_new(WORD_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = clr_token_table_new(NULL);
    struct usage usage = {0};
    unsigned subscripts = 0;

    for (; *reach; reach++) {
        const struct clr_token *token = *reach;

        if (clr_token_is(token, "["))
            subscripts++;
        else if (clr_token_is_sign(token, "];") && subscripts)
            subscripts--;
        else if (clr_token_is(token, "."))
            usage.has[FLOAT] |= clr_token_is_number(token + 1) || clr_token_is_number(token - 1);
        else if (clr_token_is_word(token) && g_hash_table_add(seen, (void *)token))
            note_word(&usage, token, regex);
        else if (!subscripts)
            note_sign(&usage, token);
    }
    return usage;
}

static enum clr_freedom freedom_of(const struct usage *usage, bool is_relaxed)
{
    if (!usage->has[FLOAT] && !usage->has[OTHER_REAL])
        return CLR_EXACT;
    if (usage->has[IMPRECISE] || (is_relaxed && usage->has[RELAXED]))
        return CLR_IMPRECISE;
    /* The terms of a sum come in any order with relaxed math, or from groups of another size. */
    if (usage->has[RELAXED] || usage->has[APPROXIMATE] || usage->divides ||
        (is_relaxed && usage->multiplies) || (usage->adds && (is_relaxed || usage->has[GATHERING])))
        return CLR_APPROXIMATE;
    return usage->multiplies && usage->adds ? CLR_FUSED : CLR_EXACT;
}

struct clr_arithmetic clr_arithmetic_of(const struct clr_outline *outline, const char *kernel)
{
    g_autofree const struct clr_token **reach = clr_function_reach(outline, kernel);
    struct usage usage = find_usage(reach);

    return (struct clr_arithmetic){.freedom = freedom_of(&usage, clr_has_relaxed_math(outline)),
                                   .has_floats = usage.has[FLOAT]};
}
