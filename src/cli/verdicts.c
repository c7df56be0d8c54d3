#include "cli/verdicts.h"

#include "replay/protocol/tolerance.h"

enum { STABILITY_RUNS = 3 };

struct clr_comparison given_comparison(struct clr_arguments *arguments)
{
    return (struct clr_comparison){
        clr_arguments_value(arguments, "baseline"), clr_arguments_replay(arguments)->device,
        given_session(arguments), given_job(arguments), .stability_runs = STABILITY_RUNS};
}

int check_tolerances(struct clr_arguments *arguments, const char *const *traces, size_t count,
                     struct clr_error *err)
{
    struct clr_job_message job = given_job(arguments);

    return clr_check_tolerances(CLR_TOLERANCES_OF(&job), traces, count, err);
}

static json_t *number_if(bool known, uint64_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

static json_t *culprit_json(const struct clr_difference_message *at)
{
    return json_pack(
        "{so so so so so so so so so so? sb so so}", "launch", number_if(*at->kernel, at->launch),
        "kernel", json_text_or_null(at->kernel), "argument", json_text_or_null(at->argument),
        "command", json_text_or_null(at->command), "type", json_text_or_null(at->type), "element",
        number_if(*at->type, at->index), "baseline", json_text_or_null(at->recorded), "candidate",
        json_text_or_null(at->value), "count", number_if(*at->type, at->count), "ulp",
        *at->ulp ? json_real(g_ascii_strtod(at->ulp, NULL)) : NULL, "unstable",
        at->ruling == CLR_RULED_UNSTABLE, "cause", json_text_or_null(at->cause), "call",
        json_text_or_null(at->call));
}

json_t *verdict_json(const struct clr_verdict *verdict)
{
    const struct clr_difference_message *first = clr_verdict_first(verdict);
    json_t *culprits = json_array();
    json_t *speeds = json_array();

    for (guint i = 0; i < verdict->culprits->len; i++)
        json_array_append_new(culprits, culprit_json(&g_array_index(
                                            verdict->culprits, struct clr_difference_message, i)));
    for (guint i = 0; i < verdict->speeds->len; i++) {
        const struct clr_speed *speed = &g_array_index(verdict->speeds, struct clr_speed, i);

        json_array_append_new(
            speeds, json_pack("{so sb sf sf sf sf sf sb}", "name", json_text(speed->name), "build",
                              speed->is_build, "baseline", speed->seconds[0], "candidate",
                              speed->seconds[1], "ratio", speed->ratio, "low", speed->low, "high",
                              speed->high, "slower", speed->slower));
    }
    return json_pack("{so ss so? so so sb sb so so sI sI so sI sI}", "trace",
                     json_text(verdict->trace), "status", clr_verdict_name(verdict->status),
                     "first", first ? culprit_json(first) : NULL, "culprits", culprits, "timings",
                     speeds, "known", verdict->known, "on_baseline", verdict->on_baseline, "error",
                     json_text_or_null(verdict->message), "log", json_text_or_null(verdict->log),
                     "launches", (json_int_t)verdict->launches, "elements_tolerated",
                     (json_int_t)verdict->tolerated, "reason", json_text_or_null(verdict->reason),
                     "bytes_masked", (json_int_t)verdict->bytes_masked, "outputs_unchecked",
                     (json_int_t)verdict->outputs_unchecked);
}
