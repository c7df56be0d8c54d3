/* Bytes as a text that a web page can hold, and that a browser unpacks by itself. */
#ifndef CLR_BASE_DEFLATE_H
#define CLR_BASE_DEFLATE_H

#include <stddef.h>

/* Returns zlib's format in base64, to free. */
char *clr_deflate_to_base64(const void *bytes, size_t size);

#endif
