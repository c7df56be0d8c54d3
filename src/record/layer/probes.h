/* Runs a probe kernel on the program's own device, unseen by the trace. */
#ifndef CLR_RECORD_LAYER_PROBES_H
#define CLR_RECORD_LAYER_PROBES_H

#include "record/layer/live.h"

/* `buffer` goes in and comes back. If the source does not build, *log is a text to free. */
cl_int probe_run(struct probe_site site, const char *source, const char *options, void *buffer,
                 size_t size, char **log);

/* A text to free. */
char *build_log(cl_program program, cl_device_id device);

#endif
