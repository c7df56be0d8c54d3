/* Stepping: stop a replay at a launch, look at its memory, change it, and go on or back. */
#ifndef CLREPLAY_STEP_H
#define CLREPLAY_STEP_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

struct clr_stepper;

/* It copies the replay's options and present patches, so the replay may be changed or freed. It has
 * a worker of its own. If that crashes or hangs, the call fails and the stepper stays where it was:
 * the next call gets a new worker, which replays up to there and repeats the writes. */
CLR_API struct clr_stepper *clr_stepper_new(const struct clr_replay *replay, struct clr_error *err);
CLR_API void clr_stepper_free(struct clr_stepper *stepper);

/* The first stops just before the launch, and the second just after it. Launches count from 0, over
 * all kernels. Going back replays from the start, and undoes the writes made at later stops. */
CLR_API int clr_stepper_run_to(struct clr_stepper *stepper, uint64_t launch, struct clr_error *err);
CLR_API int clr_stepper_run_through(struct clr_stepper *stepper, uint64_t launch,
                                    struct clr_error *err);

/* A buffer, image or SVM allocation, under one of its names. */
struct clr_memory_object {
    /* "#5" is the object with the id 5, as in `clreplay dump`. Any other name is that of an
     * argument of the launch at which the stepper stands. The argument's index, such as "0", serves
     * too. */
    const char *name;
    uint64_t id;      /* It is 0 for a buffer that a patch has made. */
    const char *kind; /* It is "buffer", "image" or "svm". */
    const char *type; /* An argument has its declared type, such as "float*". Others have "". */
    size_t size;      /* This is in bytes. An image's rows have no gaps. */
};

/* Calls `visit` for each memory argument of the launch, and then for each object that a command has
 * used and the program has not released, until that returns false. `visit` may call the stepper.
 * Returns 0 at the end, 1 if stopped, or -1. */
CLR_API int clr_stepper_walk_memory(struct clr_stepper *stepper,
                                    bool (*visit)(void *context,
                                                  const struct clr_memory_object *memory),
                                    void *context, struct clr_error *err);

/* Returns all bytes of the object, aligned for any C type. They last until the stepper's next call.
 */
CLR_API const void *clr_stepper_read(struct clr_stepper *stepper, const char *name, size_t *size,
                                     struct clr_error *err);

/* Does the same, with the object's type and shape. As for an output, the name may end in one, as in
 * "next:float[64,64]". The elements are bytes if nothing tells their type. */
CLR_API const struct clr_ndarray *clr_stepper_read_array(struct clr_stepper *stepper,
                                                         const char *name, struct clr_error *err);

/* Replaces `size` bytes of the object, from `offset` on. */
CLR_API int clr_stepper_write(struct clr_stepper *stepper, const char *name, size_t offset,
                              const void *bytes, size_t size, struct clr_error *err);

/* Keeps the present stop and all memory. Returns the snapshot's number, or -1. It can be restored
 * any number of times, from earlier and later stops, until it is dropped. */
CLR_API int clr_stepper_snapshot(struct clr_stepper *stepper, struct clr_error *err);
CLR_API int clr_stepper_restore(struct clr_stepper *stepper, int snapshot, struct clr_error *err);
CLR_API void clr_stepper_drop_snapshot(struct clr_stepper *stepper, int snapshot);

CLR_END_DECLARATIONS

#endif
