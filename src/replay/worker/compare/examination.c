#include "replay/worker/compare/examination.h"

/* As a float this is about 51,000, which shows in any sum. */
enum { FILLER = 0x47, REVERSED_RUNS = 2, FEW_VARIANTS = 2, MANY_VARIANTS = 8 };

#define CLR_EACH_SUBJECT(examination, subject) \
    for (guint index_ = 0; \
         index_ < (examination)->subjects->len && \
         ((subject) = &g_array_index((examination)->subjects, struct clr_subject, index_)); \
         index_++)

static void clear_subject(void *pointer)
{
    struct clr_subject *subject = pointer;

    clr_examined_clear(&subject->examined);
    g_bytes_unref(subject->latest);
    g_bytes_unref(subject->plain);
    g_bytes_unref(subject->filled[0]);
    g_bytes_unref(subject->filled[1]);
}

GArray *clr_subjects_new(void)
{
    GArray *subjects = g_array_new(false, false, sizeof(struct clr_subject));

    g_array_set_clear_func(subjects, clear_subject);
    return subjects;
}

static int run(const struct clr_examination *examination, struct clr_experiment_run how,
               struct clr_error *err)
{
    clr_experimenter_begin(examination->experimenter, how);
    return examination->run(examination->context, err);
}

static int run_and_note(const struct clr_examination *examination, struct clr_experiment_run how,
                        struct clr_error *err)
{
    const struct clr_experimenter *experimenter = examination->experimenter;
    bool needs_rewriting = how.experiment > CLR_EXPERIMENT_NUDGE;
    struct clr_subject *subject;

    if (run(examination, how, err) < 0)
        return -1;
    if (needs_rewriting && !experimenter->has_rewritten)
        return 0;
    CLR_EACH_SUBJECT (examination, subject) {
        clr_examined_note(&subject->examined, how.experiment,
                          g_bytes_get_data(subject->plain, NULL),
                          g_bytes_get_data(subject->latest, NULL));
        subject->examined.doubt.has_real_inputs |= experimenter->has_nudged_memory;
    }
    return 0;
}

/* Nudges that all go one way reach each result that lies near a step. The random ones show what
 * cancels. */
static int nudge(const struct clr_examination *examination, struct clr_error *err)
{
    static const struct clr_experiment_run runs[] = {
        {.buffers = {8, 8}},
        {.buffers = {-8, -8}},
        {.arguments = {8, 8}},
        {.arguments = {-8, -8}},
        {.buffers = {-1, 1}, .arguments = {-1, 1}},
        {.buffers = {-2, 2}, .arguments = {-2, 2}},
        {.buffers = {-4, 4}, .arguments = {-4, 4}},
        {.buffers = {-4, 4}, .arguments = {-4, 4}},
        {.buffers = {-8, 8}, .arguments = {-8, 8}},
        {.buffers = {-8, 8}, .arguments = {-8, 8}},
    };
    bool is_relaxed = false;
    struct clr_subject *subject;

    /* The candidate may have been given relaxed math, which this side lacks. */
    CLR_EACH_SUBJECT (examination, subject)
        is_relaxed |= subject->examined.doubt.is_imprecise &&
                      subject->examined.doubt.freedom != CLR_IMPRECISE;
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        struct clr_experiment_run how = runs[i];

        how.experiment = CLR_EXPERIMENT_NUDGE;
        how.is_relaxed = is_relaxed;
        if (run_and_note(examination, how, err) < 0)
            return -1;
    }
    CLR_EACH_SUBJECT (examination, subject)
        subject->examined.doubt.has_blurred = !is_relaxed && !examination->experimenter->has_missed;
    return 0;
}

/* A race would change the results too, so each filler must give the same ones twice. */
static int run_filled(const struct clr_examination *examination, size_t which,
                      struct clr_error *err)
{
    struct clr_experiment_run how = {.experiment = CLR_EXPERIMENT_FILL,
                                     .filler = which ? 0 : FILLER};
    struct clr_subject *subject;
    bool has_changed = which;

    if (run(examination, how, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject)
        has_changed |= !g_bytes_equal(subject->latest, subject->plain);
    if (!has_changed || !examination->experimenter->has_rewritten)
        return 0;
    CLR_EACH_SUBJECT (examination, subject)
        subject->filled[which] = g_bytes_ref(subject->latest);
    if (run(examination, how, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject)
        if (!g_bytes_equal(subject->latest, subject->filled[which]))
            g_clear_pointer(&subject->filled[which], g_bytes_unref);
    return 0;
}

static int fill(const struct clr_examination *examination, struct clr_error *err)
{
    struct clr_subject *subject;
    bool has_changed = false;

    if (run_filled(examination, 0, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject)
        has_changed |= subject->filled[0] != NULL;
    if (has_changed && run_filled(examination, 1, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject)
        if (subject->filled[0] && subject->filled[1])
            clr_examined_note(&subject->examined, CLR_EXPERIMENT_FILL,
                              g_bytes_get_data(subject->filled[0], NULL),
                              g_bytes_get_data(subject->filled[1], NULL));
    return 0;
}

static enum clr_excuse excuse_of(const struct clr_subject *subject)
{
    const struct clr_doubt *doubt = &subject->examined.doubt;

    return clr_examined_excuse(&subject->examined, doubt->number, doubt->error);
}

bool clr_is_confirmed_wrong(const struct clr_subject *subject)
{
    const struct clr_doubt *doubt = &subject->examined.doubt;

    /* What depends on the order is judged as a whole. */
    return !doubt->is_provisional && excuse_of(subject) == CLR_NO_EXCUSE &&
           !doubt->has_moved[CLR_EXPERIMENT_REPEAT] && !doubt->has_moved[CLR_EXPERIMENT_REVERSE];
}

/* Each rewriting costs a build, so this one is left for when nothing else has helped. */
static bool needs_fill(const struct clr_examination *examination)
{
    struct clr_subject *subject;

    CLR_EACH_SUBJECT (examination, subject)
        if (!subject->examined.doubt.is_provisional &&
            (excuse_of(subject) == CLR_NO_EXCUSE || excuse_of(subject) == CLR_EXCUSE_VARIES))
            return examination->has_witness;
    return false;
}

/* Each variant costs a build, so none runs if the nudges confirm what the values suggest. */
static bool needs_shifts(const struct clr_examination *examination)
{
    struct clr_subject *subject;

    CLR_EACH_SUBJECT (examination, subject) {
        const struct clr_doubt *doubt = &subject->examined.doubt;

        if (doubt->freedom >= CLR_APPROXIMATE &&
            (!doubt->is_provisional || (doubt->error > 0 && excuse_of(subject) == CLR_NO_EXCUSE)))
            return true;
    }
    return false;
}

static size_t count_moved(const struct clr_examination *examination)
{
    struct clr_subject *subject;
    size_t moved = 0;

    CLR_EACH_SUBJECT (examination, subject) {
        const struct clr_examined *examined = &subject->examined;
        size_t count = clr_count_numbers(&examined->doubt.fields, examined->doubt.size);

        for (size_t i = 0; examined->numbers && i < count; i++)
            moved += examined->numbers[i].spread != 0;
    }
    return moved;
}

/* The errors of two functions may cancel by chance, so it takes many variants where they reach
 * numbers that the nudges do not. */
static int shift_functions(const struct clr_examination *examination, struct clr_error *err)
{
    size_t nudged;

    if (!needs_shifts(examination))
        return 0;
    nudged = count_moved(examination);
    for (unsigned i = 1; i <= MANY_VARIANTS; i++) {
        struct clr_experiment_run how = {.experiment = CLR_EXPERIMENT_NUDGE, .inexact = i};

        if (run_and_note(examination, how, err) < 0)
            return -1;
        if (!examination->experimenter->has_rewritten ||
            (i == FEW_VARIANTS && count_moved(examination) == nudged))
            break;
    }
    return 0;
}

/* Where nothing else moves a result, only this shows where a product and a sum cancel. */
static bool needs_unfusing(const struct clr_examination *examination)
{
    struct clr_subject *subject;

    CLR_EACH_SUBJECT (examination, subject) {
        const struct clr_doubt *doubt = &subject->examined.doubt;

        if (doubt->is_lone ||
            (doubt->freedom != CLR_EXACT && !doubt->has_moved[CLR_EXPERIMENT_NUDGE] &&
             !doubt->is_provisional && excuse_of(subject) == CLR_NO_EXCUSE))
            return true;
    }
    return false;
}

static int run_plain(const struct clr_examination *examination, struct clr_error *err)
{
    struct clr_experiment_run how = {.experiment = CLR_EXPERIMENT_REPEAT};
    struct clr_subject *subject;

    if (run(examination, how, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject) {
        subject->plain = g_bytes_ref(subject->latest);
        subject->examined.doubt.has_one_group = !examination->experimenter->has_groups;
        subject->examined.doubt.is_lone &= subject->examined.doubt.freedom <= CLR_FUSED;
    }
    return run_and_note(examination, how, err);
}

int clr_examine(const struct clr_examination *examination, struct clr_error *err)
{
    const struct clr_experimenter *experimenter = examination->experimenter;
    struct clr_subject *subject;
    bool may_round = false;

    if (run_plain(examination, err) < 0)
        return -1;
    CLR_EACH_SUBJECT (examination, subject)
        may_round |= subject->examined.doubt.freedom != CLR_EXACT;
    if (may_round && (nudge(examination, err) < 0 || shift_functions(examination, err) < 0))
        return -1;
    if (needs_unfusing(examination) &&
        run_and_note(examination, (struct clr_experiment_run){.experiment = CLR_EXPERIMENT_UNFUSE},
                     err) < 0)
        return -1;
    for (int i = 0; i < REVERSED_RUNS && experimenter->has_atomics; i++)
        if (run_and_note(examination,
                         (struct clr_experiment_run){.experiment = CLR_EXPERIMENT_REVERSE},
                         err) < 0)
            return -1;
    if (needs_fill(examination) && fill(examination, err) < 0)
        return -1;
    /* A driver that varies with no atomic operation to excuse it is no judge of its own results. */
    CLR_EACH_SUBJECT (examination, subject)
        if (!examination->has_witness && !experimenter->has_atomics &&
            subject->examined.doubt.has_moved[CLR_EXPERIMENT_REPEAT])
            clr_examined_forget(&subject->examined);
    return 0;
}
