/* Writes the folder of an exported program: its C files, its data and its Makefile. */
#ifndef CLR_TOOLS_EXPORT_C_FOLDER_H
#define CLR_TOOLS_EXPORT_C_FOLDER_H

#include "graph/calls/survey.h"
#include "report/export_report.h"
#include "tools/export/c_program.h"

/* With a survey the program makes the trace's own calls, and otherwise portable ones. */
int clr_write_c_folder(struct clr_c_program *out, const struct clr_survey *survey,
                       struct clr_error *err);

int clr_write_makefile(const char *folder, const struct clr_export_facts *facts,
                       struct clr_error *err);

#endif
