#include "base/outfile.h"

#include "base/files.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum keeping {
    IN_PLACE, /* A committed file counts as this too. */
    NAMED_TEMPORARY,
    UNNAMED_TEMPORARY,
    BY_HOST,
};

struct clr_outfile {
    FILE *stream;
    enum keeping keeping;
    char path[PATH_MAX];
    char temporary[PATH_MAX + 64];
};

static int cannot_write(const char *path, struct clr_error *err)
{
    int error = errno;

    clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", path,
                     strerror(error));
    errno = error;
    return -1;
}

static struct clr_outfile *new_outfile(const char *path)
{
    struct clr_outfile *file = g_new0(struct clr_outfile, 1);

    g_strlcpy(file->path, path, sizeof file->path);
    return file;
}

/* Takes the descriptor, which is -1 if it could not be opened. */
static struct clr_outfile *attach(struct clr_outfile *file, int descriptor, const char *path,
                                  struct clr_error *err)
{
    if (descriptor >= 0 && (file->stream = fdopen(descriptor, "w")))
        return file;
    cannot_write(path, err);
    if (descriptor >= 0)
        close(descriptor);
    g_free(file);
    return NULL;
}

/* Makes a file under a new hidden name, or gives that name to `unnamed` if that is a descriptor. */
static int name_temporary(struct clr_outfile *file, int unnamed)
{
    static _Atomic unsigned serial;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", unnamed);
    int result;

    do {
        snprintf(file->temporary, sizeof file->temporary, "%s/.clreplay-%d-%u", folder, getpid(),
                 serial++);
        result = unnamed < 0
                     ? open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE)
                     : linkat(AT_FDCWD, link, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW);
    } while (result < 0 && errno == EEXIST);
    if (result >= 0)
        file->keeping = NAMED_TEMPORARY;
    return result;
}

/* NFS, for one, has no unnamed files. */
static int open_temporary(struct clr_outfile *file, bool for_worker)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    int descriptor = for_worker ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, DEFFILEMODE) : -1;

    file->keeping = UNNAMED_TEMPORARY;
    return descriptor < 0 ? name_temporary(file, -1) : descriptor;
}

static int open_here(struct clr_outfile *file, const char *path, bool for_worker)
{
    struct stat old;
    int descriptor;

    if (stat(path, &old) < 0)
        return errno == ENOENT && *path ? open_temporary(file, for_worker) : -1;
    if (S_ISREG(old.st_mode)) {
        descriptor = realpath(path, file->path) ? open_temporary(file, for_worker) : -1;
        if (descriptor >= 0)
            fchmod(descriptor, old.st_mode & ACCESSPERMS);
        return descriptor;
    }
    descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (for_worker ? O_NONBLOCK : 0));
    if (descriptor < 0 && errno == ENXIO && S_ISFIFO(old.st_mode))
        errno = EAGAIN;
    return descriptor;
}

struct clr_outfile *clr_outfile_open(const char *path, struct clr_error *err)
{
    struct clr_outfile *file = new_outfile(path);
    int descriptor = clr_ask_host(CLR_FILE_CREATE, path, O_WRONLY);

    if (descriptor >= 0)
        file->keeping = BY_HOST;
    else if (errno == CLR_NOT_GRANTED)
        descriptor = open_here(file, path, false);
    return attach(file, descriptor, path, err);
}

struct clr_outfile *clr_outfile_open_for_worker(const char *path, int *descriptor,
                                                struct clr_error *err)
{
    struct clr_outfile *file = new_outfile(path);

    *descriptor = open_here(file, path, true);
    return attach(file, *descriptor, path, err);
}

void clr_outfile_reserve(struct clr_outfile *file, size_t size)
{
    if (file->keeping != IN_PLACE)
        fallocate(fileno(file->stream), FALLOC_FL_KEEP_SIZE, ftello(file->stream), (off_t)size);
}

int clr_outfile_write(struct clr_outfile *file, const void *bytes, size_t size,
                      struct clr_error *err)
{
    return fwrite(bytes, 1, size, file->stream) == size ? 0 : cannot_write(file->path, err);
}

const char *clr_outfile_flush(struct clr_outfile *file, struct clr_error *err)
{
    if (fflush(file->stream) == 0)
        return file->keeping == NAMED_TEMPORARY ? file->temporary : "";
    cannot_write(file->path, err);
    return NULL;
}

int clr_outfile_commit(struct clr_outfile *file, const char *suffix, struct clr_error *err)
{
    g_autofree char *name = g_strconcat(file->path, suffix, NULL);

    if ((file->keeping == UNNAMED_TEMPORARY && name_temporary(file, fileno(file->stream)) < 0) ||
        fclose(g_steal_pointer(&file->stream)) != 0 ||
        (file->keeping == NAMED_TEMPORARY && rename(file->temporary, name) != 0) ||
        (file->keeping == BY_HOST && clr_ask_host(CLR_FILE_COMMIT, file->path, 0) < 0))
        return cannot_write(name, err);
    file->keeping = IN_PLACE;
    return 0;
}

void clr_outfile_close(struct clr_outfile *file)
{
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    if (file->keeping == NAMED_TEMPORARY)
        unlink(file->temporary);
    else if (file->keeping == BY_HOST)
        clr_ask_host(CLR_FILE_DISCARD, file->path, 0);
    g_free(file);
}

int clr_outfile_try(const char *path, struct clr_error *err)
{
    struct stat old;
    struct clr_outfile *file;
    int status;

    /* Opening and closing a pipe would end its reader's input. */
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode))
        return 0;
    file = clr_outfile_open(path, err);
    status = file ? 0 : -1;
    clr_outfile_close(file);
    return status;
}

int clr_write_file(const char *path, const void *bytes, size_t size, struct clr_error *err)
{
    struct clr_outfile *file = clr_outfile_open(path, err);
    int status = !file || clr_outfile_write(file, bytes, size, err) < 0
                     ? -1
                     : clr_outfile_commit(file, "", err);

    clr_outfile_close(file);
    return status;
}
