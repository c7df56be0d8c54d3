/* Patches the processes of `record --set`, each from a thread of its own. */
#ifndef CLR_TOOLS_RECORD_PATCH_SERVER_H
#define CLR_TOOLS_RECORD_PATCH_SERVER_H

#include "tools/record/recorder.h"

struct clr_patch_server;

/* Fails for what is wrong with the patches whatever the program does. */
struct clr_patch_server *clr_patch_server_new(struct clr_recorder *recorder,
                                              struct clr_texts patches, struct clr_error *err);
/* Listens in the spool of the recorder's collector. */
int clr_patch_server_start(struct clr_patch_server *server, struct clr_error *err);

/* Call this once the processes have ended. It returns the exit status for the patches, after
 * telling the recorder what has failed or matched nothing. */
int clr_patch_server_stop(struct clr_patch_server *server);

void clr_patch_server_free(struct clr_patch_server *server);

#endif
