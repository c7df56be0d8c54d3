/* Creation of images. */
#ifndef CLR_RECORD_LAYER_HOOKS_IMAGES_H
#define CLR_RECORD_LAYER_HOOKS_IMAGES_H

#include "record/layer/hooks/buffers.h"

/* Records an image that another API has made as an ordinary one, and returns it. */
cl_mem adopt_image(cl_context context, cl_mem handle, cl_mem_object_type type, cl_mem_flags flags);

#endif
