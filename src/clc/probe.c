#include "clc/probe.h"

#include "base/texts.h"
#include "clc/reach.h"
#include "clc/splice.h"

/* The words that describe one thing. An answer has its size, the thing asked for, and each member.
 */
enum {
    LIVE,
    OFFSET,
    ELEMENT_SIZE,
    FAMILY,
    SCALAR_SIZE,
    THREE_LANES,
    STRUCT,
    SIZES,
    WORDS = SIZES + CLR_MAX_RANK
};

/* OpenCL compilers all descend from Clang, and have its built-ins. Both arms of a choice must be
 * valid, so each type is swapped for a harmless one before an operation that it may not have. The
 * classes are GCC's: 1 to 4 integers, 5 pointer, 8 real, 14 array; a vector has -1 or 19. */
static const char prelude[] =
    "#define CLR_OF(T) (*(T *)0)\n"
    "#define CLR_IS __builtin_types_compatible_p\n"
    "#define CLR_EITHER(c, A, B) __typeof__(*__builtin_choose_expr(c, (A *)0, (B *)0))\n"
    "#define CLR_CLASS(T) __builtin_classify_type(CLR_OF(CLR_EITHER(CLR_IS(T, half), float, T)))\n"
    "#define CLR_PEEL(T, NEXT, size) \\\n"
    "  enum { T##_decays = CLR_CLASS(T) == 5 || CLR_CLASS(T) == 14 }; \\\n"
    "  typedef __typeof__(&*CLR_OF(CLR_EITHER(T##_decays, T, int *))) T##_pointer; \\\n"
    "  enum { T##_array = T##_decays && !CLR_IS(T, T##_pointer) }; \\\n"
    "  typedef CLR_EITHER(T##_array, __typeof__(*(T##_pointer)0), T) NEXT; \\\n"
    "  size = T##_array ? sizeof(T) : 0;\n"
    "#define CLR_DESCRIBE(at, T, offset) { \\\n"
    "  __global ulong *clr_w = clr_out + (at); typedef T clr_0; \\\n"
    "  CLR_PEEL(clr_0, clr_1, clr_w[7]) CLR_PEEL(clr_1, clr_2, clr_w[8]) \\\n"
    "  CLR_PEEL(clr_2, clr_3, clr_w[9]) CLR_PEEL(clr_3, clr_4, clr_w[10]) \\\n"
    "  CLR_PEEL(clr_4, clr_5, clr_w[11]) CLR_PEEL(clr_5, clr_e, clr_w[12]) \\\n"
    "  enum { clr_vector = CLR_CLASS(clr_e) < 0 || CLR_CLASS(clr_e) == 19 }; \\\n"
    "  typedef __typeof__(CLR_OF(CLR_EITHER(clr_vector, clr_e, int2)).x) clr_lane; \\\n"
    "  enum { clr_four = clr_vector * (sizeof(clr_e) == 4 * sizeof(clr_lane)) }; \\\n"
    "  typedef __typeof__(CLR_OF(CLR_EITHER(clr_four, clr_e, int4)).xyz) clr_three; \\\n"
    "  typedef CLR_EITHER(clr_vector, clr_lane, clr_e) clr_s; \\\n"
    "  clr_w[0] = 1; clr_w[1] = offset; clr_w[2] = sizeof(clr_e); \\\n"
    "  clr_w[3] = CLR_CLASS(clr_s) == 8 ? 'f' : CLR_CLASS(clr_s) > 4 ? 0 : \\\n"
    "    CLR_IS(clr_s, char) + CLR_IS(clr_s, signed char) + CLR_IS(clr_s, short) + \\\n"
    "    CLR_IS(clr_s, int) + CLR_IS(clr_s, long) ? 'i' : 'u'; \\\n"
    "  clr_w[4] = sizeof(clr_s); clr_w[5] = CLR_IS(clr_e, clr_three); \\\n"
    "  clr_w[6] = CLR_WHICH(clr_e); }\n";

_Static_assert(SIZES == 7 && WORDS == 13, "the prelude has these numbers");

void clr_answer_free(void *answer)
{
    struct clr_answer *owned = answer;

    g_bytes_unref(owned->bytes);
    g_array_unref(owned->variables);
    g_ptr_array_unref(owned->structs);
    g_free(owned);
}

static const struct clr_variable *variable_at(const struct clr_outline *outline, guint index)
{
    return &g_array_index(outline->variables, struct clr_variable, index);
}

static struct clr_tokens head_of(const struct clr_variable *variable)
{
    return clr_tokens_between(variable->first, variable->name);
}

static void add_aggregates(GPtrArray *list, const struct clr_outline *outline,
                           struct clr_tokens tokens)
{
    g_autofree const struct clr_token **reach = clr_reach(outline, tokens);

    for (guint i = 0; i < outline->aggregates->len; i++) {
        struct clr_aggregate *aggregate =
            &g_array_index(outline->aggregates, struct clr_aggregate, i);

        for (const struct clr_token **at = reach; *at; at++)
            if (*at == aggregate->keyword && !g_ptr_array_find(list, aggregate, NULL))
                g_ptr_array_add(list, aggregate);
    }
}

/* The structs and unions that the type or variable in question may be made of. */
static GPtrArray *aggregates_for(const struct clr_outline *outline,
                                 const struct clr_question *question)
{
    GPtrArray *list = g_ptr_array_new();

    if (question->kind == CLR_PROBE_TYPE && !question->skip_members) {
        struct clr_lexed name = clr_lex(question->name);

        add_aggregates(list, outline, name.code);
        clr_lexed_clear(&name);
    }
    for (guint i = 0; question->kind == CLR_PROBE_VARIABLE && i < outline->variables->len; i++)
        if (clr_token_is(variable_at(outline, i)->name, question->name) && !question->skip_members)
            add_aggregates(list, outline, head_of(variable_at(outline, i)));
    return list;
}

/* Older compilers take no {} for a number, and none takes {0} for an array of vectors. */
static const char *zero_for(const struct clr_outline *outline, const struct clr_variable *variable)
{
    static const char *const marks[] = {"struct", "union", "[", NULL};
    g_autofree const struct clr_token **reach = clr_reach(outline, head_of(variable));

    for (const struct clr_token **at = reach; *at; at++) {
        const struct clr_token *token = *at;
        bool is_earlier_declarator =
            *token->text == '[' && token > variable->first && token < variable->name;

        if (clr_token_is_any(token, marks) && !is_earlier_declarator)
            return "{}";
    }
    return clr_token_is(variable->name + 1, "[") ? "{}" : "0";
}

/* A __constant with no initialiser does not build. */
static void initialise_constants(GArray *splices, const struct clr_outline *outline)
{
    for (guint i = 0; i < outline->variables->len; i++) {
        const struct clr_variable *variable = variable_at(outline, i);
        g_autofree const struct clr_token **reach =
            variable->equals ? NULL : clr_reach(outline, head_of(variable));

        if (reach && (clr_reach_has(reach, "constant") || clr_reach_has(reach, "__constant")))
            clr_splice(splices, variable->end->text, variable->end->text, " = %s",
                       zero_for(outline, variable));
    }
}

static void empty_functions(GArray *splices, const struct clr_outline *outline)
{
    for (guint i = 0; i < outline->functions->len; i++)
        for (const struct clr_token *token =
                 g_array_index(outline->functions, struct clr_source_function, i).brace + 1;
             token->length && token->depth; token++)
            clr_splice(splices, token->text, token->text + token->length, " ");
}

/* Defines CLR_LIVE_N where the token is, and starts the text for where it is defined. */
static void begin_if_live(GArray *splices, GString *text, const struct clr_token *token)
{
    const char *after = token->text + token->length;

    g_string_append_printf(text, "#ifdef CLR_LIVE_%u\n", splices->len);
    clr_splice(splices, after, after, "\n#define CLR_LIVE_%u\n", splices->len);
}

/* Gives each a typedef clr_struct_N, and CLR_WHICH the number of a type among them, from 1. */
static void name_aggregates(GArray *splices, GString *text, const GPtrArray *aggregates)
{
    g_autoptr(GString) which = g_string_new("#define CLR_WHICH(T) (");

    for (guint i = 0; i < aggregates->len; i++) {
        const struct clr_aggregate *aggregate = aggregates->pdata[i];
        g_autofree char *keyword = clr_token_copy(aggregate->keyword);
        g_autofree char *tag =
            aggregate->tag ? clr_token_copy(aggregate->tag) : g_strdup_printf("clr_tag_%u", i);

        if (!aggregate->tag)
            clr_splice(splices, aggregate->brace->text, aggregate->brace->text, " %s ", tag);
        begin_if_live(splices, text, aggregate->brace);
        g_string_append_printf(text,
                               "typedef %s %s clr_struct_%u;\n#else\n"
                               "typedef struct { char clr_none; } clr_struct_%u;\n#endif\n",
                               keyword, tag, i, i);
        g_string_append_printf(which, "CLR_IS(T, clr_struct_%u) ? %u : ", i, i + 1);
    }
    g_string_append_printf(text, "%s0)\n", which->str);
}

/* Returns how many words the answer has, up to the last member. */
static size_t describe_members(GArray *splices, GString *text, const GPtrArray *aggregates)
{
    size_t at = 1 + WORDS;

    for (guint i = 0; i < aggregates->len; i++) {
        const GPtrArray *members = ((const struct clr_aggregate *)aggregates->pdata[i])->members;

        for (guint j = 0; j < members->len; j++, at += WORDS) {
            g_autofree char *name = clr_token_copy(members->pdata[j]);

            begin_if_live(splices, text, members->pdata[j]);
            g_string_append_printf(text,
                                   "CLR_DESCRIBE(%zu, __typeof__(CLR_OF(clr_struct_%u).%s), "
                                   "__builtin_offsetof(clr_struct_%u, %s))\n#endif\n",
                                   at, i, name, i, name);
        }
    }
    return at;
}

static void describe_type(GString *text, const struct clr_question *question)
{
    if (*question->path)
        g_string_append_printf(
            text, "CLR_DESCRIBE(1, __typeof__(CLR_OF(%s)%s), __builtin_offsetof(%s, %s))\n",
            question->name, question->path, question->name, question->path + 1);
    else
        g_string_append_printf(text, "CLR_DESCRIBE(1, %s, 0)\n", question->name);
}

/* The index is one that the compiler cannot know: it would fold padding to any value. */
static void describe_variable(GArray *splices, GString *text, const struct clr_outline *outline,
                              const char *name, size_t at)
{
    for (guint i = 0; i < outline->variables->len; i++) {
        if (!clr_token_is(variable_at(outline, i)->name, name))
            continue;
        begin_if_live(splices, text, variable_at(outline, i)->name);
        g_string_append_printf(
            text,
            "CLR_DESCRIBE(1, __typeof__(%s), 0)\n"
            "clr_out[0] += sizeof(%s);\n"
            "for (ulong clr_i = get_global_id(0); clr_i < sizeof(%s) && clr_out[0] <= clr_room; "
            "clr_i++)\n"
            "  ((__global uchar *)(clr_out + %zu))[clr_i] = ((__constant uchar *)&%s)[clr_i];\n"
            "#endif\n",
            name, name, name, at, name);
    }
}

static void describe_sizes(GArray *splices, GString *text, const struct clr_outline *outline)
{
    for (guint i = 0; i < outline->variables->len; i++) {
        const struct clr_token *name = variable_at(outline, i)->name;

        if (!clr_token_is(name + 1, "["))
            continue;
        begin_if_live(splices, text, name);
        g_string_append_printf(text, "clr_out[%u] = sizeof(%.*s);\n#endif\n", 1 + WORDS + i,
                               (int)name->length, name->text);
    }
}

char *clr_probe_source(const struct clr_outline *outline, const struct clr_question *question)
{
    g_autoptr(GPtrArray) aggregates = aggregates_for(outline, question);
    g_autoptr(GArray) splices = clr_splices_new();
    g_autoptr(GString) head = g_string_new(prelude);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autofree char *marked = NULL;
    size_t words;

    initialise_constants(splices, outline);
    if (question->skip_code)
        empty_functions(splices, outline);
    name_aggregates(splices, head, aggregates);
    words = describe_members(splices, body, aggregates);
    if (question->kind == CLR_PROBE_TYPE)
        describe_type(body, question);
    else if (question->kind == CLR_PROBE_VARIABLE)
        describe_variable(splices, body, outline, question->name, words);
    else if (question->kind == CLR_PROBE_SIZES)
        describe_sizes(splices, body, outline);
    words += question->kind == CLR_PROBE_SIZES ? outline->variables->len : 0;
    marked = clr_splices_apply(splices, outline->text);
    return g_strdup_printf("%s\n\n%s__kernel void " CLR_PROBE_KERNEL "(__global ulong *clr_out) {\n"
                           "ulong clr_room = clr_out[0];\n"
                           "clr_out[0] = %zu;\n"
                           "if (clr_room < clr_out[0]) return;\n%s}\n",
                           marked, head->str, words * sizeof(uint64_t), body->str);
}

static struct clr_layout read_layout(const uint64_t *words, const GPtrArray *structs)
{
    struct clr_layout layout = {.size = words[ELEMENT_SIZE], .element_size = words[ELEMENT_SIZE]};
    const struct clr_scalar *scalar =
        clr_scalar_find((enum clr_family)words[FAMILY], words[SCALAR_SIZE]);

    if (scalar)
        layout.type = (struct clr_type){
            scalar, words[THREE_LANES] ? 3 : (unsigned)(layout.size / scalar->size)};
    if (words[STRUCT] && words[STRUCT] <= structs->len)
        layout.members = structs->pdata[words[STRUCT] - 1];
    while (layout.size && layout.rank < CLR_MAX_RANK && words[SIZES + layout.rank])
        layout.rank++;
    for (size_t i = layout.rank; i > 0; i--) {
        layout.lengths[i - 1] = words[SIZES + i - 1] / layout.size;
        layout.size = words[SIZES + i - 1];
    }
    return layout;
}

static void free_members(void *members)
{
    g_array_unref(((struct clr_members *)members)->items);
    g_free(members);
}

static const char *intern(const struct clr_token *token)
{
    g_autofree char *text = clr_token_copy(token);

    return clr_intern(text);
}

/* Returns the first word after the last member. */
static const uint64_t *read_structs(GPtrArray *structs, const GPtrArray *aggregates,
                                    const uint64_t *words)
{
    for (guint i = 0; i < aggregates->len; i++) {
        struct clr_members members = {
            .items = g_array_new(false, false, sizeof(struct clr_member)),
            .partial = ((const struct clr_aggregate *)aggregates->pdata[i])->partial};

        g_ptr_array_add(structs, g_memdup2(&members, sizeof members));
    }
    for (guint i = 0; i < aggregates->len; i++) {
        const GPtrArray *names = ((const struct clr_aggregate *)aggregates->pdata[i])->members;

        for (guint j = 0; j < names->len; j++, words += WORDS) {
            struct clr_member member = {.name = intern(names->pdata[j]),
                                        .offset = words[OFFSET],
                                        .layout = read_layout(words, structs)};

            if (words[LIVE])
                g_array_append_val(((struct clr_members *)structs->pdata[i])->items, member);
        }
    }
    return words;
}

struct clr_answer *clr_probe_read(const struct clr_outline *outline,
                                  const struct clr_question *question, const uint64_t *words)
{
    g_autoptr(GPtrArray) aggregates = aggregates_for(outline, question);
    struct clr_answer *answer = g_new0(struct clr_answer, 1);
    const uint64_t *root = words + 1;
    const uint64_t *rest;

    answer->structs = g_ptr_array_new_with_free_func(free_members);
    answer->variables = g_array_new(false, false, sizeof(struct clr_member));
    rest = read_structs(answer->structs, aggregates, root + WORDS);
    answer->found = root[LIVE];
    answer->probe_failed = question->kind == CLR_PROBE_NOTHING;
    answer->offset = root[OFFSET];
    answer->layout = read_layout(root, answer->structs);
    if (question->kind == CLR_PROBE_VARIABLE)
        answer->bytes = g_bytes_new(rest, answer->layout.size);
    for (guint i = 0; question->kind == CLR_PROBE_SIZES && i < outline->variables->len; i++) {
        struct clr_member variable = {.name = intern(variable_at(outline, i)->name),
                                      .layout.size = rest[i]};

        if (variable.layout.size)
            g_array_append_val(answer->variables, variable);
    }
    return answer;
}
