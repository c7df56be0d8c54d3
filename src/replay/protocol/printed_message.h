/* A difference in what kernels print, as a message and in words. */
#ifndef CLR_REPLAY_PROTOCOL_PRINTED_MESSAGE_H
#define CLR_REPLAY_PROTOCOL_PRINTED_MESSAGE_H

#include "replay/protocol/protocol.h"
#include "verify/printed_lines.h"

#define CLR_PRINTED_CUT_NOTE \
    "what the kernels print is not compared: it is over 16 MiB, or the recorder lost some of it"

/* The message borrows the difference's texts. */
struct clr_difference_message clr_printed_message(const struct clr_printed_difference *difference);
bool clr_is_printed_message(const struct clr_difference_message *message);

/* Returns a line to free. */
char *clr_describe_printed(const struct clr_difference_message *message);

/* Whether any of these tolerances, each of which may be NULL, has a bound above 0. */
bool clr_allows_inexact(const char *ulp, const char *rtol, const char *atol);

#endif
