/* The messages of a stepper. See protocol.h. All bytes of memory travel in shared memory. */
#ifndef CLR_REPLAY_PROTOCOL_STEP_MESSAGES_H
#define CLR_REPLAY_PROTOCOL_STEP_MESSAGES_H

#include <glib.h>
#include <stdint.h>

/* clang-format off */
#define CLR_STEP_REQUESTS(K) \
    K(START_STEPPING, start_stepping) K(REWIND, rewind) K(RUN_TO, run_to) \
    K(LIST_MEMORY, list_memory) K(READ_MEMORY, read_memory) K(WRITE_MEMORY, write_memory) \
    K(SNAPSHOT, snapshot) K(RESTORE, restore)
#define CLR_STEP_ANSWERS(K) K(MEMORY_OBJECT, memory_object)

#define CLR_FIELDS_start_stepping(F) F(texts, sets)
#define CLR_FIELDS_rewind(F)         F(uint, unused)
#define CLR_FIELDS_run_to(F)         F(uint, stop)
#define CLR_FIELDS_list_memory(F)    F(uint, unused)
#define CLR_FIELDS_read_memory(F)    F(text, name) F(uint, as_array)
#define CLR_FIELDS_write_memory(F)   F(text, name) F(uint, offset) F(uint, size)
#define CLR_FIELDS_snapshot(F)       F(uint, unused)
#define CLR_FIELDS_restore(F)        F(uint, stop) F(uint, size)
#define CLR_FIELDS_memory_object(F) \
    F(text, name) F(uint, id) F(text, kind) F(text, type) F(uint, size)
/* clang-format on */

/* Stops are numbered in their order: the start, before launch 0, after it, before launch 1, ... */
enum { CLR_STOP_AT_START };

static inline uint64_t clr_stop_before(uint64_t launch)
{
    return 2 * MIN(launch, UINT64_MAX / 4) + 1;
}

static inline uint64_t clr_launch_of_stop(uint64_t stop)
{
    return (stop - 1) / 2;
}

#endif
