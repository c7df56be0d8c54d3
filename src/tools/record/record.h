/* Recording and recovering, as <clreplay/record.h> describes them. The caller has checked the size
 * of the options and the files that they name. Free each result with clr_record_result_free. */
#ifndef CLR_TOOLS_RECORD_RECORD_H
#define CLR_TOOLS_RECORD_RECORD_H

#include <clreplay/record.h>

struct clr_record_result *clr_record_program(const struct clr_record_options *options,
                                             struct clr_error *err);
struct clr_record_result *clr_recover_spools(const struct clr_recover_options *options,
                                             struct clr_error *err);

#endif
