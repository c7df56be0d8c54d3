/* Finding out why a trace fails: comparing, reducing, exporting and checking. */
#ifndef CLREPLAY_TRIAGE_H
#define CLREPLAY_TRIAGE_H

#include <clreplay/replay.h>

CLR_BEGIN_DECLARATIONS

CLR_END_DECLARATIONS

#endif
