#include "verify/rules.h"

#include "base/texts.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define VECTOR_LANES "xyzw"

enum { MAX_GROUP = 1 << 30, DECIMAL = 10 };

enum value_need { NO_VALUE, OPTIONAL_VALUE, NEEDS_VALUE };

struct word {
    const char *name;
    enum value_need need;
    bool only_selects; /* A line needs another word, which says what is allowed. */
    /* It returns whether the value is valid. That is NULL if the line has none. */
    bool (*parse)(struct clr_rule *rule, void *member, const char *value);
    size_t member;
    const char *takes;
};

static bool parse_number(const char *text, double *number)
{
    char *end;

    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

static bool parse_bound(struct clr_rule *rule, void *member, const char *value)
{
    rule->has_bounds = true;
    return parse_number(value, member) && *(double *)member >= 0;
}

static bool parse_flag(struct clr_rule *rule, void *member, const char *value)
{
    (void)rule;
    (void)value;
    *(bool *)member = true;
    return true;
}

static bool parse_count(const char *text, size_t least, size_t most, size_t *count)
{
    guint64 number = 0;
    bool is_valid = g_ascii_string_to_unsigned(text, DECIMAL, least, most, &number, NULL);

    *count = number;
    return is_valid;
}

static bool parse_size(struct clr_rule *rule, void *member, const char *value)
{
    rule->is_unordered |= member == &rule->group;
    return !value || parse_count(value, 1, MAX_GROUP, member);
}

static bool parse_type(struct clr_rule *rule, void *member, const char *value)
{
    struct clr_type type = clr_type_parse(value);

    (void)member;
    rule->type = type.scalar;
    return type.scalar && type.lanes <= 1;
}

static bool parse_range(struct clr_rule *rule, void *member, const char *value)
{
    g_auto(GStrv) ends = g_strsplit(value, "..", 2);

    (void)member;
    rule->has_range = true;
    return ends[1] && *ends[1] != '.' && parse_number(ends[0], &rule->low) &&
           parse_number(ends[1], &rule->high) && rule->low <= rule->high;
}

/* Marks those of a list such as "0-2,5". */
static bool mark_lanes(char *lanes, size_t stride, const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, ",", 0);

    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        size_t first;
        size_t last;

        if (!ends[0] || !parse_count(ends[0], 0, stride - 1, &first) ||
            !parse_count(ends[1] ? ends[1] : ends[0], first, stride - 1, &last))
            return false;
        memset(lanes + first, '1', last - first + 1);
    }
    return *items;
}

static bool parse_lanes(struct clr_rule *rule, void *member, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, "/", 2);
    g_autofree char *lanes = NULL;

    (void)member;
    rule->stride = strlen(VECTOR_LANES);
    if (parts[1] && !parse_count(parts[1], 1, CLR_MAX_STRIDE, &rule->stride))
        return false;
    lanes = g_strnfill(rule->stride, '0');
    if (*parts[0] && !parts[0][strspn(parts[0], VECTOR_LANES)]) {
        for (const char *letter = parts[0]; *letter; letter++) {
            size_t lane = (size_t)(strchr(VECTOR_LANES, *letter) - VECTOR_LANES);

            if (lane >= rule->stride)
                return false;
            lanes[lane] = '1';
        }
    } else if (!parts[1] || !mark_lanes(lanes, rule->stride, parts[0])) {
        return false;
    }
    rule->lanes = clr_intern(lanes);
    return true;
}

#define MEMBER(name) .member = offsetof(struct clr_rule, name)
#define BOUND(word, name) \
    { \
        word, NEEDS_VALUE, .parse = parse_bound, MEMBER(name), \
                           .takes = "a number from 0 up, such as 4 or 1.5e-6" \
    }

static const struct word words[] = {
    BOUND("ulp", ulp),
    BOUND("rtol", relative),
    BOUND("atol", absolute),
    BOUND("distance", distance),
    BOUND("norm", norm),
    BOUND("maxnorm", max_norm),
    {"between", NEEDS_VALUE, .parse = parse_range, .takes = "a range, such as 0..255 or -1.5..1.5"},
    {"ignore", NO_VALUE, .parse = parse_flag, MEMBER(ignores)},
    {"exact", NO_VALUE},
    {"unordered", OPTIONAL_VALUE, .parse = parse_size, MEMBER(group),
     .takes = "how many numbers move together, from 1 up"},
    {"within", NEEDS_VALUE, .parse = parse_size, MEMBER(block),
     .takes = "how many numbers a block has, from 1 up", .only_selects = true},
    {"lanes", NEEDS_VALUE, .parse = parse_lanes,
     .takes = "letters such as xyz, or lanes from 0 and a stride of up to 1024, such as 0-2,5/6",
     .only_selects = true},
    {"type", NEEDS_VALUE, .parse = parse_type,
     .takes = "an OpenCL scalar type, such as float or long"},
    {"outputs", NO_VALUE, .parse = parse_flag, MEMBER(is_for_outputs), .only_selects = true},
};

static const struct word *find_word(const char *name)
{
    for (size_t i = 0; i < CLR_COUNT(words); i++)
        if (g_ascii_strcasecmp(name, words[i].name) == 0)
            return &words[i];
    return NULL;
}

static int refuse_word(const char *name, struct clr_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);

    for (size_t i = 0; i < CLR_COUNT(words); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", words[i].name);
    return clr_fail(err, CLR_BAD_INPUT, "there is no word \"%.60s\"; a rule takes %s", name,
                    known->str);
}

static bool is_pattern(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_*?$", *at) && (unsigned char)*at <= SCHAR_MAX)
            return false;
    return *text;
}

static int parse_target(struct clr_rule *rule, const char *text, struct clr_error *err)
{
    g_auto(GStrv) names = g_strsplit(text, ".", 2);
    const char *arguments = names[1] ? names[1] : "*";

    if (!is_pattern(names[0]) ||
        !(is_pattern(arguments) || strcmp(arguments, CLR_INDIRECT_ARGUMENT) == 0))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a rule starts with KERNEL.ARGUMENT, in which * and ? may stand, and not "
                        "with \"%.60s\"; a comment starts with #",
                        text);
    rule->kernels = clr_intern(names[0]);
    rule->arguments = clr_intern(arguments);
    return 0;
}

/* Returns NULL if the words go together. */
static const char *find_conflict(const struct clr_rule *rule, bool is_exact)
{
    if (is_exact && (rule->has_bounds || rule->has_range || rule->ignores))
        return "`exact` allows no difference, and the rule has a bound too; drop one of them";
    if (rule->is_unordered && rule->lanes)
        return "`unordered` is for the whole buffer; give the lanes a line of their own after it";
    if (rule->block && !rule->is_unordered)
        return "`within` limits how far elements move, so it needs `unordered`";
    if (rule->block && rule->group && rule->block % rule->group)
        return "`within` must be a multiple of the size that `unordered` gives";
    return NULL;
}

static int parse_words(struct clr_rule *rule, char **tokens, struct clr_error *err)
{
    bool is_given[CLR_COUNT(words)] = {false};
    bool allows = false;
    const char *conflict;

    while (*tokens) {
        const struct word *word = find_word(*tokens++);
        const char *value = NULL;

        if (!word)
            return refuse_word(tokens[-1], err);
        if (is_given[word - words])
            return clr_fail(err, CLR_BAD_INPUT, "`%s` is there twice", word->name);
        if (word->need != NO_VALUE && *tokens && !find_word(*tokens))
            value = *tokens++;
        if (word->need == NEEDS_VALUE && !value)
            return clr_fail(err, CLR_BAD_INPUT, "`%s` has no value; it takes %s", word->name,
                            word->takes);
        if (word->parse && !word->parse(rule, (char *)rule + word->member, value))
            return clr_fail(err, CLR_BAD_INPUT, "%s=%.60s: it takes %s", word->name, value,
                            word->takes);
        is_given[word - words] = true;
        allows |= !word->only_selects;
    }
    conflict = find_conflict(rule, is_given[find_word("exact") - words]);
    if (!conflict && !allows)
        conflict = "the rule has no bound; write one after KERNEL.ARGUMENT, as in `blur.dst ulp=4`";
    return conflict ? clr_fail(err, CLR_BAD_INPUT, "%s", conflict) : 0;
}

/* An equals sign counts as a space, so that `ulp 4` and `ulp = 4` mean `ulp=4`. */
static int parse_line(GArray *rules, char *line, unsigned number, struct clr_error *err)
{
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_null_terminated(1, NULL, true);
    struct clr_rule rule = {.line = number};
    char *rest = NULL;

    line[strcspn(line, "#")] = '\0';
    for (char *token; (token = strtok_r(rest ? NULL : line, " \t\f\v=", &rest));)
        g_ptr_array_add(tokens, token);
    if (!tokens->len)
        return 0;
    if (tokens->len > 1 && find_word(tokens->pdata[0]) &&
        g_ascii_isdigit(*(char *)tokens->pdata[1]))
        return clr_fail(err, CLR_BAD_INPUT,
                        "a rule starts with KERNEL.ARGUMENT; write *.* before a bound for all");
    if (parse_target(&rule, tokens->pdata[0], err) < 0 ||
        parse_words(&rule, (char **)tokens->pdata + 1, err) < 0)
        return -1;
    g_array_append_val(rules, rule);
    return 0;
}

static char *replace_all(char *text, const char *old, const char *new)
{
    g_auto(GStrv) parts = g_strsplit(text, old, 0);

    g_free(text);
    return g_strjoinv(new, parts);
}

GArray *clr_rules_parse(const char *text, struct clr_error *err)
{
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(struct clr_rule));
    g_autofree char *plain = g_utf8_make_valid(text, -1);
    g_auto(GStrv) lines = NULL;

    /* Files that were joined have a mark at the start of each part. */
    plain = replace_all(plain, BYTE_ORDER_MARK, "");
    plain = replace_all(plain, NO_BREAK_SPACE, " ");
    plain = replace_all(plain, "\r\n", "\n");
    lines = g_strsplit_set(plain, "\r\n", 0);
    for (unsigned i = 0; lines[i]; i++) {
        if (parse_line(rules, lines[i], i + 1, err) < 0) {
            clr_error_prefix(err, "line %u", i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&rules);
}

int clr_rules_intern(const char *text, struct clr_rules *rules, struct clr_error *err)
{
    static GMutex lock;
    static GHashTable *known;
    GArray *parsed;

    *rules = (struct clr_rules){0};
    if (!text || !*text)
        return 0;
    g_mutex_lock(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    parsed = g_hash_table_lookup(known, text);
    if (!parsed && (parsed = clr_rules_parse(text, err)))
        g_hash_table_insert(known, g_strdup(text), parsed);
    g_mutex_unlock(&lock);
    if (!parsed)
        return -1;
    *rules = (struct clr_rules){.count = parsed->len, .items = (void *)parsed->data};
    return 0;
}

/* Returns NULL once `text` has the file. It may be a pipe, whose size is not known. */
static const char *read_text(const char *path, char *text)
{
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, CLR_MAX_RULES_SIZE + 1, file) : 0;
    const char *failure = !file || ferror(file) ? g_strerror(errno) : NULL;

    if (file)
        fclose(file);
    if (failure)
        return failure;
    if (memchr(text, 0, size))
        return "it holds NUL bytes; it must be a text file, saved as UTF-8";
    return size > CLR_MAX_RULES_SIZE ? "it is over 1 MiB; let patterns stand for many kernels"
                                     : NULL;
}

char *clr_rules_read(const char *path, struct clr_error *err)
{
    g_autofree char *text = g_malloc0(CLR_MAX_RULES_SIZE + 2);
    const char *failure = read_text(path, text);
    struct clr_rules rules;

    if (failure)
        clr_error_set(err, CLR_BAD_INPUT, "%s", failure);
    else if (clr_rules_intern(text, &rules, err) == 0)
        return g_strdup(text);
    clr_error_prefix(err, "--bounds %s", path);
    return NULL;
}

/* Most patterns are plain names, and each is tried for each buffer that differs. */
static bool matches(const char *pattern, const char *name)
{
    return strpbrk(pattern, "*?") ? clr_glob_matches(pattern, name) : strcmp(pattern, name) == 0;
}

bool clr_rule_matches(const struct clr_rule *rule, const char *kernel, const char *argument)
{
    return matches(rule->kernels, kernel ? kernel : "") &&
           matches(rule->arguments, argument ? argument : CLR_INDIRECT_ARGUMENT);
}

static void append_number(GString *text, const char *before, double number)
{
    char digits[CLR_NUMBER_TEXT];

    g_string_append(text, before);
    g_string_append(text,
                    clr_number_text((struct clr_number){.is_real = true, .real = number}, digits));
}

static void append_lanes(GString *text, const struct clr_rule *rule)
{
    bool has_letters = rule->stride == strlen(VECTOR_LANES);
    const char *separator = "";

    g_string_append(text, " lanes=");
    for (size_t i = 0; i < rule->stride; i++) {
        if (clr_rule_covers(rule, i) && has_letters) {
            g_string_append_c(text, VECTOR_LANES[i]);
        } else if (clr_rule_covers(rule, i)) {
            g_string_append_printf(text, "%s%zu", separator, i);
            separator = ",";
        }
    }
    if (!has_letters)
        g_string_append_printf(text, "/%zu", rule->stride);
}

static void append_allowance(GString *text, const struct clr_rule *rule)
{
    size_t start = text->len;

    for (size_t i = 0; i < CLR_COUNT(words); i++) {
        const double *bound = (const void *)((const char *)rule + words[i].member);

        if (words[i].parse == parse_bound && *bound > 0) {
            g_string_append_printf(text, " %s", words[i].name);
            append_number(text, "=", *bound);
        }
    }
    if (rule->has_bounds && text->len == start)
        g_string_append(text, " ulp=0");
    if (rule->has_range) {
        append_number(text, " between=", rule->low);
        append_number(text, "..", rule->high);
    }
    if (rule->ignores)
        g_string_append(text, " ignore");
    if (rule->is_unordered)
        g_string_append(text, " unordered");
    if (rule->group)
        g_string_append_printf(text, "=%zu", rule->group);
    if (rule->block)
        g_string_append_printf(text, " within=%zu", rule->block);
    if (text->len == start)
        g_string_append(text, " exact");
}

void clr_append_rule(GString *text, const struct clr_rule *rule, int column)
{
    g_autofree char *target = g_strdup_printf("%s.%s", rule->kernels, rule->arguments);

    g_string_append_printf(text, "%-*s", MAX(column - 1, 0), target);
    if (rule->is_for_outputs)
        g_string_append(text, " outputs");
    if (rule->type)
        g_string_append_printf(text, " type=%s", rule->type->name);
    if (rule->lanes)
        append_lanes(text, rule);
    append_allowance(text, rule);
}
