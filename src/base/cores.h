/* Tells how much room the machine has for further threads. */
#ifndef CLR_BASE_CORES_H
#define CLR_BASE_CORES_H

/* Returns the number of cores that this thread may use. */
unsigned clr_core_count(void);
/* Returns how many of them have nothing to run at this moment, as far as the system tells. */
unsigned clr_idle_core_count(void);

#endif
