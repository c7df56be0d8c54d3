#include "trace/codec/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum { PAUSE_NANOSECONDS = 250000, MAX_PAUSES = 4000 };

static rlim_t file_size_limit(void)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur;
}

/* Passing the limit would kill the recorded program with SIGXFSZ. */
static int allocate(int file, size_t size)
{
    return file_size_limit() < size ? EFBIG : posix_fallocate(file, 0, (off_t)size);
}

static unsigned choose_segment_size(void)
{
    unsigned size = CLR_MAX_SEGMENT;

    while (size > CLR_MIN_SEGMENT && size > file_size_limit())
        size /= 2;
    return size;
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
    /* If its maker died before allocating it, a file is short, and its mapping would fault. */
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
    struct clr_spool_control *control;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/control", folder);
    control = map_file(path, sizeof *control, create);
    if (control && create)
        control->segment_size = choose_segment_size();
    return control;
}

static const char *file_path(char path[PATH_MAX], const char *folder, enum clr_spool_file kind,
                             unsigned process, unsigned number)
{
    snprintf(path, PATH_MAX, "%s/%u.%s%u", folder, process, kind == CLR_SPOOL_BLOCK ? "ring." : "",
             number);
    return path;
}

void *clr_spool_map_file(const char *folder, enum clr_spool_file kind, unsigned process,
                         unsigned number, size_t size, bool create)
{
    char path[PATH_MAX];

    return map_file(file_path(path, folder, kind, process, number), size, create);
}

/* A system that refuses this leaves the faults. */
void clr_spool_fault_in(void *file, size_t size)
{
    madvise(file, size, MADV_POPULATE_WRITE);
}

void clr_spool_remove_file(const char *folder, enum clr_spool_file kind, unsigned process,
                           unsigned number)
{
    char path[PATH_MAX];

    unlink(file_path(path, folder, kind, process, number));
}

bool clr_spool_pause(struct clr_patience *patience, unsigned progress)
{
    if (progress != patience->progress)
        *patience = (struct clr_patience){.progress = progress};
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    return ++patience->pauses < MAX_PAUSES;
}
