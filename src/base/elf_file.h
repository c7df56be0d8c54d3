#ifndef CLR_BASE_ELF_FILE_H
#define CLR_BASE_ELF_FILE_H

/* Returns the folders, parted by colons, in which a program or library looks for its own libraries,
 * to free. Returns NULL if it names none. The file is not loaded. */
char *clr_elf_run_path(const char *path);

#endif
