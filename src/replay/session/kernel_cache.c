#include "replay/session/kernel_cache.h"

#include "base/scratch.h"
#include "base/texts.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CACHES = 100, SECONDS_BETWEEN_PRUNINGS = 3600, ATTEMPTS = 3 };
static const uint64_t max_bytes = (uint64_t)2 << 30;

/* In a shared folder such as /tmp, another user may have made it first. */
static bool make_private_folder(const char *path)
{
    struct stat facts;

    return g_mkdir_with_parents(path, S_IRWXU) == 0 && lstat(path, &facts) == 0 &&
           S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0;
}

/* GLib's functions for these folders keep their first answer, which a library must not. */
static char *find_root(struct clr_error *err)
{
    const char *caches = clr_variable("XDG_CACHE_HOME", NULL);
    char *root = caches && *caches == '/'
                     ? g_build_filename(caches, "clreplay/kernels", NULL)
                     : g_build_filename("/", clr_variable("HOME", g_get_home_dir()),
                                        ".cache/clreplay/kernels", NULL);

    if (make_private_folder(root))
        return root;
    g_free(root);
    root = g_strdup_printf("%s/kernels-of-clreplay-%u", clr_variable("TMPDIR", "/tmp"), geteuid());
    if (make_private_folder(root))
        return root;
    clr_error_set(err, CLR_CANNOT_RUN,
                  "cannot make a private folder for compiled kernels, such as %s; set "
                  "XDG_CACHE_HOME or TMPDIR",
                  root);
    g_free(root);
    return NULL;
}

/* The author of a trace has no say in its inode or in the time of its last change here. A hash of
 * its contents would be as safe, but would read the whole file in each run. */
static char *key_of(const char *trace)
{
    struct stat facts;

    if (!trace || stat(trace, &facts) < 0)
        return g_strdup("devices");
    return g_strdup_printf("%jx-%jx-%jx-%jx.%lx", (uintmax_t)facts.st_dev, (uintmax_t)facts.st_ino,
                           (uintmax_t)facts.st_size, (uintmax_t)facts.st_ctim.tv_sec,
                           (unsigned long)facts.st_ctim.tv_nsec);
}

static int newest_first(const FTSENT **a, const FTSENT **b)
{
    time_t first = (*a)->fts_statp->st_mtime;
    time_t second = (*b)->fts_statp->st_mtime;

    if (first == second)
        return 0;
    return first > second ? -1 : 1;
}

static void remove_unless_in_use(const char *path)
{
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (lock < 0)
        return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        clr_remove_folder(path);
    close(lock);
}

/* Keeps the caches that were used last, as far as they fit the bounds. */
static void prune(char *root)
{
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, newest_first);
    uint64_t kept_bytes = 0;
    uint64_t bytes = 0;
    size_t kept = 0;

    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            bytes +=
                (uint64_t)MAX(entry->fts_statp->st_size, entry->fts_statp->st_blocks * S_BLKSIZE);
        if (entry->fts_level != 1 || entry->fts_info != FTS_DP)
            continue;
        if (kept < MAX_CACHES && kept_bytes + bytes <= max_bytes) {
            kept++;
            kept_bytes += bytes;
        } else {
            remove_unless_in_use(entry->fts_path);
        }
        bytes = 0;
    }
    if (walk)
        fts_close(walk);
    utimensat(AT_FDCWD, root, NULL, 0);
}

/* Pruning walks all caches, which a run with a warm one does only now and then. */
static char *path_for(const char *trace, const char *ending, struct clr_error *err)
{
    g_autofree char *root = find_root(err);
    g_autofree char *key = key_of(trace);
    char *path = root ? g_strconcat(root, "/", key, ending, NULL) : NULL;
    struct stat facts;

    if (path && (access(path, F_OK) < 0 || stat(root, &facts) < 0 ||
                 time(NULL) - facts.st_mtime > SECONDS_BETWEEN_PRUNINGS))
        prune(root);
    return path;
}

static char *ending_for(const char *variant)
{
    g_autofree char *digest =
        variant ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, variant, -1) : NULL;

    return digest ? g_strdup_printf("+%.16s", digest) : g_strdup("");
}

int clr_kernel_cache_open(struct clr_kernel_cache *cache, const char *trace, const char *variant,
                          struct clr_error *err)
{
    const char *shared = clr_variable("CLREPLAY_SHARED_CACHE", NULL);
    g_autofree char *ending = ending_for(variant);
    g_autofree char *path =
        shared ? g_build_filename(shared, ending, NULL) : path_for(trace, ending, err);

    if (!path)
        return -1;
    /* Another process may prune the folder before this one has locked it. */
    for (int i = 0; i < ATTEMPTS && g_mkdir_with_parents(path, S_IRWXU) == 0; i++) {
        int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        struct stat facts;

        if (lock < 0)
            continue;
        TEMP_FAILURE_RETRY(flock(lock, LOCK_SH));
        if (fstat(lock, &facts) == 0 && facts.st_nlink) {
            futimens(lock, NULL);
            *cache = (struct clr_kernel_cache){g_canonicalize_filename(path, NULL), lock};
            return 0;
        }
        close(lock);
    }
    return clr_fail_because(err, CLR_CAUSE_FILE, CLR_CANNOT_RUN,
                            "cannot make the kernel cache %s: %s", path, g_strerror(errno));
}

void clr_kernel_cache_close(struct clr_kernel_cache *cache)
{
    if (cache->path)
        close(cache->lock);
    g_clear_pointer(&cache->path, g_free);
}
