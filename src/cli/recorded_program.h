/* Runs the user's program under the layer, changing as little else as possible. */
#ifndef CLR_CLI_RECORDED_PROGRAM_H
#define CLR_CLI_RECORDED_PROGRAM_H

#include "record/collect/collector.h"

/* Polls the collector until the program, and each process that it has recorded, has ended. */
int run_recorded_program(char **command, struct clr_collector *collector, struct clr_ending *ending,
                         struct clr_error *err);
/* The same for processes that are not this one's children. Ctrl-C ends the wait. */
void await_recorded_processes(struct clr_collector *collector);

#endif
