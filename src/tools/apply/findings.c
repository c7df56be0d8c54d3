#include "tools/apply/findings.h"

#include "report/json.h"

enum { MAX_LISTED = 4096, MAX_SAID = 20 };

void clr_findings_init(struct clr_findings *findings)
{
    *findings = (struct clr_findings){.tuned = json_array(), .left_alone = json_array()};
    g_mutex_init(&findings->lock);
}

void clr_findings_clear(struct clr_findings *findings)
{
    json_decref(findings->tuned);
    json_decref(findings->left_alone);
    g_mutex_clear(&findings->lock);
}

static json_t *finding_json(struct clr_finding finding)
{
    return json_pack("{so so so}", "kernel", json_text(finding.kernel), "size",
                     json_text(finding.size), "device", json_text(finding.device));
}

/* Takes `more`. */
static void add(struct clr_findings *findings, json_t *list, struct clr_finding finding,
                json_t *more)
{
    json_auto_t *item = finding_json(finding);
    size_t index = 0;

    json_object_update_new(item, more);
    g_mutex_lock(&findings->lock);
    while (index < json_array_size(list) && !json_equal(json_array_get(list, index), item))
        index++;
    if (index == json_array_size(list) && index < MAX_LISTED)
        json_array_append_new(list, g_steal_pointer(&item));
    g_mutex_unlock(&findings->lock);
}

void clr_found_tuned(struct clr_findings *findings, struct clr_finding finding,
                     const char *const *set)
{
    add(findings, findings->tuned, finding,
        json_pack("{so}", "set", json_texts(clr_texts_of(set))));
}

void clr_found_alone(struct clr_findings *findings, struct clr_finding finding, const char *cause,
                     const char *reason)
{
    add(findings, findings->left_alone, finding,
        json_pack("{ss so}", "cause", cause, "reason", json_text(reason)));
}

void clr_found_failed(struct clr_findings *findings, struct clr_finding finding, const char *reason)
{
    json_auto_t *failed = finding_json(finding);

    g_mutex_lock(&findings->lock);
    for (size_t i = json_array_size(findings->tuned); i > 0; i--) {
        json_t *item = json_array_get(findings->tuned, i - 1);

        json_object_set(failed, "set", json_object_get(item, "set"));
        if (json_equal(item, failed))
            json_array_remove(findings->tuned, i - 1);
    }
    json_object_del(failed, "set");
    g_mutex_unlock(&findings->lock);
    clr_found_alone(findings, finding, "failed", reason);
}

static const char *text_at(const json_t *item, const char *key)
{
    return json_string_value(json_object_get(item, key));
}

static bool is_torn(const json_t *item)
{
    return g_strcmp0(text_at(item, "cause"), "torn") == 0;
}

static void say_list(const json_t *list, const char *verb, struct clr_notes notes)
{
    size_t count = json_array_size(list);
    g_autofree char *rest = NULL;

    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        const char *reason = text_at(item, "reason");
        g_autofree char *line =
            g_strdup_printf("%s: %s at %s%s%s", verb, text_at(item, "kernel"),
                            text_at(item, "size"), reason ? ": " : "", reason ? reason : "");

        if (i < MAX_SAID || is_torn(item))
            clr_note(notes, line);
    }
    if (count <= MAX_SAID)
        return;
    rest = g_strdup_printf("%s: %zu in all, which --json lists", verb, count);
    clr_note(notes, rest);
}

struct clr_apply_result *clr_findings_report(const struct clr_findings *findings, int status,
                                             struct clr_notes notes)
{
    struct clr_apply_result result = {.code = status,
                                      .tuned = json_array_size(findings->tuned),
                                      .left_alone = json_array_size(findings->left_alone)};

    /* A script must not go on with results that half a winner may have spoilt. */
    for (size_t i = 0; i < result.left_alone && status == 0; i++)
        if (is_torn(json_array_get(findings->left_alone, i)))
            result.code = CLR_CANNOT_RUN;
    say_list(findings->tuned, "tuned", notes);
    say_list(findings->left_alone, "left alone", notes);
    if (!result.tuned && !result.left_alone)
        clr_note(notes, findings->saw_calls
                            ? "nothing was tuned: the program launched no kernel that has a winner"
                            : "nothing was tuned: the program made no OpenCL call, found no "
                              "driver, or has a loader without layers that could not be replaced");
    result.json = json_line(json_pack("{si sO sO}", "exit_status", status, "tuned", findings->tuned,
                                      "left_alone", findings->left_alone));
    return g_memdup2(&result, sizeof result);
}

void clr_apply_result_free(struct clr_apply_result *result)
{
    if (!result)
        return;
    g_free((char *)result->json);
    g_free(result);
}
