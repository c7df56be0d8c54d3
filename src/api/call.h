/* These two go around a call of the library that starts processes or writes files. In between, the
 * thread has the C locale and the descriptors 0 to 2 are open. Afterwards the host has its own
 * again. */
#ifndef CLR_API_CALL_H
#define CLR_API_CALL_H

void clr_begin_call(void);
void clr_end_call(void);

#endif
