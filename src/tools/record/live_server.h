/* Listens for the layers of a program's processes, and serves each from a thread of its own. */
#ifndef CLR_TOOLS_RECORD_LIVE_SERVER_H
#define CLR_TOOLS_RECORD_LIVE_SERVER_H

#include "base/error.h"

struct clr_live_server;

/* `serve` gets each connection, in the C locale, and returns once that has closed. */
struct clr_live_server *clr_live_server_start(const char *spool_folder,
                                              void (*serve)(void *context, int socket),
                                              void *context, struct clr_error *err);

/* Closes the connections, waits for their threads, and frees the server, which may be NULL. */
void clr_live_server_stop(struct clr_live_server *server);

#endif
