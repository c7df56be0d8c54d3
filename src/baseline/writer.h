/* Writes the items of a stored baseline. A failure to write shows when the file is committed. */
#ifndef CLR_BASELINE_WRITER_H
#define CLR_BASELINE_WRITER_H

#include "baseline/file.h"

struct clr_baseline_writer;

struct clr_baseline_writer *clr_baseline_writer_new(const char *path, struct clr_error *err);
/* It discards a file that has not been committed. */
void clr_baseline_writer_free(struct clr_baseline_writer *writer);

/* `item` is the struct of that kind. */
void clr_baseline_write(struct clr_baseline_writer *writer, enum clr_stored_kind kind,
                        const void *item);
void clr_baseline_copy_items(struct clr_baseline_writer *writer,
                             const struct clr_baseline_file *file);

/* Entries come in the order of their steps. It returns the entry's number. */
uint64_t clr_baseline_write_entry(struct clr_baseline_writer *writer,
                                  struct clr_stored_entry entry);

/* Writes the values or the variant that makes `bytes` of `old`. Returns the size of the item, or 0
 * if the change is too large for one. */
size_t clr_baseline_write_change(struct clr_baseline_writer *writer, enum clr_stored_kind kind,
                                 uint64_t entry, const unsigned char *old,
                                 const unsigned char *bytes, size_t size);

int clr_baseline_commit(struct clr_baseline_writer *writer, struct clr_error *err);

#endif
