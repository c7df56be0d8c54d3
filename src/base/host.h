/* Keeps the state of the process, which a library does not own, out of clreplay's work. */
#ifndef CLR_BASE_HOST_H
#define CLR_BASE_HOST_H

#include <locale.h>
#include <stdbool.h>

/* Between these two, /dev/null stands in for a closed stdin, stdout or stderr, so that no file
 * takes its descriptor. A program that is started meanwhile finds them closed. The calls nest. */
void clr_fill_standard_descriptors(void);
void clr_restore_standard_descriptors(void);

/* Between these two, the thread has the C locale, and so numbers have a decimal point. */
void clr_enter_c_locale(void);
void clr_leave_c_locale(void);

/* Returns the locale that the thread had before, for uselocale around a callback. On a thread that
 * never entered, it is the value with which uselocale changes nothing. */
locale_t clr_host_locale(void);

/* Returns the C locale for uselocale. It is never freed. */
locale_t clr_c_locale(void);

#endif
