#include "graph/source/probe_cache.h"

#include "graph/source/source.h"

enum { FIRST_ROOM = 128 << 10, MAX_ROOM = CLR_MAX_CONSTANT + (1 << 20) };

struct clr_probe_cache {
    struct clr_prober prober;
    GHashTable *answers; /* by a digest of the source and the question */
    bool met_bad_source;
};

struct clr_probe_cache *clr_probe_cache_new(struct clr_prober prober)
{
    struct clr_probe_cache probes = {
        prober, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, clr_answer_free), false};

    return g_memdup2(&probes, sizeof probes);
}

void clr_probe_cache_free(struct clr_probe_cache *probes)
{
    if (!probes)
        return;
    g_hash_table_unref(probes->answers);
    g_free(probes);
}

bool clr_probe_met_bad_source(const struct clr_probe_cache *probes)
{
    return probes->met_bad_source;
}

/* One program, as its probes start from it. */
struct subject {
    const struct clr_program *program;
    const char *source;
    struct clr_outline *outline;
};

/* Returns as the prober does. */
static int run(struct clr_probe_cache *probes, const struct subject *subject,
               const struct clr_question *question, struct clr_answer **answer,
               struct clr_error *err)
{
    struct clr_program *probe = clr_program_variant(
        subject->program, clr_probe_source(subject->outline, subject->source, question));
    g_autofree char *options = g_steal_pointer(&probe->options);
    g_autofree uint64_t *words = NULL;
    size_t needed = FIRST_ROOM;
    int status = 1;

    /* With -Werror among the options, a warning about the probe would stop it. */
    probe->options = g_strconcat(options, *options ? " -w" : "-w", NULL);
    for (size_t room = 0; status > 0 && needed > room; needed = words[0]) {
        room = MIN(needed, MAX_ROOM);
        g_free(words);
        words = g_malloc0(room);
        words[0] = room;
        if (needed > room)
            status =
                clr_fail(err, CLR_BAD_INPUT, "%s has over %d MiB, the most that can be patched",
                         question->name, CLR_MAX_CONSTANT >> 20);
        else
            status = probes->prober.run(probes->prober.context, probe, words, room, err);
    }
    if (status > 0)
        *answer = clr_probe_read(subject->outline, question, words);
    clr_unref(probe);
    return status;
}

/* Each try asks for less. If the last does not build, the fault is the program's own. */
static struct clr_answer *find_out(struct clr_probe_cache *probes, const struct subject *subject,
                                   struct clr_question question, struct clr_error *err)
{
    struct clr_answer *answer = NULL;
    int status;

    question.skip_code |= subject->program->step == CLR_STEP_COMPILE;
    status = run(probes, subject, &question, &answer, err);
    question.skip_members = true;
    if (status == 0 && subject->outline->aggregates->len)
        status = run(probes, subject, &question, &answer, err);
    question.kind = CLR_PROBE_NOTHING;
    if (status == 0)
        status = run(probes, subject, &question, &answer, err);
    probes->met_bad_source = status == 0;
    return answer;
}

static char *digest_of(const struct subject *subject, const struct clr_question *question)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject->source, -1);

    return g_strdup_printf("%s %d %s %s\n%s", digest, question->kind, question->name,
                           question->path, subject->program->options);
}

const struct clr_answer *clr_probe(struct clr_probe_cache *probes,
                                   const struct clr_program *program, struct clr_question question,
                                   struct clr_error *err)
{
    static const struct clr_answer not_found;
    g_autofree char *name = g_strstrip(g_strndup(question.name, strcspn(question.name, "*")));
    const char *last_word = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
    const struct clr_program *unit = clr_source_unit(program, last_word);
    g_autofree char *source = unit ? clr_source_text(unit) : NULL;
    struct subject subject = {unit, source, NULL};
    g_autofree char *key = NULL;
    struct clr_answer *answer;

    probes->met_bad_source = false;
    question.name = name;
    question.path = question.path ? question.path : "";
    if (!unit || (question.kind == CLR_PROBE_TYPE && (!*name || strcmp(name, "void") == 0)))
        return &not_found;
    key = digest_of(&subject, &question);
    answer = g_hash_table_lookup(probes->answers, key);
    if (answer)
        return answer;
    subject.outline = clr_outline_new(source, unit->options);
    if (question.kind == CLR_PROBE_SIZES && !subject.outline->variables->len) {
        clr_outline_free(subject.outline);
        return &not_found;
    }
    answer = find_out(probes, &subject, question, err);
    clr_outline_free(subject.outline);
    if (answer)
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
