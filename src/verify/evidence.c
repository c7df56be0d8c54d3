#include "verify/evidence.h"

#include "base/texts.h"

static void free_evidence(void *evidence)
{
    g_array_unref(((struct clr_evidence *)evidence)->spreads);
    g_free(evidence);
}

GPtrArray *clr_evidence_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_evidence);
}

static const char *name_of(const char *kernel, const char *argument)
{
    if (!kernel || !*kernel)
        return "";
    return argument && *argument ? argument : CLR_INDIRECT_ARGUMENT;
}

struct clr_evidence *clr_evidence_find(const GPtrArray *list, const char *kernel,
                                       const char *argument, bool is_for_outputs)
{
    for (guint i = 0; i < list->len; i++) {
        struct clr_evidence *evidence = list->pdata[i];

        if (evidence->is_for_outputs == is_for_outputs &&
            strcmp(evidence->kernel, kernel ? kernel : "") == 0 &&
            strcmp(evidence->argument, name_of(kernel, argument)) == 0)
            return evidence;
    }
    return NULL;
}

struct clr_evidence *clr_evidence_for(GPtrArray *list, const char *kernel, const char *argument,
                                      bool is_for_outputs)
{
    struct clr_evidence *evidence = clr_evidence_find(list, kernel, argument, is_for_outputs);

    if (evidence)
        return evidence;
    evidence = g_new(struct clr_evidence, 1);
    *evidence =
        (struct clr_evidence){.kernel = clr_intern(kernel ? kernel : ""),
                              .argument = clr_intern(name_of(kernel, argument)),
                              .is_for_outputs = is_for_outputs,
                              .spreads = g_array_new(false, false, sizeof(struct clr_spread))};
    g_ptr_array_add(list, evidence);
    return evidence;
}

void clr_evidence_receive(GPtrArray *list, const char *kernel, const char *argument,
                          const void *bytes, size_t size)
{
    struct clr_spread spread;

    if (size != sizeof spread)
        return;
    memcpy(&spread, bytes, size);
    if (clr_fields_are_sound(&spread.fields))
        clr_spreads_add(clr_evidence_for(list, kernel, argument, spread.is_for_outputs)->spreads,
                        &spread);
}

void clr_evidence_add(struct clr_evidence *sum, const struct clr_evidence *more)
{
    for (guint i = 0; i < more->spreads->len; i++)
        clr_spreads_add(sum->spreads, &g_array_index(more->spreads, struct clr_spread, i));
    for (size_t i = 0; i < CLR_DIFFERENCE_KINDS; i++)
        if (!sum->kinds[i])
            sum->kinds[i] = more->kinds[i];
    sum->varies |= more->varies;
    sum->tears_records |= more->tears_records;
    sum->keeps_places |= more->keeps_places;
}
