/* Fine-grained SVM, and host and shared USM: memory that the host uses with no call at all.
 *
 * Each allocation has a shadow. What differs from it before a command, the host has stored. The
 * layer then waits for the command, since afterwards nothing could tell its stores from the host's.
 * What commands have changed becomes an output at the program's next wait.
 *
 * All but the two gate functions need the lock of uses.h. */
#ifndef CLR_RECORD_LAYER_FINE_H
#define CLR_RECORD_LAYER_FINE_H

#include "record/layer/uses.h"

void fine_created(void);
/* Needs no lock. */
bool fine_is_used(void);
void fine_forget(struct memory *memory);

/* Around a command that uses any such memory. */
void fine_before(struct enqueue *call);
void fine_expect_change(struct access access);
void fine_after(const struct enqueue *call);

/* Around the setting of a user event, which may let such commands run. */
void fine_before_gate(void);
void fine_after_gate(void);

void fine_report(void);

#endif
