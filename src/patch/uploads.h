/* The patches of a program's inputs: write0=file:PATH, write0-2=file:PATH and layout:write0=bgr. */
#ifndef CLR_PATCH_UPLOADS_H
#define CLR_PATCH_UPLOADS_H

#include "patch/binding.h"
#include "patch/input_file.h"

void clr_upload_free(struct clr_upload *upload);

/* Checks the patches of inputs, and with a catalog their files too. */
int clr_uploads_ready(struct clr_patches *patches, struct clr_error *err);

/* For a patch of an input that is ready: the bytes that its file gives. */
size_t clr_upload_size(const struct clr_patch *patch);

/* Returns the file of a patch that is ready and replaces just one input, and otherwise NULL. */
const struct clr_input_file *clr_upload_file(const struct clr_patch *patch);

/* Whether a patch replaces an input with this number or a later one. */
bool clr_patches_reach_input(const struct clr_patches *patches, uint64_t number);

/* Takes an op that is one of the program's inputs, and gives it the bytes of any patch. If that
 * opens its contents, the op gets none, and *open becomes the binding whose slot it needs. */
int clr_patch_upload(struct clr_patches *patches, struct clr_op *op, struct clr_binding **open,
                     struct clr_error *err);

/* Returns the bytes that a point's value gives the binding's input, or NULL. They last until the
 * next call. */
const void *clr_upload_bytes(const struct clr_binding *binding, const char *value,
                             struct clr_error *err);

/* Whether some patch opens its contents, and each that does gives a PNG or fills images. */
bool clr_patches_open_only_pictures(const struct clr_patches *patches);

/* The first says whether the second is of any use. That takes the texts of a later point, with one
 * for each axis. */
bool clr_patches_read_pictures(const struct clr_patches *patches);
void clr_patches_read_ahead(const struct clr_patches *patches, const char *const *texts);

#endif
