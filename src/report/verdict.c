#include "report/verdict.h"

#include "replay/protocol/printed_message.h"
#include "report/backtrace.h"

enum { MAX_LISTED_CHANGES = 5 };

#define STATUS_ROW(STATUS, name, code) {name, code},
static const struct {
    const char *name;
    int code;
} statuses[] = {CLR_VERDICTS(STATUS_ROW)};

void clr_verdict_init(struct clr_verdict *verdict, const char *trace)
{
    *verdict = (struct clr_verdict){
        .message = "",
        .log = "",
        .backtrace = "",
        .reason = "",
        .culprits = g_array_new(false, false, sizeof(struct clr_difference_message)),
        .changes = g_array_new(false, false, sizeof(struct clr_difference_message)),
        .speeds = g_array_new(false, false, sizeof(struct clr_speed)),
        .texts = g_string_chunk_new(1024)};
    verdict->trace = clr_verdict_keep(verdict, trace);
}

void clr_verdict_clear(void *verdict)
{
    struct clr_verdict *owned = verdict;

    g_clear_pointer(&owned->culprits, g_array_unref);
    g_clear_pointer(&owned->changes, g_array_unref);
    g_clear_pointer(&owned->speeds, g_array_unref);
    g_clear_pointer(&owned->texts, g_string_chunk_free);
}

const char *clr_verdict_name(enum clr_verdict_status status)
{
    return statuses[status].name;
}

const char *clr_verdict_keep(struct clr_verdict *verdict, const char *text)
{
    return g_string_chunk_insert(verdict->texts, text ? text : "");
}

void clr_verdict_set_fault(struct clr_verdict *verdict, enum clr_verdict_status status,
                           const char *message)
{
    verdict->status = status;
    verdict->has_fault = true;
    verdict->backtrace = "";
    verdict->message = clr_verdict_keep(verdict, message);
    g_array_set_size(verdict->culprits, 0);
}

static void add_to(struct clr_verdict *verdict, GArray *list,
                   const struct clr_difference_message *at)
{
    struct clr_difference_message culprit = *at;
    const char **texts[] = {
        &culprit.kernel,   &culprit.type,   &culprit.value,   &culprit.recorded, &culprit.command,
        &culprit.argument, &culprit.ulp,    &culprit.excerpt, &culprit.cause,    &culprit.call,
        &culprit.subject,  &culprit.aspect, &culprit.evidence};

    for (size_t i = 0; i < CLR_COUNT(texts); i++)
        *texts[i] = clr_verdict_keep(verdict, *texts[i]);
    g_array_append_val(list, culprit);
}

void clr_verdict_add_culprit(struct clr_verdict *verdict, const struct clr_difference_message *at)
{
    add_to(verdict, verdict->culprits, at);
}

void clr_verdict_add_change(struct clr_verdict *verdict, const struct clr_difference_message *at)
{
    add_to(verdict, verdict->changes, at);
}

struct clr_difference_message *clr_culprit_at(const struct clr_verdict *verdict, guint index)
{
    return &g_array_index(verdict->culprits, struct clr_difference_message, index);
}

/* Programs may give their kernels the same name. */
static bool is_same_kernel(const struct clr_difference_message *one,
                           const struct clr_difference_message *other)
{
    return strcmp(one->kernel, other->kernel) == 0 && one->program == other->program &&
           strcmp(one->command, other->command) == 0 && strcmp(one->subject, other->subject) == 0 &&
           (*one->kernel || *one->command || one->output == other->output);
}

static bool is_wrong(const struct clr_difference_message *at)
{
    return at->kind == CLR_KIND_WRONG;
}

static bool has_culprit(const struct clr_verdict *verdict, const struct clr_difference_message *at,
                        bool must_be_wrong)
{
    for (guint i = 0; i < verdict->culprits->len; i++) {
        const struct clr_difference_message *other = clr_culprit_at(verdict, i);

        if (is_same_kernel(other, at) && strcmp(other->argument, at->argument) == 0 &&
            (!must_be_wrong || is_wrong(other)))
            return true;
    }
    return false;
}

bool clr_verdict_has_culprit(const struct clr_verdict *verdict,
                             const struct clr_difference_message *at)
{
    return has_culprit(verdict, at, false);
}

bool clr_verdict_has_wrong_culprit(const struct clr_verdict *verdict,
                                   const struct clr_difference_message *at)
{
    return has_culprit(verdict, at, true);
}

size_t clr_verdict_count(const struct clr_verdict *verdict, enum clr_ruling ruling)
{
    size_t count = 0;

    for (guint i = 0; i < verdict->culprits->len; i++)
        if (clr_culprit_at(verdict, i)->ruling == ruling)
            count++;
    return count;
}

static bool is_graver(const struct clr_difference_message *one,
                      const struct clr_difference_message *other)
{
    return is_wrong(one) != is_wrong(other) ? is_wrong(one) : one->ruling < other->ruling;
}

/* Whether its kernel has a graver culprit, or an earlier one that is as grave. */
static bool is_outranked(const struct clr_verdict *verdict, guint index)
{
    const struct clr_difference_message *at = clr_culprit_at(verdict, index);

    for (guint i = 0; i < verdict->culprits->len; i++) {
        const struct clr_difference_message *other = clr_culprit_at(verdict, i);

        if (is_same_kernel(other, at) &&
            (is_graver(other, at) || (!is_graver(at, other) && i < index)))
            return true;
    }
    return false;
}

static int by_kind_and_place(gconstpointer one, gconstpointer other)
{
    const struct clr_difference_message *a = one;
    const struct clr_difference_message *b = other;
    uint64_t places[] = {*a->command ? a->record : a->output, *b->command ? b->record : b->output};

    if (is_wrong(a) != is_wrong(b))
        return is_wrong(a) ? -1 : 1;
    /* A call that differs may be why an output does. */
    if (!*a->aspect != !*b->aspect)
        return *a->aspect ? -1 : 1;
    return (places[0] > places[1]) - (places[0] < places[1]);
}

void clr_verdict_conclude(struct clr_verdict *verdict)
{
    if (verdict->has_fault)
        return;
    if (clr_verdict_count(verdict, CLR_RULED_WRONG))
        verdict->status = CLR_VERDICT_DIFFERS;
    else if (clr_verdict_count(verdict, CLR_RULED_UNDECIDED) || *verdict->reason)
        verdict->status = CLR_VERDICT_INCONCLUSIVE;
    else
        verdict->status =
            verdict->culprits->len || verdict->has_varied ? CLR_VERDICT_UNSTABLE : CLR_VERDICT_SAME;
    if (verdict->status != CLR_VERDICT_INCONCLUSIVE)
        verdict->reason = "";
    else if (!*verdict->reason)
        verdict->reason = CLR_CANNOT_BE_JUDGED;
    g_array_sort(verdict->culprits, by_kind_and_place);
    for (guint i = verdict->culprits->len; i > 0; i--)
        if (!verdict->keeps_all_culprits && is_outranked(verdict, i - 1))
            g_array_remove_index(verdict->culprits, i - 1);
}

const struct clr_difference_message *clr_verdict_first(const struct clr_verdict *verdict)
{
    const struct clr_difference_message *culprits = (void *)verdict->culprits->data;
    const struct clr_difference_message *first = NULL;

    for (guint i = 0; i < verdict->culprits->len; i++)
        if (!first || is_graver(&culprits[i], first))
            first = &culprits[i];
    return first;
}

bool clr_verdict_is_explained(const struct clr_verdict *verdict)
{
    return verdict->culprits->len && !is_wrong(clr_verdict_first(verdict));
}

int clr_verdict_code(const struct clr_verdict *verdict)
{
    return verdict->known ? CLR_OK : statuses[verdict->status].code;
}

bool clr_verdict_fails(const struct clr_verdict *verdict)
{
    return statuses[verdict->status].code == CLR_FAILED;
}

const char *clr_describe_device(const char *name, const char *platform, const char *driver)
{
    g_autofree char *text = g_strdup_printf("%s (%s %s)", name, platform, driver);

    return clr_intern(text);
}

static char *describe_call(const struct clr_difference_message *at, const char *verb)
{
    g_autofree char *launch =
        *at->kernel ? g_strdup_printf(", launch %zu, kernel %s", at->launch, at->kernel) : NULL;

    return g_strdup_printf("%s (record %zu%s): the %s is %s, and %s %s", at->subject, at->record,
                           launch ? launch : "", at->aspect, at->value, verb, at->recorded);
}

static void describe_place_and_values(GString *text, const struct clr_difference_message *at)
{
    if (!*at->command)
        g_string_printf(text, "read%zu%s", at->output, *at->kernel ? ", last written by " : "");
    else if (!*at->kernel)
        g_string_printf(text, "%s (record %zu)", *at->call ? at->call : at->command, at->record);
    if (*at->kernel)
        g_string_append_printf(text, "launch %zu, kernel %s", at->launch, at->kernel);
    if (*at->argument)
        g_string_append_printf(text, ", argument %s", at->argument);
    if (*at->call && *at->kernel && !*at->command)
        g_string_append_printf(text, ", in %s", at->call);
    if (*at->type)
        g_string_append_printf(
            text, ": %s%zu of %zu %s elements differ; element %zu is %s, and should be %s",
            at->is_sampled ? "at least " : "", at->count, at->elements, at->type, at->index,
            at->value, at->recorded);
    if (*at->ulp)
        g_string_append_printf(text, "; up to %s ULP", at->ulp);
    if (!*at->type && (!*at->command || at->is_sampled))
        g_string_append(text, ": it differs from its digest");
}

char *clr_describe_culprit(const struct clr_difference_message *at)
{
    GString *text;

    if (*at->aspect)
        return describe_call(at, "should be");
    text = g_string_new(NULL);
    if (clr_is_printed_message(at)) {
        g_autofree char *printed = clr_describe_printed(at);

        g_string_assign(text, printed);
    } else {
        describe_place_and_values(text, at);
    }
    if (*at->cause)
        g_string_append_printf(text, " (undecided: %s)", at->cause);
    if (at->ruling == CLR_RULED_UNSTABLE)
        g_string_append(text, " (unstable: it differs between runs of one driver too)");
    return g_string_free(text, false);
}

char *clr_describe_uncounted(const struct clr_verdict *verdict)
{
    GString *text = g_string_new(NULL);

    if (verdict->tolerated)
        g_string_append_printf(text,
                               "%zu elements differ within the tolerance, or as NaNs or zeros\n",
                               verdict->tolerated);
    if (verdict->bytes_masked)
        g_string_append_printf(text, "%zu bytes differ in padding, or where nothing wrote them\n",
                               verdict->bytes_masked);
    if (verdict->sampled)
        g_string_append_printf(text,
                               "%zu commands are not judged one by one, since the stored baseline "
                               "lacks values that they need\n",
                               verdict->sampled);
    if (verdict->outputs_unchecked)
        g_string_append_printf(text, "%zu outputs are not checked\n", verdict->outputs_unchecked);
    for (guint i = 0; i < MIN(verdict->changes->len, MAX_LISTED_CHANGES); i++) {
        g_autofree char *line = describe_call(
            &g_array_index(verdict->changes, struct clr_difference_message, i), "was");

        g_string_append_printf(text, "changed, which fails nothing: %s\n", line);
    }
    if (verdict->changes->len > MAX_LISTED_CHANGES)
        g_string_append_printf(text, "%u more such changes are in --json\n",
                               verdict->changes->len - MAX_LISTED_CHANGES);
    return g_string_free(text, false);
}

static char *describe_verdict(const struct clr_verdict *verdict, bool tells_why_wrong)
{
    g_autofree char *uncounted = clr_describe_uncounted(verdict);
    g_autofree char *backtrace = clr_describe_backtrace(verdict->backtrace);
    GString *text = g_string_new(NULL);

    if (verdict->has_fault)
        g_string_append_printf(text, "%s%s\n", verdict->on_baseline ? "on the baseline: " : "",
                               verdict->message);
    g_string_append(text, backtrace);
    if (*verdict->reason)
        g_string_append_printf(text, "%s\n", verdict->reason);
    if (verdict->status == CLR_VERDICT_UNSTABLE && !verdict->culprits->len)
        g_string_append(text,
                        "the outputs differed between two runs of this driver, and not again\n");
    for (guint i = 0; !verdict->has_fault && i < verdict->culprits->len; i++) {
        const struct clr_difference_message *at = clr_culprit_at(verdict, i);
        g_autofree char *line = clr_describe_culprit(at);

        g_string_append_printf(text, "%s\n", line);
        if (*at->evidence && (tells_why_wrong || !is_wrong(at)))
            g_string_append_printf(text, "  %s: %s\n", clr_difference_kind_name(at->kind),
                                   at->evidence);
    }
    for (guint i = 0; i < verdict->speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(verdict->speeds, struct clr_speed, i);

        if (speed->slower)
            g_string_append_printf(
                text, "%s %s takes %.2f times as long (%.2f to %.2f): %.3g s against %.3g s\n",
                speed->is_build ? "the build of" : "kernel", speed->name, speed->ratio, speed->low,
                speed->high, speed->seconds[1], speed->seconds[0]);
    }
    g_string_append(text, uncounted);
    return g_strchomp(g_string_free(text, false));
}

char *clr_describe_verdict(const struct clr_verdict *verdict)
{
    return describe_verdict(verdict, true);
}

char *clr_describe_failure(const struct clr_verdict *verdict)
{
    return describe_verdict(verdict, false);
}
