/* Follows a patched replay, and writes it as a trace: the same records, but for what the patches
 * have changed, and with the replay's outputs as the expected ones. */
#ifndef CLR_REPLAY_WORKER_RUN_EDITOR_H
#define CLR_REPLAY_WORKER_RUN_EDITOR_H

#include "graph/resolve/resolver.h"
#include "patch/patches.h"
#include "replay/engine/executor.h"

struct clr_editor;

/* Writes to the request's `output`. The patches must be ready. */
struct clr_editor *clr_editor_new(struct clr_device *device, struct clr_reader *reader,
                                  const struct clr_run_message *request,
                                  const struct clr_catalog *catalog, struct clr_patches *patches,
                                  struct clr_error *err);
void clr_editor_free(struct clr_editor *editor);

/* The first two are the playback's filter and observer. The last takes each RESULT that has run. */
struct clr_filter clr_editor_filter(struct clr_editor *editor, struct clr_filter patches);
int clr_editor_observe(struct clr_editor *editor, struct clr_resolver *resolver,
                       const struct clr_record *record, struct clr_error *err);
int clr_editor_take_result(struct clr_editor *editor, const struct clr_op *op,
                           struct clr_executor *executor, struct clr_error *err);

#endif
