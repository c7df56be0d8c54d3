#include "trace/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int allocate(int file, size_t size)
{
    struct rlimit limit;

    /* Passing the limit would kill the recorded program with SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        return EFBIG;
    return posix_fallocate(file, 0, (off_t)size);
}

int clr_above_standard_streams(int descriptor)
{
    int moved;

    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static void *map_file(const char *path, size_t size, bool create)
{
    int file = clr_above_standard_streams(
        open(path, O_RDWR | O_CLOEXEC | (create ? O_CREAT | O_EXCL : 0), 0600));
    void *bytes = MAP_FAILED;
    int error;

    if (file < 0)
        return NULL;
    /* A file that its maker did not live to allocate would fault. */
    if (create)
        error = allocate(file, size);
    else
        error = lseek(file, 0, SEEK_END) == (off_t)size ? 0 : EINVAL;
    if (!error) {
        bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        error = errno;
    }
    close(file);
    errno = error;
    return bytes == MAP_FAILED ? NULL : bytes;
}

struct clr_spool_control *clr_spool_map_control(const char *folder, bool create)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/control", folder);
    return map_file(path, sizeof(struct clr_spool_control), create);
}

static const char *segment_path(char path[PATH_MAX], const char *folder, unsigned process,
                                unsigned segment)
{
    snprintf(path, PATH_MAX, "%s/%u.%u", folder, process, segment);
    return path;
}

void *clr_spool_map_segment(const char *folder, unsigned process, unsigned segment, bool create)
{
    char path[PATH_MAX];

    return map_file(segment_path(path, folder, process, segment), CLR_SEGMENT_SIZE, create);
}

void clr_spool_remove_segment(const char *folder, unsigned process, unsigned segment)
{
    char path[PATH_MAX];

    unlink(segment_path(path, folder, process, segment));
}
