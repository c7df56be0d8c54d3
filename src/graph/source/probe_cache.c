#include "graph/source/probe_cache.h"

#include "graph/source/source.h"

enum { FIRST_ROOM = 128 << 10, MAX_ROOM = CLR_MAX_CONSTANT + (1 << 20) };

struct clr_probe_cache {
    struct clr_prober prober;
    GHashTable *answers; /* The keys are a digest of the source, the options and the question. */
};

struct clr_probe_cache *clr_probe_cache_new(struct clr_prober prober)
{
    struct clr_probe_cache *probes = g_new(struct clr_probe_cache, 1);

    probes->prober = prober;
    probes->answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clr_answer_free);
    return probes;
}

void clr_probe_cache_free(struct clr_probe_cache *probes)
{
    if (!probes)
        return;
    g_hash_table_unref(probes->answers);
    g_free(probes);
}

/* Runs one probe, and once more if its answer needs more room. */
static enum clr_probe_outcome run(struct clr_prober prober, const struct clr_program *unit,
                                  const struct clr_outline *outline,
                                  const struct clr_question *question, struct clr_answer **answer,
                                  struct clr_error *err)
{
    struct clr_program *probe = clr_program_variant(unit, clr_probe_source(outline, question));
    g_autofree char *options = g_steal_pointer(&probe->options);
    g_autofree uint64_t *words = NULL;
    enum clr_probe_outcome outcome = CLR_PROBE_RAN;

    /* With -Werror among the options, a warning about the probe would stop it. */
    probe->options = g_strconcat(options, *options ? " -w" : "-w", NULL);
    for (size_t room = 0, needed = FIRST_ROOM; outcome == CLR_PROBE_RAN && needed > room;
         needed = words[0]) {
        if (needed > MAX_ROOM) {
            clr_error_set(err, CLR_BAD_INPUT, "%s has over %d MiB, the most that can be patched",
                          question->name, CLR_MAX_CONSTANT >> 20);
            outcome = CLR_PROBE_FAILED;
            break;
        }
        room = needed;
        g_free(words);
        words = g_malloc0(room);
        words[0] = room;
        outcome = prober.run(prober.context, probe, words, room, err);
    }
    if (outcome == CLR_PROBE_RAN)
        *answer = clr_probe_read(outline, question, words);
    clr_unref(probe);
    return outcome;
}

/* Each try asks for less. If the last does not build, the fault is the program's own. */
static struct clr_answer *find_out(struct clr_prober prober, const struct clr_program *unit,
                                   const struct clr_outline *outline, struct clr_question question,
                                   struct clr_error *err)
{
    struct clr_answer *answer = NULL;
    enum clr_probe_outcome outcome;

    question.skip_code |= unit->step == CLR_STEP_COMPILE;
    outcome = run(prober, unit, outline, &question, &answer, err);
    question.skip_members = true;
    if (outcome == CLR_PROBE_DOES_NOT_BUILD && outline->aggregates->len)
        outcome = run(prober, unit, outline, &question, &answer, err);
    question.kind = CLR_PROBE_NOTHING;
    if (outcome == CLR_PROBE_DOES_NOT_BUILD)
        outcome = run(prober, unit, outline, &question, &answer, err);
    if (outcome == CLR_PROBE_DOES_NOT_BUILD)
        clr_because(err, CLR_CAUSE_BUILD_FAILED);
    return answer;
}

const struct clr_answer *clr_probe(struct clr_probe_cache *probes,
                                   const struct clr_program *program, struct clr_question question,
                                   struct clr_error *err)
{
    static const struct clr_answer not_found;
    g_autofree char *name = g_strstrip(g_strndup(question.name, strcspn(question.name, "*")));
    const struct clr_program *unit =
        clr_source_unit(program, strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name);
    g_autoptr(clr_outline) outline = clr_program_outline(unit);
    g_autofree char *key = NULL;
    struct clr_answer *answer;

    question.name = name;
    question.path = question.path ? question.path : "";
    if (!unit || (question.kind == CLR_PROBE_TYPE && (!*name || strcmp(name, "void") == 0)) ||
        (question.kind == CLR_PROBE_SIZES && !outline->variables->len))
        return &not_found;
    key = g_strdup_printf("%s %d %s %s\n%s", outline->digest, question.kind, name, question.path,
                          unit->options);
    answer = g_hash_table_lookup(probes->answers, key);
    if (!answer && (answer = find_out(probes->prober, unit, outline, question, err)))
        g_hash_table_insert(probes->answers, g_steal_pointer(&key), answer);
    return answer;
}

int clr_probe_layout(struct clr_probe_cache *probes, const struct clr_program *program,
                     const char *type, struct clr_layout *layout, struct clr_error *err)
{
    const struct clr_answer *answer;

    *layout = clr_layout_of_type(clr_type_parse(type));
    if (layout->size || !type || !program)
        return 0;
    answer = clr_probe(probes, program, (struct clr_question){CLR_PROBE_TYPE, .name = type}, err);
    if (answer)
        *layout = answer->layout;
    return answer ? 0 : -1;
}
