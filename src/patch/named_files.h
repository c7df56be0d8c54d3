/* The files that patches and saves name. */
#ifndef CLR_PATCH_NAMED_FILES_H
#define CLR_PATCH_NAMED_FILES_H

/* The file that the value names, and after a source the headers on the disk that it may include.
 * NULL if it names none; else a list to free with g_strfreev. */
char **clr_files_of_value(const char *target, const char *value);

/* The FILE of OUTPUT=FILE; "" if it has none. */
const char *clr_file_of_save(const char *assignment);

/* For a sweep: the point goes in the place of {point}, or else before the ending. To free. */
char *clr_save_path(const char *pattern, const char *point);

#endif
