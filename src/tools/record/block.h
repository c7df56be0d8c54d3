/* A process records a block of itself, as <clreplay/record.h> describes it. The caller has checked
 * the size of the options and the files that they name. */
#ifndef CLR_TOOLS_RECORD_BLOCK_H
#define CLR_TOOLS_RECORD_BLOCK_H

#include <clreplay/record.h>

int clr_prepare_for_blocks(struct clr_error *err);
struct clr_block *clr_block_begin(const struct clr_block_options *options, struct clr_error *err);
struct clr_record_result *clr_block_end(struct clr_block *block, struct clr_error *err);

#endif
