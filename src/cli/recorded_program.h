/* Runs the user's program under the layer, changing as little else as possible. */
#ifndef CLR_CLI_RECORDED_PROGRAM_H
#define CLR_CLI_RECORDED_PROGRAM_H

#include "trace/collector.h"

/* Polls the collector until the program ends. Returns its exit status as a shell gives it. */
int run_recorded_program(char **command, struct clr_collector *collector, struct clr_error *err);

#endif
