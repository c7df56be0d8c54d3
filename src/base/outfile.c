#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct clr_outfile {
    FILE *stream;
    char path[PATH_MAX];
    char draft[PATH_MAX + 64]; /* empty when writing in place, and once committed */
};

static int cannot_write(const char *path, struct clr_error *err)
{
    return clr_fail(err, CLR_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

static FILE *open_draft(struct clr_outfile *file)
{
    static _Atomic unsigned serial;
    const char *slash = strrchr(file->path, '/');
    int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    FILE *stream;

    do {
        snprintf(file->draft, sizeof file->draft, "%.*s.clreplay-%d-%u", folder_length, file->path,
                 getpid(), serial++);
        stream = fopen(file->draft, "wxe");
    } while (!stream && errno == EEXIST);
    return stream;
}

struct clr_outfile *clr_outfile_open(const char *path, struct clr_error *err)
{
    struct clr_outfile *file = calloc(1, sizeof *file);
    struct stat old;
    int exists = stat(path, &old) == 0;

    if (!file || !*path || (!exists && errno != ENOENT))
        goto failed;
    snprintf(file->path, sizeof file->path, "%s", path);
    if (exists && !S_ISREG(old.st_mode))
        file->stream = fopen(path, "we");
    else if (!exists || realpath(path, file->path))
        file->stream = open_draft(file);
    if (!file->stream)
        goto failed;
    if (exists && *file->draft)
        fchmod(fileno(file->stream), old.st_mode & ACCESSPERMS);
    return file;

failed:
    cannot_write(path, err);
    free(file);
    return NULL;
}

struct clr_outfile *clr_outfile_join(const char *draft, const char *path, struct clr_error *err)
{
    struct clr_outfile *file = calloc(1, sizeof *file);

    if (file && (file->stream = fopen(*draft ? draft : path, "we"))) {
        snprintf(file->path, sizeof file->path, "%s", path);
        return file;
    }
    cannot_write(path, err);
    free(file);
    return NULL;
}

struct clr_outfile *clr_outfile_open_descriptor(int descriptor, const char *name,
                                                struct clr_error *err)
{
    struct clr_outfile *file = calloc(1, sizeof *file);
    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);

    if (file && (file->stream = fdopen(own, "w"))) {
        snprintf(file->path, sizeof file->path, "%s", name);
        return file;
    }
    cannot_write(name, err);
    if (own >= 0)
        close(own);
    free(file);
    return NULL;
}

int clr_outfile_write(struct clr_outfile *file, const void *bytes, size_t size,
                      struct clr_error *err)
{
    return fwrite(bytes, 1, size, file->stream) == size ? 0 : cannot_write(file->path, err);
}

const char *clr_outfile_flush(struct clr_outfile *file, struct clr_error *err)
{
    if (fflush(file->stream) == 0)
        return file->draft;
    cannot_write(file->path, err);
    return NULL;
}

int clr_outfile_commit(struct clr_outfile *file, const char *suffix, struct clr_error *err)
{
    char name[PATH_MAX + 64];
    FILE *stream = file->stream;

    file->stream = NULL;
    snprintf(name, sizeof name, "%s%s", file->path, suffix);
    if (fclose(stream) != 0 || (*file->draft && rename(file->draft, name) != 0))
        return cannot_write(name, err);
    *file->draft = '\0';
    return 0;
}

void clr_outfile_close(struct clr_outfile *file)
{
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    if (*file->draft)
        unlink(file->draft);
    free(file);
}

int clr_outfile_try(const char *path, struct clr_error *err)
{
    struct stat old;
    struct clr_outfile *file;
    int status;

    /* A pipe would end with the trial. */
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
