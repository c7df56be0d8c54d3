/* Files that are only in the memory of this process. clr_open_file opens them by their names, here
 * and in this process's workers. */
#ifndef CLR_BASE_MEMORY_FILE_H
#define CLR_BASE_MEMORY_FILE_H

#include <stdbool.h>

/* Takes the descriptor. Files with the same name must have the same contents, and each is to be
 * removed. */
void clr_add_memory_file(const char *name, int descriptor);
void clr_remove_memory_file(const char *name);

/* Returns false if there is no such file. Otherwise *descriptor is open for reading, or -1 with
 * errno set. */
bool clr_open_memory_file(const char *name, int *descriptor);
bool clr_is_memory_file(const char *name);

#endif
