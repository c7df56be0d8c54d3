#include "tools/bounds/rule_choice.h"

#include "base/texts.h"
#include "verify/records.h"

#include <float.h>
#include <math.h>

/* A relative bound past this would let a wrong value pass as readily as a right one. */
#define WIDEST 0.05

enum {
    /* Lanes share a rule if that makes none of their bounds more than this many times wider. */
    SHARING_FACTOR = 16,
    /* Integers that differ by up to so many steps get a distance, whatever the norms say. */
    FEW_STEPS = 4,
    /* Fewer numbers than this do not show the range of a buffer. */
    RANGE_SAMPLES = 16,
    /* A range grows by this part at each end. */
    RANGE_MARGIN = 8,
};

struct choice {
    const struct clr_evidence *evidence;
    const struct clr_spread *spread;
    const struct clr_field_spread *fields; /* These are in place, or in any order. */
    double margin;
};

/* Rounds away from zero to two digits, which a person can read and change. */
static double tidy(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double near = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.1e", number), NULL);

    if (fabs(near) < fabs(number)) {
        near += copysign(pow(10, floor(log10(fabs(near))) - 1), number);
        near = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.1e", near), NULL);
    }
    return CLAMP(near, -DBL_MAX, DBL_MAX);
}

static double margin_of(const struct clr_evidence *evidence, double margin)
{
    return evidence->varies ? margin * CLR_VARYING_MARGIN : margin;
}

static struct clr_rule absolute_rule(const struct choice *choice, const struct clr_scalar *scalar,
                                     double distance)
{
    struct clr_rule rule = {.has_bounds = true};

    if (scalar->family == CLR_REAL)
        rule.absolute = tidy(distance * choice->margin);
    else if (scalar->size == sizeof(int64_t))
        rule.distance = tidy(ceil(distance * choice->margin));
    else
        rule.distance = tidy(ceil(distance * fmax(choice->margin / 2, 1)));
    if (choice->spread->is_normalized && scalar->family != CLR_REAL)
        rule = (struct clr_rule){.has_bounds = true, .ulp = rule.distance};
    return rule;
}

/* Returns false unless the errors are small enough for rounding. Integers count as fixed point. */
static bool choose_close(const struct choice *choice, const struct clr_scalar *scalar,
                         const struct clr_field_spread *field, struct clr_rule *rule)
{
    bool is_real = scalar->family == CLR_REAL;
    double precision = clr_precision_of(scalar);
    struct clr_cover_limits limits = {.precision = precision,
                                      .margin = choice->margin,
                                      .ulp = WIDEST / choice->margin / precision,
                                      .part_of_peak = WIDEST / choice->margin};
    struct clr_cover cover;

    *rule = (struct clr_rule){.has_bounds = true};
    if (!is_real && (field->distance <= FEW_STEPS || choice->spread->is_normalized)) {
        *rule = absolute_rule(choice, scalar, field->distance);
        return field->distance <= FEW_STEPS || field->max_norm <= limits.part_of_peak;
    }
    /* A relative bound on integers needs their type, which would not suit the argument's others. */
    if (!is_real && choice->evidence->spreads->len > 1)
        limits.ulp = 0;
    if (!clr_tightest_cover(&field->profile, limits, &cover))
        return false;
    if (cover.unit == CLR_FLOOR_OF_PEAK)
        rule->max_norm = tidy(cover.floor * choice->margin);
    else
        *rule = absolute_rule(choice, scalar, cover.floor);
    if (is_real)
        rule->ulp = tidy(ceil(cover.ulp * choice->margin));
    else
        rule->relative = tidy(cover.ulp * precision * choice->margin);
    return true;
}

static struct clr_rule range_rule(const struct choice *choice, const struct clr_scalar *scalar,
                                  const struct clr_field_spread *field)
{
    double room = field->high / RANGE_MARGIN - field->low / RANGE_MARGIN;
    double low = field->low - room;
    double high = field->high + room;

    if (choice->spread->is_normalized)
        return (struct clr_rule){.ignores = true};
    if (scalar->family != CLR_REAL) {
        low = floor(low);
        high = ceil(high);
    }
    return (struct clr_rule){.has_range = true,
                             .low = field->low >= 0 ? 0 : tidy(low),
                             .high = high <= 0 ? 0 : tidy(high)};
}

/* Returns false if no bound would mean anything. */
static bool choose_for_field(const struct choice *choice, size_t index, struct clr_rule *rule)
{
    const struct clr_evidence *evidence = choice->evidence;
    const struct clr_scalar *scalar = clr_field_scalar(&choice->spread->fields, index);
    const struct clr_field_spread *field = &choice->fields[index];
    bool is_close = isfinite(field->distance) && choose_close(choice, scalar, field, rule);

    /* An integer that is left over from earlier work is near the other only by chance. */
    if (is_close && !(evidence->kinds[CLR_KIND_UNINITIALISED] && scalar->family != CLR_REAL))
        return true;
    if (evidence->kinds[CLR_KIND_UNINITIALISED] || !isfinite(field->distance)) {
        *rule = (struct clr_rule){.ignores = true};
        return evidence->varies;
    }
    if (field->norm * choice->margin <= WIDEST)
        *rule = (struct clr_rule){.has_bounds = true, .norm = tidy(field->norm * choice->margin)};
    else if (evidence->varies && field->count >= RANGE_SAMPLES)
        *rule = range_rule(choice, scalar, field);
    else
        *rule = absolute_rule(choice, scalar, field->distance);
    /* Outputs that drift this far apart from rounding alone say nothing about a driver. */
    return rule->norm > 0 || evidence->varies || !evidence->is_for_outputs ||
           evidence->kinds[CLR_KIND_ROUNDING];
}

static void widen(struct clr_rule *rule, const struct clr_rule *other)
{
    if (other->has_range) {
        rule->low = rule->has_range ? fmin(rule->low, other->low) : other->low;
        rule->high = rule->has_range ? fmax(rule->high, other->high) : other->high;
    }
    rule->ulp = fmax(rule->ulp, other->ulp);
    rule->relative = fmax(rule->relative, other->relative);
    rule->absolute = fmax(rule->absolute, other->absolute);
    rule->distance = fmax(rule->distance, other->distance);
    rule->norm = fmax(rule->norm, other->norm);
    rule->max_norm = fmax(rule->max_norm, other->max_norm);
    rule->has_bounds |= other->has_bounds;
    rule->has_range |= other->has_range;
    rule->ignores |= other->ignores;
    if (other->is_unordered)
        rule->group = !rule->is_unordered || rule->group == other->group ? other->group : 0;
    rule->is_unordered |= other->is_unordered;
    rule->type = rule->type ? rule->type : other->type;
}

static bool are_near(double one, double other)
{
    return one <= other * SHARING_FACTOR && other <= one * SHARING_FACTOR;
}

static bool may_share(const struct clr_rule *one, const struct clr_rule *other, double one_peak,
                      double other_peak)
{
    bool needs_like_sizes = one->norm > 0 || one->max_norm > 0 || one->has_range;

    return one->ignores == other->ignores && one->has_range == other->has_range &&
           are_near(one->ulp, other->ulp) && are_near(one->relative, other->relative) &&
           are_near(one->absolute, other->absolute) && are_near(one->distance, other->distance) &&
           are_near(one->norm, other->norm) && are_near(one->max_norm, other->max_norm) &&
           (!needs_like_sizes || are_near(one_peak, other_peak));
}

/* A buffer has one type for all its rules, which is that of a real field that differs, if any. */
static const struct clr_scalar *main_scalar(const struct choice *choice)
{
    const struct clr_fields *fields = &choice->spread->fields;
    const struct clr_scalar *found = NULL;

    for (size_t i = 0; i < fields->count; i++)
        if (choice->fields[i].count &&
            (!found || (found->family != CLR_REAL && fields->items[i].family == CLR_REAL)))
            found = clr_field_scalar(fields, i);
    return found ? found : clr_field_scalar(fields, 0);
}

/* Returns NULL if the argument's own type serves. Programs keep signed sums in unsigned words. */
static const struct clr_scalar *type_to_give(const struct choice *choice)
{
    const struct clr_spread *spread = choice->spread;
    const struct clr_scalar *scalar = main_scalar(choice);

    for (size_t i = 0; i < spread->fields.count; i++)
        if (scalar->family == CLR_UNSIGNED && choice->fields[i].low < 0)
            scalar = clr_scalar_find(CLR_SIGNED, scalar->size);
    return scalar->family == spread->own_family && scalar->size == spread->own_size ? NULL : scalar;
}

/* Adds the rule of the first field, which takes in the later ones that may share it. */
static void add_shared_rule(const struct choice *choice, struct clr_rule *chosen, bool *is_open,
                            size_t first, GArray *rules)
{
    const struct clr_fields *fields = &choice->spread->fields;
    size_t size = main_scalar(choice)->size;
    g_autofree char *lanes = g_strnfill(fields->element_size / size, '0');
    struct clr_rule rule = chosen[first];
    size_t covered = 0;

    for (size_t i = first; i < fields->count; i++) {
        if (!is_open[i] || !may_share(&chosen[first], &chosen[i], choice->fields[first].peak,
                                      choice->fields[i].peak))
            continue;
        widen(&rule, &chosen[i]);
        for (size_t at = 0; at < fields->items[i].size; at++)
            lanes[(fields->items[i].offset + at) / size] = '1';
        is_open[i] = false;
        covered++;
    }
    if (covered < fields->count) {
        rule.lanes = clr_intern(lanes);
        rule.stride = strlen(lanes);
    }
    rule.type = type_to_give(choice);
    if (!rule.type && rule.relative > 0)
        rule.type = main_scalar(choice);
    g_array_append_val(rules, rule);
}

static bool add_field_rules(const struct choice *choice, GArray *rules)
{
    const struct clr_fields *fields = &choice->spread->fields;
    const struct clr_scalar *scalar = main_scalar(choice);
    g_autofree struct clr_rule *chosen = g_new(struct clr_rule, CLR_MAX_FIELDS);
    bool is_open[CLR_MAX_FIELDS] = {false};

    for (size_t i = 0; i < fields->count; i++) {
        is_open[i] = choice->fields[i].count;
        chosen[i] = (struct clr_rule){.ignores = true};
        if (!is_open[i])
            continue;
        if (fields->element_size % scalar->size ||
            fields->element_size / scalar->size > CLR_MAX_STRIDE)
            return false;
        if (clr_field_scalar(fields, i) == scalar && fields->items[i].offset % scalar->size == 0
                ? !choose_for_field(choice, i, &chosen[i])
                : !choice->evidence->varies)
            return false;
    }
    for (size_t i = 0; i < fields->count; i++)
        if (is_open[i])
            add_shared_rule(choice, chosen, is_open, i, rules);
    return true;
}

/* Sorting brings any two arrays nearer, so it must leave no more than rounding, and gain much. */
static bool has_only_moved(const struct choice *choice)
{
    const struct clr_spread *spread = choice->spread;
    bool gains = spread->permutations;

    if (choice->evidence->keeps_places || !choice->evidence->varies ||
        choice->evidence->kinds[CLR_KIND_UNINITIALISED])
        return false;
    for (size_t i = 0; i < spread->fields.count; i++) {
        const struct clr_scalar *scalar = clr_field_scalar(&spread->fields, i);
        const struct clr_field_spread *sorted = &spread->in_any_order[i];
        struct clr_rule rule;

        if (sorted->count &&
            (scalar->family != CLR_REAL || !choose_close(choice, scalar, sorted, &rule)))
            return false;
        gains |= choice->evidence->kinds[CLR_KIND_ORDER] &&
                 sorted->distance < spread->in_place[i].distance;
        gains |= sorted->ulp <= SHARING_FACTOR * FEW_STEPS && spread->in_place[i].max_norm > WIDEST;
    }
    return gains;
}

/* Returns the numbers in a record, or 0 if single elements move. `type` is that of the rules. */
static size_t group_of(const struct choice *choice, const struct clr_scalar *type)
{
    const struct clr_spread *spread = choice->spread;
    size_t length = choice->evidence->tears_records ? 1 : clr_largest_record(spread->torn_records);
    size_t size = type ? type->size : spread->own_size;

    return length > 1 && size ? length * spread->fields.element_size / size : 0;
}

static bool add_rules(struct choice choice, GArray *rules)
{
    guint first = rules->len;
    struct clr_rule unordered = {.is_unordered = true};

    choice.fields = choice.spread->in_place;
    if (!has_only_moved(&choice))
        return add_field_rules(&choice, rules);
    choice.fields = choice.spread->in_any_order;
    if (!add_field_rules(&choice, rules))
        return false;
    if (rules->len > first && !g_array_index(rules, struct clr_rule, first).lanes) {
        struct clr_rule *whole = &g_array_index(rules, struct clr_rule, first);

        whole->is_unordered = true;
        whole->group = group_of(&choice, whole->type);
        return true;
    }
    if (choice.spread->fields.count == 1)
        unordered.type = type_to_give(&choice);
    unordered.group =
        group_of(&choice, rules->len > first ? type_to_give(&choice) : unordered.type);
    g_array_insert_val(rules, first, unordered);
    return true;
}

const char *clr_pattern_for(const char *name)
{
    g_autofree char *pattern = g_utf8_make_valid(name, -1);

    for (char *at = pattern; *at && strcmp(name, CLR_INDIRECT_ARGUMENT) != 0; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_$", *at) && (unsigned char)*at <= SCHAR_MAX)
            *at = '?';
    return clr_intern(pattern);
}

GArray *clr_choose_rules(const struct clr_evidence *evidence, double margin)
{
    GArray *rules = g_array_new(false, false, sizeof(struct clr_rule));
    struct choice choice = {.evidence = evidence, .margin = margin_of(evidence, margin)};

    for (guint i = 0; i < evidence->spreads->len; i++) {
        choice.spread = &g_array_index(evidence->spreads, struct clr_spread, i);
        if (!*evidence->kernel || !add_rules(choice, rules))
            return g_array_set_size(rules, 0);
    }
    /* Kernels of one name have several types here, whose lanes do not line up. */
    if (evidence->spreads->len > 1 && rules->len) {
        struct clr_rule all = {0};

        for (guint i = 0; i < rules->len; i++)
            widen(&all, &g_array_index(rules, struct clr_rule, i));
        g_array_append_val(g_array_set_size(rules, 0), all);
    }
    for (guint i = 0; i < rules->len; i++) {
        struct clr_rule *rule = &g_array_index(rules, struct clr_rule, i);

        rule->kernels = clr_pattern_for(evidence->kernel);
        rule->arguments = clr_pattern_for(evidence->argument);
        rule->is_for_outputs = evidence->is_for_outputs;
    }
    return rules;
}

static void append_measure(GString *text, const char *before, double number, const char *after)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    g_string_append_printf(text, "%s%s%s", before,
                           g_ascii_formatd(digits, sizeof digits, "%.3g", number), after);
}

char *clr_describe_spread(const struct clr_evidence *evidence, const GArray *rules, double margin)
{
    GString *text = g_string_new(NULL);
    struct clr_field_spread all = {0};
    struct clr_rule widest = {0};

    for (guint i = 0; i < rules->len; i++)
        widen(&widest, &g_array_index(rules, struct clr_rule, i));
    for (guint i = 0; i < evidence->spreads->len; i++) {
        const struct clr_spread *spread = &g_array_index(evidence->spreads, struct clr_spread, i);

        for (size_t j = 0; j < spread->fields.count; j++)
            clr_field_spread_add(&all, widest.is_unordered ? &spread->in_any_order[j]
                                                           : &spread->in_place[j]);
    }
    if (widest.is_unordered && !all.count)
        return g_string_free(g_string_append(text, "only the order differed"), false);
    if (all.distance == 0)
        return g_string_free(g_string_append(text, "only NaNs or the signs of zeros differed"),
                             false);
    append_measure(text, widest.is_unordered ? "in any order, up to " : "up to ", all.distance,
                   " apart");
    if (widest.ulp > 0 && widest.absolute == 0 && widest.max_norm == 0)
        append_measure(text, ", ", all.ulp, " ULP");
    if (widest.norm > 0)
        append_measure(text, ", ", all.norm, " of the norm");
    if (widest.max_norm > 0 || !rules->len)
        append_measure(text, ", ", all.max_norm, " of the largest value");
    if (widest.has_range) {
        append_measure(text, ", in values from ", all.low, "");
        append_measure(text, " to ", all.high, "");
    }
    if (widest.has_bounds)
        append_measure(text, "; margin ", margin_of(evidence, margin), "");
    if (widest.ulp + widest.relative > 0 && widest.absolute + widest.distance > 0)
        g_string_append(text, "; a floor is only for what the relative bound leaves out");
    if (widest.ignores)
        g_string_append(text, "; what is ignored is not checked at all");
    return g_string_free(text, false);
}
