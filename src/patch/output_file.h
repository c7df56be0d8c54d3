/* An output that goes into a file: raw bytes, or by the name's ending a NumPy array or a PNG. */
#ifndef CLR_PATCH_OUTPUT_FILE_H
#define CLR_PATCH_OUTPUT_FILE_H

#include "base/outfile.h"
#include "patch/outputs.h"

/* Call after clr_patches_ready. It finds the type if the file will hold that. An output with no
 * shape of its own then takes that of a patched input, if it plainly has the same. For a picture,
 * as many pixels are enough. */
int clr_type_saved_output(struct clr_patches *patches, const char *name, const char *path,
                          struct clr_output_choice *choice, struct clr_error *err);

/* The output must have its size by now. */
int clr_write_output_file(struct clr_outfile *file, const char *path,
                          const struct clr_output_choice *output, const void *bytes,
                          struct clr_error *err);

#endif
