/* Makes the layer stand by in the program that this is linked into, as `import clreplay` does. */
#include <clreplay/record.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void prepare(void)
{
    static struct clr_error err;

    if (clr_record_prepare(&err) < 0) {
        fprintf(stderr, "%s\n", err.message);
        exit(EXIT_FAILURE);
    }
}
