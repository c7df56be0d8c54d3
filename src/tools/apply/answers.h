/* Answers the layer's questions about launches, by the protocol of trace/codec/live.h. Each
 * question stands alone, so nothing grows here as the program runs. */
#ifndef CLR_TOOLS_APPLY_ANSWERS_H
#define CLR_TOOLS_APPLY_ANSWERS_H

#include "tools/apply/findings.h"
#include "tools/tuned/winners.h"

struct clr_answers {
    struct clr_winners winners;
    struct clr_findings findings;
};

/* Serves one process until its socket closes. `answers` is a struct clr_answers. */
void clr_answer_process(void *answers, int socket);

#endif
