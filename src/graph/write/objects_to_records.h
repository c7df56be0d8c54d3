/* The objects of a trace that is being written: their new ids, and the records that make them. */
#ifndef CLR_GRAPH_WRITE_OBJECTS_TO_RECORDS_H
#define CLR_GRAPH_WRITE_OBJECTS_TO_RECORDS_H

#include "graph/objects.h"
#include "trace/rewriter.h"

struct clr_object_writer {
    struct clr_rewriter *rewriter;
    GHashTable *ids; /* It gives each object's id, and keeps the object alive. */
    uint64_t last_id, context, device_queue;
    struct clr_error failure; /* Nothing is written after the first failure. */
};

/* Takes the rewriter. */
void clr_object_writer_init(struct clr_object_writer *objects, struct clr_rewriter *rewriter,
                            const struct clr_header *header);
void clr_object_writer_clear(struct clr_object_writer *objects);

void clr_object_writer_add(struct clr_object_writer *objects, struct clr_record record);

/* Both give 0 for NULL, and the first also for an object that has not been entered. */
uint64_t clr_object_writer_find(const struct clr_object_writer *objects, const void *object);
uint64_t clr_object_writer_enter(struct clr_object_writer *objects, void *object);

/* Lets go of an object that no later record names. */
void clr_object_writer_forget(struct clr_object_writer *objects, const void *object);

#endif
