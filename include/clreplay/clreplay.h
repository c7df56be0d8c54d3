/* libclreplay: read, patch, replay and sweep OpenCL traces. See clreplay(3).
 *
 * Drivers run in worker processes, so their crashes and hangs are results. One object is for one
 * thread at a time.
 *
 * In an options struct, set `size` to its sizeof and leave the rest zero for the defaults. A NULL
 * pointer to one means all defaults. Lists of texts end with NULL. Later releases may add members
 * at the end of any struct but clr_error, so never copy one that the library has made. */
#ifndef CLREPLAY_H
#define CLREPLAY_H

#include <clreplay/apply.h>
#include <clreplay/array.h>
#include <clreplay/base.h>
#include <clreplay/calls.h>
#include <clreplay/commands.h>
#include <clreplay/devices.h>
#include <clreplay/function.h>
#include <clreplay/inspect.h>
#include <clreplay/record.h>
#include <clreplay/replay.h>
#include <clreplay/step.h>
#include <clreplay/study.h>
#include <clreplay/sweep.h>
#include <clreplay/trace.h>
#include <clreplay/triage.h>

#endif
