/* How libclreplay records the process that it is in. It loads the layer ahead of the OpenCL loader,
 * and finds these functions in it. The layer then stands by: it follows the program's objects, and
 * writes to a spool only during a block. */
#ifndef CLR_TRACE_CODEC_STANDBY_H
#define CLR_TRACE_CODEC_STANDBY_H

#include <stdbool.h>

#define CLR_STANDBY_SYMBOL "clreplay_standby"

/* The caller makes one call at a time. */
struct clr_standby {
    /* Without this call the layer leaves a process alone, such as a child that has inherited
     * OPENCL_LAYERS. It returns false if `clreplay record` or `apply` has started the process. */
    bool (*stand_by)(void);
    /* Whether a loader has put the layer before its drivers. */
    bool (*is_in_place)(void);
    /* It returns false and sets errno if it cannot open the spool. */
    bool (*begin)(const char *spool_folder);
    void (*end)(void);
};

#endif
