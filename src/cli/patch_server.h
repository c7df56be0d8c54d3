/* Patches the processes of `record --set`, each from a thread of its own. */
#ifndef CLR_CLI_PATCH_SERVER_H
#define CLR_CLI_PATCH_SERVER_H

#include "base/error.h"
#include "trace/codec/schema.h"

struct patch_server;

/* Fails for what is wrong with the patches whatever the program does. */
struct patch_server *patch_server_new(struct clr_texts sets, struct clr_error *err);
int patch_server_start(struct patch_server *server, const char *spool_folder,
                       struct clr_error *err);

/* Once the processes have ended. Returns the exit status for the patches, after saying what has
 * failed or matched nothing. */
int patch_server_stop(struct patch_server *server);

void patch_server_free(struct patch_server *server);

#endif
