#include "clc/experiments.h"

#include "clc/arithmetic.h"
#include "clc/reach.h"
#include "clc/splice.h"
#include "clc/text/lexer.h"

/* The error is a hash of the result, so a slight change of the input draws another.
 * Real approximations are biased, and so is this one. */
#define BLUR_FUNCTION \
    "static inline float%s __attribute__((overloadable)) clr_blur(float%s y, float least) {\n" \
    "  float%s share = convert_float%s(as_uint%s(y) * 2654435761u >> 8) * 0x1.8p-24f - 0.5f;\n" \
    "  return isfinite(y) ? y + share * 0x1p-11f * fmax(fabs(y), least) : y; }\n"

#define EXACT_DOUBLES \
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" \
    "static inline double%s __attribute__((overloadable)) clr_blur(double%s y, float least) {\n" \
    "  return y; }\n#endif\n"

/* A hash of the result gives the sign, and another gives from half of `most` steps to all. */
#define SHIFT_MACRO \
    "#define CLR_SHIFT(real, whole, n) " \
    "static inline real##n __attribute__((overloadable)) clr_shift(real##n y, uint most) { " \
    "uint##n bits = convert_uint##n(as_u##whole##n(y) %% 2147483647u); " \
    "whole##n steps = convert_##whole##n(most - (bits * %uu >> 16) %% (most / 2 + 1)); " \
    "whole##n way = convert_##whole##n((bits * %uu >> 31) ^ %uu) * 2 - 1; " \
    "return isnormal(y) ? as_##real##n(as_##whole##n(y) + way * steps) : y; }\n"

#define SHIFT_FUNCTIONS \
    "CLR_SHIFT(float, int, %s)\n" \
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" \
    "CLR_SHIFT(double, long, %s)\n#endif\n"

#define REVERSED_IDS \
    "#define clr_get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n" \
    "#define clr_get_group_id(d) (get_num_groups(d) - 1 - get_group_id(d))\n" \
    "#define clr_get_global_id(d) " \
    "(2 * get_global_offset(d) + get_global_size(d) - 1 - get_global_id(d))\n"

#define FILLS \
    "#define CLR_FILL_PRIVATE(at, size) for (size_t clr_i = 0; clr_i < (size); clr_i++) " \
    "((__private uchar *)(at))[clr_i] = %u;\n" \
    "#define CLR_FILL_LOCAL(at, size) for (size_t clr_i = get_local_id(0) + get_local_size(0) * " \
    "(get_local_id(1) + get_local_size(1) * get_local_id(2)); clr_i < (size); " \
    "clr_i += get_local_size(0) * get_local_size(1) * get_local_size(2)) " \
    "((__local uchar *)(at))[clr_i] = %u; barrier(CLK_LOCAL_MEM_FENCE);\n"

static const char *const widths[] = {"", "2", "3", "4", "8", "16"};

/* These are the errors that the full profile allows a float, in ULP. */
static const struct {
    const char *names;
    unsigned ulp;
} allowances[] = {
    {"cbrt|rsqrt|log1p", 2},
    {"sqrt|exp|exp2|exp10|expm1|log|log2|log10", 3},
    {"a?(?:sin|cos)h?|sinpi|cospi|hypot", 4},
    {"a?tanh?|asinpi|acospi|atanpi", 5},
    {"atan2|atan2pi|tanpi", 6},
    {"pow[nr]?|rootn|erfc?|tgamma", 16},
};

static char *join(const char *prelude, const char *source)
{
    return g_strconcat(prelude, "#line 1\n", clr_after_byte_order_mark(source), NULL);
}

/* Drivers define some built-in names as macros, so the source must call others. */
static char *with_prefixed_words(const struct clr_outline *outline, const char *words,
                                 const char *prelude)
{
    g_autofree char *pattern = g_strdup_printf("\\b(?:%s)\\b", words);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *source = g_regex_replace(regex, outline->text, -1, 0, "clr_\\0", 0, NULL);

    return source && strcmp(source, outline->text) != 0 ? join(prelude, source) : NULL;
}

static void define_imprecise(GString *prelude, const struct clr_token *word)
{
    g_autofree char *name = clr_token_copy(word);
    const char *arguments = g_regex_match_simple("divide|pow|distance", name, 0, 0) ? "x, y" : "x";
    /* OpenCL bounds the absolute error of these. */
    bool is_absolute = g_regex_match_simple("sin|cos|log", name, 0, 0);

    g_string_append_printf(prelude, "#define clr_%s(%s) clr_blur(%s(%s), %d.0f)\n", name, arguments,
                           name, arguments, is_absolute);
}

char *clr_imprecise_source(const struct clr_outline *outline, bool is_relaxed)
{
    const char *names =
        is_relaxed ? CLR_IMPRECISE_FUNCTIONS "|" CLR_RELAXED_FUNCTIONS : CLR_IMPRECISE_FUNCTIONS;
    g_autofree char *pattern = g_strdup_printf("^(?:%s)$", names);
    g_autoptr(GPtrArray) words = clr_outline_words(outline, pattern);
    g_autoptr(GString) prelude = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        const char *n = widths[i];

        g_string_append_printf(prelude, BLUR_FUNCTION EXACT_DOUBLES, n, n, n, n, n, n, n);
    }
    for (guint i = 0; i < words->len; i++)
        define_imprecise(prelude, words->pdata[i]);
    return with_prefixed_words(outline, names, prelude->str);
}

static void define_inexact(GString *prelude, const struct clr_token *word, unsigned ulp)
{
    g_autofree char *name = clr_token_copy(word);
    const char *arguments =
        g_regex_match_simple("pow|rootn|atan2|hypot", name, 0, 0) ? "x, y" : "x";

    g_string_append_printf(prelude, "#define clr_%s(%s) clr_shift(%s(%s), %uu)\n", name, arguments,
                           name, arguments, ulp);
}

char *clr_inexact_source(const struct clr_outline *outline, const char *kernel, unsigned variant)
{
    g_autoptr(GString) prelude = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    bool is_called = false;

    g_string_printf(prelude, SHIFT_MACRO, 2246822519U * (2 * variant + 1),
                    2654435761U * (variant | 1), variant % 2);
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        g_string_append_printf(prelude, SHIFT_FUNCTIONS, widths[i], widths[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(allowances); i++) {
        g_autofree char *pattern = g_strdup_printf("^(?:%s)$", allowances[i].names);
        g_autoptr(GPtrArray) words = clr_outline_words(outline, pattern);

        for (guint j = 0; j < words->len; j++)
            define_inexact(prelude, words->pdata[j], allowances[i].ulp);
        is_called = is_called || (words->len && clr_function_may_use(outline, kernel, pattern));
        g_string_append_printf(names, "%s%s", i ? "|" : "", allowances[i].names);
    }
    return is_called ? with_prefixed_words(outline, names->str, prelude->str) : NULL;
}

char *clr_unfused_source(const struct clr_outline *outline)
{
    return join("#pragma OPENCL FP_CONTRACT OFF\n", outline->text);
}

char *clr_reversed_source(const struct clr_outline *outline)
{
    return with_prefixed_words(outline, "get_(?:local|group|global)_id", REVERSED_IDS);
}

/* Gives the first name that the statement declares, or NULL unless it declares plain variables. */
static const struct clr_token *first_declared(const struct clr_token *start)
{
    static const char *const others[] = {"return",   "else",       "goto",   "do",
                                         "typedef",  "const",      "static", "extern",
                                         "constant", "__constant", "case",   NULL};
    const struct clr_token *end = start;

    while (clr_token_is_word(end) && !clr_token_is_any(end, others))
        end++;
    return end - start > 1 && clr_token_is_sign(end, "[,;=") ? end - 1 : NULL;
}

static bool is_local(const struct clr_outline *outline, struct clr_tokens type)
{
    g_autofree const struct clr_token **reach = clr_reach(outline, type);

    return clr_reach_has(reach, "local") || clr_reach_has(reach, "__local");
}

static const struct clr_token *after_brackets(const struct clr_token *token, const char *brackets)
{
    while (clr_token_is_sign(token, brackets) && clr_closing(token)->length)
        token = clr_closing(token) + 1;
    return token;
}

static void fill_declared(GArray *splices, const struct clr_outline *outline,
                          const struct clr_token *start)
{
    const struct clr_token *name = first_declared(start);
    g_autoptr(GString) fills = g_string_new(NULL);
    const struct clr_token *end;
    const char *space;

    if (!name)
        return;
    space = is_local(outline, clr_tokens_between(start, name)) ? "LOCAL" : "PRIVATE";
    do {
        end = after_brackets(name + 1, "[");
        if (clr_token_is_word(name) && clr_token_is_sign(end, ",;"))
            g_string_append_printf(fills, " CLR_FILL_%s(&%.*s, sizeof(%.*s))", space,
                                   (int)name->length, name->text, (int)name->length, name->text);
        while ((end = after_brackets(end, "([{"))->length && !clr_token_is_sign(end, ",;"))
            end++;
        name = end + 1;
    } while (clr_token_is(end, ",") && name->length);
    if (fills->len && end->length && !clr_directive_between(start, end))
        clr_splice(splices, end->text, end->text + 1, ";%s", fills->str);
}

/* The members of a struct, and the clauses of a loop, look like statements too. */
static void fill_variables(GArray *splices, const struct clr_outline *outline,
                           const struct clr_source_function *function)
{
    static const char *const aggregates[] = {"struct", "union", NULL};

    for (const struct clr_token *token = function->brace; token < function->end; token++) {
        bool opens_type =
            clr_token_is(token, "{") && token > function->brace &&
            (clr_token_is_any(token - 1, aggregates) || clr_token_is_any(token - 2, aggregates));

        if (opens_type || clr_token_is(token, "("))
            token = clr_closing(token);
        else if (clr_token_is_sign(token, ";{}"))
            fill_declared(splices, outline, token + 1);
    }
}

static void fill_arguments(GArray *splices, const struct clr_token *brace, const GArray *arguments)
{
    g_autoptr(GString) fills = g_string_new(NULL);

    for (guint i = 0; i < arguments->len; i++) {
        struct clr_local_argument argument = g_array_index(arguments, struct clr_local_argument, i);

        g_string_append_printf(fills, " CLR_FILL_LOCAL(%s, %zu)", argument.name, argument.size);
    }
    if (fills->len)
        clr_splice(splices, brace->text, brace->text + 1, "{%s", fills->str);
}

char *clr_filled_source(const struct clr_outline *outline, const char *kernel,
                        const GArray *local_arguments, unsigned char filler)
{
    g_autoptr(GPtrArray) unused = clr_unused_functions(outline, (const char *[]){kernel, NULL});
    g_autoptr(GArray) splices = clr_splices_new();
    g_autofree char *prelude = g_strdup_printf(FILLS, filler, filler);
    g_autofree char *source = NULL;

    CLR_EACH_DEFINITION (outline, kernel, function)
        fill_arguments(splices, function.brace, local_arguments);
    for (guint i = 0; i < outline->functions->len; i++) {
        const struct clr_source_function *function =
            &g_array_index(outline->functions, struct clr_source_function, i);

        if (!g_ptr_array_find(unused, function, NULL))
            fill_variables(splices, outline, function);
    }
    if (!splices->len)
        return NULL;
    source = clr_splices_apply(splices, outline->text);
    return join(prelude, source);
}
