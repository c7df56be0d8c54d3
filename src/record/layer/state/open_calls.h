/* The calls whose records are in the spool without their final status. The recorder's lock guards
 * them, unless a comment says not. */
#ifndef CLR_RECORD_LAYER_STATE_OPEN_CALLS_H
#define CLR_RECORD_LAYER_STATE_OPEN_CALLS_H

#include "trace/codec/spool_writer.h"

/* A call has its status in its own record only if no other thread makes a record meanwhile. So at
 * most one call is open, and an interrupted one holds up no collector. */
struct open_call {
    struct clr_record *record; /* It is NULL once it is stored. */
    struct clr_spool_entry *entry;
    uint64_t time; /* It is 0 until the call is about to reach the driver. */
};

void open_call_enter_locked(struct open_call *call);
/* Tells readers of the open call, if there is one, that it returns later. */
void open_call_interrupt_locked(void);
/* This needs no lock. It returns false if the call has been interrupted. */
bool open_call_leave(struct open_call *call);

/* A launch holds the arguments that have changed, so it can stand for the clSetKernelArg calls just
 * before it. Their entries stay undecided until the next record shows whether it does. */

/* Returns false if this set cannot be implied together with the undecided ones. */
bool sets_admit_locked(const void *kernel, uint32_t index);
/* The caller gives the entry the status CLR_UNDECIDED, or withdraws it, once its call returns. */
void sets_add_locked(struct clr_spool_entry *entry, const void *kernel, uint32_t index);
void sets_withdraw_locked(uint32_t index);
/* Keeps the undecided sets in the trace. */
void sets_keep_locked(void);
/* Drops them if they are this kernel's, and returns a bit for each argument that they have set. */
uint64_t sets_imply_locked(const void *kernel);

/* The entries of a forked child's parent are not its own. */
void open_calls_forget_locked(void);

#endif
