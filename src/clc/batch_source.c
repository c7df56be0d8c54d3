#include "clc/batch_source.h"

#include "clc/batch_images.h"
#include "clc/reach.h"
#include "clc/rewrite.h"
#include "clc/splice.h"

#include <CL/cl.h>

/* All its names have the prefix, since the program's options may define any other. */
const char clr_check_source[] =
    "__kernel void " CLR_CHECK_KERNEL "(__global uchar *clr_bytes, __global uint *clr_flag,\n"
    "    ulong clr_first, ulong clr_length, ulong clr_stride, uint clr_old, uint clr_next) {\n"
    "  __global uchar *clr_odd = clr_bytes + clr_first + get_global_id(1) * clr_stride;\n"
    "  __global uint4 *clr_words = (__global uint4 *)(clr_odd + clr_length % 16);\n"
    "  size_t clr_lane = get_global_id(0), clr_lanes = get_global_size(0), clr_i;\n"
    "  uint4 clr_change = (uint4)(0);\n"
    "  for (clr_i = clr_lane; clr_i < clr_length / 16; clr_i += clr_lanes) {\n"
    "    clr_change |= clr_words[clr_i] ^ clr_old;\n"
    "    if (clr_next != clr_old) clr_words[clr_i] = (uint4)(clr_next);\n"
    "  }\n"
    "  for (clr_i = clr_lane; clr_i < clr_length % 16; clr_i += clr_lanes) {\n"
    "    clr_change |= (clr_odd[clr_i] ^ clr_old) & 255;\n"
    "    clr_odd[clr_i] = (uchar)clr_next;\n"
    "  }\n"
    "  if (any(clr_change != 0)) *clr_flag = 1;\n"
    "}\n";

bool clr_param_is_buffer(const struct clr_param *param)
{
    return (param->address == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
            param->address == CL_KERNEL_ARG_ADDRESS_CONSTANT) &&
           param->access == CL_KERNEL_ARG_ACCESS_NONE;
}

bool clr_batch_head_takes_list(const struct clr_batch_head *head)
{
    for (size_t i = 0; i < head->params.count; i++)
        if (head->swept[i] && head->params.items[i].address == CL_KERNEL_ARG_ADDRESS_LOCAL)
            return true;
    return false;
}

/* The built-in functions only ever get literal dimensions: PoCL 7.1 fails on others. There are no
 * branches, since the optimizer would merge their calls into one with a variable. */
static void append_function(GString *text, const char *name, const char *in_depth, int outside)
{
    g_string_append_printf(
        text,
        "CLR_FUNCTION size_t clr_%s(uint clr_d) { return (clr_d == 0) * get_%s(0) + "
        "(clr_d == 1) * get_%s(1) + (clr_d == 2) * (size_t)(%s) + "
        "(clr_d > 2) * %d; }\n",
        name, name, name, in_depth, outside);
}

/* A compiler that sees the point to be the same in a whole work-group keeps one copy of each
 * pointer and value that depends on it. Otherwise a CPU saves them for each work-item at each
 * barrier. */
static const char *point_function(const struct clr_batch_head *heads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!heads[i].has_local_size)
            return "clr_item_point()";
    return count ? "clr_group_point()" : "clr_item_point()";
}

static void append_prelude(GString *text, struct clr_batch_shape shape, const char *point)
{
    static const char *const names[] = {"global_id", "global_size", "group_id", "num_groups"};

    /* OpenCL C 1.1 has no static functions, and no linking either. */
    g_string_append_printf(
        text,
        "#define CLR_FUNCTION %s\n"
        "#define CLR_DEPTH %zu\n"
        "#define CLR_GROUPS %zu\n"
        "CLR_FUNCTION size_t clr_item_point(void) { return (get_global_id(2) - "
        "get_global_offset(2)) / CLR_DEPTH; }\n"
        "CLR_FUNCTION size_t clr_group_point(void) { return get_group_id(2) / CLR_GROUPS; }\n"
        "#define clr_point() %s\n",
        shape.features & CLR_BATCH_LINKED ? "static inline" : "", shape.depth, shape.groups, point);
    append_function(text, "global_id", "get_global_id(2) - clr_point() * CLR_DEPTH", 0);
    append_function(text, "global_size", "CLR_DEPTH", 1);
    append_function(text, "group_id", "get_group_id(2) % CLR_GROUPS", 0);
    append_function(text, "num_groups", "CLR_GROUPS", 1);
    for (size_t i = 0; i < CLR_COUNT(names); i++)
        g_string_append_printf(text, "#undef get_%s\n#define get_%s clr_%s\n", names[i], names[i],
                               names[i]);
    g_string_append_printf(text,
                           "#undef get_work_dim\n"
                           "#define get_work_dim() %zuu\n"
                           "#define CLR_AT(d) (get_global_id(d) - get_global_offset(d))\n"
                           "#undef get_global_linear_id\n"
                           "#define get_global_linear_id() ((CLR_AT(2) * get_global_size(1) + "
                           "CLR_AT(1)) * get_global_size(0) + CLR_AT(0))\n",
                           shape.dimensions);

    if (shape.features & CLR_BATCH_FORBIDS_PRINTF)
        g_string_append(text, "#undef printf\n#define printf clr_no_printf\n");
}

/* A macro would not do, since the source may ask whether the word is one. The pragma lets the word
 * pass in a macro that was defined before it, as by an option. */
static void forbid_revealing_words(GString *text, const struct clr_outline *outline)
{
    g_autoptr(GPtrArray) words = clr_outline_words(outline, CLR_REVEALING_WORDS);

    g_string_append(text, "#ifndef __clang__\n#error\n#endif\n");
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = clr_token_copy(words->pdata[i]);

        if (clr_tokens_have(outline->defines.directives, word))
            g_string_append(text, "#error\n");
        g_string_append_printf(text, "#pragma clang poison %s\n", word);
    }
}

static const char *address_space(const struct clr_param *param)
{
    if (param->access == CL_KERNEL_ARG_ACCESS_READ_ONLY)
        return "__read_only ";
    if (param->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
        return "__write_only ";
    if (param->access == CL_KERNEL_ARG_ACCESS_READ_WRITE)
        return "__read_write ";
    switch (param->address) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "__global ";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "__constant ";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "__local ";
    default:
        return "";
    }
}

/* The type comes from the driver's argument information, which sees through macros. */
static char *declared_type(const struct clr_param *param)
{
    return g_strconcat(
        address_space(param), param->qualifiers & CL_KERNEL_ARG_TYPE_CONST ? "const " : "",
        param->qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE ? "volatile " : "", param->type, NULL);
}

static void write_head(GString *text, GString *prologue, const struct clr_batch_head *head)
{
    g_autoptr(GString) strides = g_string_new(NULL);
    bool takes_list = clr_batch_head_takes_list(head);
    g_autofree char *point =
        g_strdup_printf(takes_list ? "clr_list[clr_first + %s]" : "%s", point_function(head, 1));

    g_string_append_printf(text, CLR_BATCH_PREFIX "%s(", head->name);
    for (size_t i = 0; i < head->params.count; i++) {
        const struct clr_param *param = &head->params.items[i];
        g_autofree char *type = declared_type(param);

        g_string_append(text, i ? ", " : "");
        if (head->swept[i] && param->address != CL_KERNEL_ARG_ADDRESS_LOCAL) {
            g_string_append_printf(text, "__global const %s *restrict clr_%zu", param->type, i);
            g_string_append_printf(prologue, " %s %s = clr_%zu[%s];", type, param->name, i, point);
        } else if (clr_param_is_buffer(param)) {
            g_string_append_printf(
                text, "%s %s%s", type,
                param->qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT ? "restrict " : "", param->name);
            g_string_append_printf(strides, ", ulong clr_%zu", i);
            g_string_append_printf(prologue, " %s = (%s)((%schar *)%s + %s * clr_%zu);",
                                   param->name, type, address_space(param), param->name, point, i);
        } else {
            g_string_append_printf(text, "%s %s", type, param->name);
        }
    }
    g_string_append_printf(text, "%s%s)", strides->str,
                           takes_list ? ", __global const uint *clr_list, uint clr_first" : "");
}

static bool is_called(struct clr_tokens code, const char *name)
{
    for (const struct clr_token *token = code.items; token->length; token++)
        if (token->depth && clr_token_is(token, name) && clr_token_is(token + 1, "("))
            return true;
    return false;
}

/* Replaces every head that the text shows; the preprocessor picks the live one. */
static void replace_plain_heads(GArray *splices, const struct clr_outline *outline,
                                const char *name, const char *head, const char *prologue)
{
    CLR_EACH_DEFINITION (outline, name, function) {
        const char *begin = function.first->text;

        /* Another kernel that calls this one needs a copy of the original. */
        if (is_called(outline->lexed.code, name) && function.end->length)
            clr_splice(splices, begin, begin, "%.*s\n#line %zu\n",
                       (int)(function.end->text + 1 - begin), begin,
                       clr_line_at(outline->text, begin));
        clr_splice(splices, function.name->text, function.brace->text + 1, "%s {%s", head,
                   prologue);
    }
}

/* The word before the brackets that end at `last`, with the words that ## joins to it. NULL if
 * there is none on the directive's line. */
static const struct clr_token *start_of_head(const struct clr_token *last, bool in_directive)
{
    const struct clr_token *token = last;

    for (size_t depth = 0; depth || clr_token_is(token, ")"); token--) {
        if (!token->length || (in_directive && token->starts_line))
            return NULL;
        if (clr_token_is(token, ")"))
            depth++;
        else if (clr_token_is(token, "("))
            depth--;
    }
    if (!clr_token_is_word(token))
        return NULL;
    while (clr_token_is(token - 1, "#") && clr_token_is(token - 2, "#") &&
           clr_token_is_word(token - 3))
        token -= 3;
    return token;
}

static void mark(GArray *splices, const struct clr_token *start, const struct clr_token *brace)
{
    clr_splice(splices, start->text, start->text, "CLR_DEFINE(");
    clr_splice(splices, brace->text, brace->text + 1, ")");
}

/* Adds what the kernels whose heads come from macros need, once for all of them.
 *
 * The search for such a head is left to the preprocessor. The kernel's name becomes a macro that
 * gives `NEW HEAD, PROLOGUE`. Each `HEAD {` that could turn out to be its definition becomes
 * CLR_DEFINE(HEAD), which puts the brace between those two, or after a head that has no comma. */
static void mark_macro_heads(GArray *splices, GString *prelude, const struct clr_outline *outline)
{
    static const char *const statements[] = {"if", "for", "while", "switch", "return", NULL};
    const struct clr_token *start;

    g_string_append(prelude, "#define CLR_DEFINE(...) CLR_OPEN(__VA_ARGS__, , )\n"
                             "#define CLR_OPEN(head, prologue, ...) head { prologue\n");
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (clr_token_is(token, "{") && !token->depth &&
            (start = start_of_head(token - 1, false)) && clr_outline_is_macro(outline, start))
            mark(splices, start, token);
    /* In a macro, the word after `define` is no head. */
    for (const struct clr_token *token = outline->lexed.directives.items; token->length; token++)
        if (clr_token_is(token, "{") && clr_token_is(token - 1, ")") &&
            (start = start_of_head(token - 1, true)) && !clr_token_is(start - 1, "define") &&
            !clr_token_is_any(start, statements))
            mark(splices, start, token);
}

static void replace_macro_head(GArray *splices, GString *prelude, const struct clr_outline *outline,
                               const char *name, const char *head, const char *prologue)
{
    g_string_append_printf(prelude, "#define %s(...) %s, %s\n", name, head, prologue);
    /* Brackets keep the macro from a prototype. */
    for (const struct clr_token *token = outline->lexed.code.items; token->length; token++)
        if (clr_token_is(token, name) && clr_token_is(token + 1, "(") &&
            clr_token_is(token - 1, "void"))
            clr_splice(splices, token->text, token->text + token->length, "(%s)", name);
}

char *clr_batch_source(const struct clr_outline *outline, const struct clr_batch_head *heads,
                       size_t count, struct clr_batch_shape shape)
{
    g_autoptr(GArray) splices = clr_splices_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *spliced = NULL;
    bool has_macro_heads = false;

    append_prelude(text, shape, point_function(heads, count));
    if (shape.features & CLR_BATCH_LAYERS)
        clr_append_image_layers(text, outline, shape.features);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) head = g_string_new(NULL);
        g_autoptr(GString) prologue = g_string_new(NULL);
        const char *name = heads[i].name;

        write_head(head, prologue, &heads[i]);
        if (clr_outline_defines(outline, name)) {
            replace_plain_heads(splices, outline, name, head->str, prologue->str);
        } else {
            replace_macro_head(splices, text, outline, name, head->str, prologue->str);
            has_macro_heads = true;
        }
    }
    if (has_macro_heads)
        mark_macro_heads(splices, text, outline);
    if (shape.features & CLR_BATCH_FORBIDS_REVEALING)
        forbid_revealing_words(text, outline);
    spliced = clr_splices_apply(splices, outline->text);
    return g_strconcat(text->str, "#line 1\n", spliced, NULL);
}
