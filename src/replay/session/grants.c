#include "replay/session/grants.h"

#include "base/files.h"
#include "base/memory_file.h"
#include "base/outfile.h"
#include "patch/named_files.h"
#include "patch/target.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define POINT "{point}"

enum grant { INPUT, IN_PLACE, OUTPUT, SERIES, GRANT_KINDS };

struct clr_grants {
    GMutex lock;                    /* It guards the sets, and no other lock is taken under it. */
    GHashTable *paths[GRANT_KINDS]; /* In those of a series, POINT stands for any number. */
};

struct clr_grants *clr_grants_new(void)
{
    struct clr_grants *grants = g_new0(struct clr_grants, 1);

    g_mutex_init(&grants->lock);
    for (size_t i = 0; i < GRANT_KINDS; i++)
        grants->paths[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return grants;
}

void clr_grants_free(struct clr_grants *grants)
{
    for (size_t i = 0; i < GRANT_KINDS; i++)
        g_hash_table_unref(grants->paths[i]);
    g_mutex_clear(&grants->lock);
    g_free(grants);
}

static void add(struct clr_grants *grants, enum grant kind, const char *path)
{
    g_mutex_lock(&grants->lock);
    if (path)
        g_hash_table_add(grants->paths[kind], g_strdup(path));
    g_mutex_unlock(&grants->lock);
}

void clr_grants_revoke_outputs(struct clr_grants *grants)
{
    g_mutex_lock(&grants->lock);
    g_hash_table_remove_all(grants->paths[OUTPUT]);
    g_mutex_unlock(&grants->lock);
}

void clr_grant_input(struct clr_grants *grants, const char *path)
{
    add(grants, INPUT, path);
}

void clr_grant_value(struct clr_grants *grants, const char *target, const char *value)
{
    g_auto(GStrv) paths = clr_files_of_value(target, value);

    for (char **path = paths; path && *path; path++)
        if (!clr_is_memory_file(*path))
            add(grants, INPUT, *path);
}

void clr_grant_patches(struct clr_grants *grants, struct clr_texts assignments)
{
    for (size_t i = 0; i < assignments.count; i++) {
        struct clr_error ignored;
        const char *value;
        g_autofree char *target = clr_split_assignment(assignments.items[i], &value, &ignored);

        if (target)
            clr_grant_value(grants, target, value);
    }
}

void clr_grant_in_place(struct clr_grants *grants, const char *path)
{
    add(grants, IN_PLACE, path);
}

int clr_grant_output(struct clr_grants *grants, const char *path, struct clr_error *err)
{
    if (path && clr_outfile_try(path, err) < 0)
        return -1;
    add(grants, OUTPUT, path);
    return 0;
}

static int grant_series(struct clr_grants *grants, const char *path, struct clr_error *err)
{
    g_autofree char *pattern = clr_save_path(path, POINT);
    g_autofree char *folder = g_strconcat(*path == '/' ? "" : "./", path, NULL);

    do {
        char *slash = strrchr(folder, '/');

        /* Such a name could come to mean one of the inputs, after they have been checked. */
        if (strcmp(slash, "/..") == 0)
            return clr_fail_because(
                err, CLR_CAUSE_FILE, CLR_BAD_INPUT,
                "cannot write %s: it has .. after a folder that does not exist; leave both out",
                path);
        *slash = '\0';
    } while (*folder && !g_file_test(folder, G_FILE_TEST_EXISTS));
    if (access(*folder ? folder : "/", W_OK | X_OK) < 0)
        return clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot write %s: %s", path,
                                g_strerror(errno));
    add(grants, SERIES, pattern);
    return 0;
}

int clr_grant_saves(struct clr_grants *grants, struct clr_texts assignments, bool is_series,
                    struct clr_error *err)
{
    for (size_t i = 0; i < assignments.count; i++) {
        const char *path;
        g_autofree char *name = clr_split_assignment(assignments.items[i], &path, err);

        if (!name || (is_series ? grant_series : clr_grant_output)(grants, path, err) < 0)
            return clr_fail_in(err, "--save %s", assignments.items[i]);
    }
    return 0;
}

static bool fits(const char *pattern, const char *path)
{
    const char *mark = strstr(pattern, POINT);

    if (!mark)
        return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, (size_t)(mark - pattern)) != 0)
        return false;
    for (path += mark - pattern; g_ascii_isdigit(*path);)
        if (fits(mark + strlen(POINT), ++path))
            return true;
    return false;
}

static gboolean holds_path(void *pattern, void *unused, void *path)
{
    (void)unused;
    return fits(pattern, path);
}

static bool is_granted(struct clr_grants *grants, enum grant kind, char *path)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&grants->lock);

    (void)locker;
    return kind == SERIES ? g_hash_table_find(grants->paths[kind], holds_path, path) != NULL
                          : g_hash_table_contains(grants->paths[kind], path);
}

/* This and the next two return an errno value or 0. */
static int serve_open(struct clr_grants *grants, struct clr_file_request *request, int *descriptor)
{
    int flags = request->flags & (O_ACCMODE | O_CREAT | O_TRUNC);

    /* Only who has such a file's contents can know its name, so it needs no grant. */
    if (flags == O_RDONLY && clr_open_memory_file(request->path, descriptor))
        return *descriptor >= 0 ? 0 : errno;
    if (!is_granted(grants, IN_PLACE, request->path) &&
        (flags != O_RDONLY || !is_granted(grants, INPUT, request->path)))
        return CLR_NOT_GRANTED;
    *descriptor = open(request->path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, DEFFILEMODE);
    if (*descriptor >= 0)
        return 0;
    /* A named pipe has no reader yet. */
    return errno == ENXIO && flags != O_RDONLY ? EAGAIN : errno;
}

static int serve_create(struct clr_grants *grants, char *path, GHashTable *outfiles,
                        int *descriptor)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct clr_error ignored;
    struct clr_outfile *file;

    if (is_granted(grants, SERIES, path))
        g_mkdir_with_parents(folder, ACCESSPERMS);
    else if (!is_granted(grants, OUTPUT, path) && !is_granted(grants, IN_PLACE, path))
        return CLR_NOT_GRANTED;
    file = clr_outfile_open_for_worker(path, descriptor, &ignored);
    if (!file)
        return errno;
    g_hash_table_insert(outfiles, g_strdup(path), file);
    return 0;
}

static int serve_ending(const struct clr_file_request *request, GHashTable *outfiles)
{
    struct clr_outfile *file = g_hash_table_lookup(outfiles, request->path);
    struct clr_error ignored;
    int error = file ? 0 : EBADF;

    if (file && request->action == CLR_FILE_COMMIT && clr_outfile_commit(file, "", &ignored) < 0)
        error = errno;
    g_hash_table_remove(outfiles, request->path);
    return error;
}

bool clr_grants_serve(struct clr_grants *grants, int socket, GHashTable *outfiles)
{
    struct clr_file_request request;
    int descriptor = -1;
    int error;

    if (recv(socket, &request, sizeof request, MSG_DONTWAIT) != sizeof request)
        return false;
    request.path[sizeof request.path - 1] = '\0';
    if (request.action == CLR_FILE_OPEN)
        error = serve_open(grants, &request, &descriptor);
    else if (request.action == CLR_FILE_CREATE)
        error = serve_create(grants, request.path, outfiles, &descriptor);
    else
        error = serve_ending(&request, outfiles);
    clr_answer_worker(socket, error, error ? -1 : descriptor);
    if (request.action == CLR_FILE_OPEN && !error)
        close(descriptor);
    return true;
}
