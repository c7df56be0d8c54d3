/* Decides what a trace keeps of the sites and times in one process's spool. */
#ifndef CLR_RECORD_COLLECT_STAMPER_H
#define CLR_RECORD_COLLECT_STAMPER_H

#include "record/collect/site_lookup.h"
#include "trace/writer.h"

struct clr_stamper {
    struct clr_site_lookup *lookup;
    enum clr_recorded_times times;
    GArray *frames; /* These values are of the sites that no record has taken into the trace yet. */
    GStringChunk *texts;
    size_t frame_bytes; /* All sites so far take about so many. */
    uint64_t timed;     /* So many short calls have kept their times. */
    bool was_timed;     /* The latest call has. */
};

void clr_stamper_init(struct clr_stamper *stamper, struct clr_site_lookup *lookup,
                      enum clr_recorded_times times);
void clr_stamper_clear(struct clr_stamper *stamper);

/* Takes an entry of the type CLR_ENTRY_SITE. It ignores one that is damaged. */
void clr_stamper_take_site(struct clr_stamper *stamper, const char *bytes, size_t size);

/* A checkpoint has the waiting frames. They are valid until the stamper's next call. */
struct clr_call_values clr_stamper_save(const struct clr_stamper *stamper);
void clr_stamper_resume(struct clr_stamper *stamper, struct clr_call_values frames);

/* Gives the writer's latest record its stamp, and the frames of all new sites. */
void clr_stamper_stamp(struct clr_stamper *stamper, struct clr_writer *writer,
                       struct clr_stamp stamp);

#endif
