/* Guards are bytes of a known value on both sides of a buffer. A kernel that stores out of bounds
 * changes them, and the results of one that reads out of bounds change with them.
 *
 * The near part of a guard is small enough to be read back after every run. */
#ifndef CLR_REPLAY_ENGINE_GUARDS_H
#define CLR_REPLAY_ENGINE_GUARDS_H

#include "replay/engine/executor.h"

/* A guard holds its storage's `guard_byte`, with these bits flipped. */
enum clr_guard_value { CLR_GUARD_USUAL = 0, CLR_GUARD_INVERTED = 0xFF };

static inline enum clr_guard_value clr_other_guard_value(enum clr_guard_value value)
{
    return value == CLR_GUARD_USUAL ? CLR_GUARD_INVERTED : CLR_GUARD_USUAL;
}

struct clr_guard {
    struct clr_memory *buffer;
    const struct clr_storage *storage;
    bool is_in_front;
    size_t width, near;
    bool is_writable;   /* Some launch may store into the buffer. */
    GPtrArray *readers; /* These interned names, such as `blur.src`, are its arguments. */
    GPtrArray *writers; /* A kernel may store through these of them. */
};

/* Where a guard has changed. */
struct clr_damage {
    const struct clr_guard *guard; /* It is NULL if no guard has changed. */
    size_t distance;               /* The nearest changed byte is so far from the buffer. */
    bool may_go_further;           /* It may go past the guards, into memory of any kind. */
};

struct clr_guards;

struct clr_guards *clr_guards_new(struct clr_executor *executor);
void clr_guards_free(struct clr_guards *guards);

/* The width of the near part for a buffer of this size. */
size_t clr_near_guard(size_t size);

/* Makes room for guards around a buffer or SVM allocation that is not on the device yet. Buffers
 * with neighbouring numbers get different bytes, so that a copy from one guard to another shows. */
void clr_pad_buffer(struct clr_executor *executor, const struct clr_memory *buffer, size_t front,
                    size_t back, unsigned number);

/* Guards a buffer that has such room. `launch` uses it, and is NULL for SVM that no argument
 * names. */
void clr_guards_add(struct clr_guards *guards, struct clr_memory *buffer,
                    const struct clr_launch *launch);
size_t clr_guards_count(const struct clr_guards *guards);
const struct clr_guard *clr_guard_at(const struct clr_guards *guards, size_t index);
/* Where its near part is in the padded storage. A buffer's guard behind comes before that in front.
 */
struct clr_span clr_guard_near_span(const struct clr_guard *guard);

/* After the last add: gives all guards the usual value. */
int clr_guards_fill(struct clr_guards *guards, struct clr_error *err);

/* The value of the near parts. The rest always has the usual one. */
enum clr_guard_value clr_guards_value(const struct clr_guards *guards);
int clr_guards_set(struct clr_guards *guards, enum clr_guard_value value, struct clr_error *err);
/* Gives only the first `count` guards the other value, until it is called with 0. */
int clr_guards_invert(struct clr_guards *guards, size_t count, struct clr_error *err);

/* READ ops for the near parts that a kernel could change, and what their outputs show. */
const GPtrArray *clr_guards_reads(const struct clr_guards *guards);
struct clr_damage clr_guards_examine(const struct clr_guards *guards, const GPtrArray *outputs,
                                     enum clr_guard_value value);

/* Waits for the device, examines those guards in their whole width, and fills the damaged ones
 * again. */
int clr_guards_mend(struct clr_guards *guards, struct clr_damage *damage, struct clr_error *err);

/* Whether clr_guards_mend has been called, and has never found damage. */
bool clr_guards_have_held(const struct clr_guards *guards);

/* Whether that one byte has changed, after the commands so far. */
int clr_guards_have_damage(struct clr_guards *guards, struct clr_damage damage, bool *has,
                           struct clr_error *err);

/* These set the error and return -1. `launch` is NULL unless it is known to have done the store. */
int clr_fail_stray_store(struct clr_damage damage, const struct clr_launch *launch,
                         struct clr_error *err);
int clr_fail_stray_read(const struct clr_guard *guard, struct clr_error *err);

#endif
