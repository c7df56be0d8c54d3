/* Turns the cells of a result file's column into an array. */
#ifndef CLR_TOOLS_SWEEP_TYPED_COLUMN_H
#define CLR_TOOLS_SWEEP_TYPED_COLUMN_H

#include <clreplay/study.h>

/* There is a cell for each row. The column borrows the name and the cells' texts. */
struct clr_study_column *clr_typed_column_new(const char *name, enum clr_study_role role,
                                              const char *const *cells, size_t rows);
void clr_typed_column_free(void *column);

#endif
