/* Gives a live program's uploads the bytes of `record --set write0=...`. */
#ifndef CLR_RECORD_LAYER_LIVE_UPLOADS_H
#define CLR_RECORD_LAYER_LIVE_UPLOADS_H

#include "record/layer/live/client.h"

enum upload_place {
    UPLOAD_FROM_COPY, /* The program's memory stays as it is. */
    UPLOAD_IN_PLACE,  /* That memory is the buffer's own, or a map of it. */
    UPLOAD_TOO_EARLY, /* It is a map that the host does not have yet, so a patch must fail. */
};

/* Whether it is worth asking. */
bool live_may_patch_uploads(void);

/* Call it before the record is made, with no lock held. Returns where the rows start now, with the
 * same pitches. If the patch fails, they are the program's own, and `record` has told the user. */
const char *live_patch_upload(struct clr_record *question, const struct clr_rows *rows,
                              enum upload_place place);

#endif
