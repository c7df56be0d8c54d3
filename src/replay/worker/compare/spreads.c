#include "replay/worker/compare/spreads.h"

#include "replay/worker/channel.h"

void clr_note_spread(GPtrArray *evidence, struct clr_probe_cache *probes,
                     const struct clr_output *output, struct clr_arrays arrays, bool is_for_outputs)
{
    const struct clr_origin *origin = &output->origin;
    struct clr_spread spread;

    if (!clr_spread_measure(&spread, probes, output, arrays))
        return;
    spread.is_for_outputs = is_for_outputs;
    clr_spreads_add(
        clr_evidence_for(evidence, origin->kernel, origin->argument, is_for_outputs)->spreads,
        &spread);
}

void clr_send_spreads(const GPtrArray *evidence)
{
    for (guint i = 0; i < evidence->len; i++) {
        const struct clr_evidence *one = evidence->pdata[i];

        for (guint j = 0; j < one->spreads->len; j++)
            clr_channel_send(&(struct clr_message){
                .kind = CLR_MESSAGE_SPREAD,
                .spread = {
                    .kernel = one->kernel,
                    .argument = one->argument,
                    .spread = {.size = sizeof(struct clr_spread),
                               .bytes = &g_array_index(one->spreads, struct clr_spread, j)}}});
    }
}
