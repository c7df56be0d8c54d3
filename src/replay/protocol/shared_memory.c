#include "replay/protocol/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

struct clr_shared_memory clr_shared_memory_new(void)
{
    int descriptor = memfd_create("clreplay-data", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL);
    return (struct clr_shared_memory){.descriptor = descriptor};
}

void clr_shared_memory_clear(struct clr_shared_memory *shared)
{
    if (shared->bytes)
        munmap(shared->bytes, shared->mapped);
    close(shared->descriptor);
}

unsigned char *clr_shared_memory_map(struct clr_shared_memory *shared, size_t size,
                                     struct clr_error *err)
{
    void *bytes = MAP_FAILED;

    size = MAX(size, 1);
    if (size <= shared->mapped)
        return shared->bytes;
    /* The seal refuses the call if the other side has made the memory longer already. */
    if (ftruncate(shared->descriptor, (off_t)size) == 0 || errno == EPERM)
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared->descriptor, 0);
    if (bytes == MAP_FAILED) {
        clr_error_set(err, CLR_CANNOT_RUN, "cannot share %zu bytes with the worker: %s", size,
                      g_strerror(errno));
        return NULL;
    }
    if (shared->bytes)
        munmap(shared->bytes, shared->mapped);
    shared->bytes = bytes;
    shared->mapped = size;
    return bytes;
}
