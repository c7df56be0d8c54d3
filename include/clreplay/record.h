/* Recording a program into a trace. */
#ifndef CLREPLAY_RECORD_H
#define CLREPLAY_RECORD_H

#include <clreplay/base.h>

CLR_BEGIN_DECLARATIONS

CLR_END_DECLARATIONS

#endif
