#include "base/loaders.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MENTIONS(bytes, size, text) memmem(bytes, size, text, sizeof(text))

enum clr_loader clr_inspect_loader(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    const char *bytes =
        size > EI_NIDENT ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    enum clr_loader kind = CLR_NO_LOADER;

    if (file >= 0)
        close(file);
    if (bytes == MAP_FAILED)
        return kind;
    /* A driver may be installed under the loader's name; only a loader looks for vendors. */
    if (bytes[EI_CLASS] == ELFCLASS64 && MENTIONS(bytes, size, "OPENCL_LAYERS"))
        kind = CLR_LOADER_WITH_LAYERS;
    else if (bytes[EI_CLASS] == ELFCLASS64 && memmem(bytes, size, "/vendors", strlen("/vendors")))
        kind = CLR_LOADER_WITHOUT_LAYERS;
    munmap((void *)bytes, size);
    return kind;
}
