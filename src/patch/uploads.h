/* The patches of a program's inputs: write0=file:PATH, write0-2=file:PATH and layout:write0=bgr. */
#ifndef CLR_PATCH_UPLOADS_H
#define CLR_PATCH_UPLOADS_H

#include "patch/binding.h"
#include "patch/outputs.h"

void clr_upload_free(struct clr_upload *upload);

/* Checks the patches of inputs, and with a catalog their files too. */
int clr_uploads_ready(struct clr_patches *patches, struct clr_error *err);

/* For a patch of an input that is ready: the bytes that its file gives. */
size_t clr_upload_size(const struct clr_patch *patch);

/* Whether a patch replaces an input with this number or a later one. */
bool clr_patches_reach_input(const struct clr_patches *patches, uint64_t number);

/* Takes an op that is one of the program's inputs, and gives it the bytes of any patch. */
int clr_patch_upload(struct clr_patches *patches, struct clr_op *op, struct clr_error *err);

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

/* Gives an output that has its type and size, and no shape of its own, that of a patched input, if
 * it plainly has the same. For a picture, as many pixels are enough. */
void clr_carry_input_shape(const struct clr_patches *patches, struct clr_output_choice *choice,
                           bool is_picture);

#endif
