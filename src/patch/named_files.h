/* The files that patches and saves name. */
#ifndef CLR_PATCH_NAMED_FILES_H
#define CLR_PATCH_NAMED_FILES_H

/* Lists the file that the value names, and after a source the headers that it may include. Returns
 * NULL if it names none. Free the list with g_strfreev. */
char **clr_files_of_value(const char *target, const char *value);

/* Returns the FILE of OUTPUT=FILE, or "" if it has none. */
const char *clr_file_of_save(const char *assignment);

/* Returns a path to free, with a sweep's point in the place of {point} or before the ending. */
char *clr_save_path(const char *pattern, const char *point);

#endif
