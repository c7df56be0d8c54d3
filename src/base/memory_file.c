#include "base/memory_file.h"

#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <unistd.h>

struct file {
    int descriptor;
    unsigned users;
};

/* It guards the table, and no other lock is taken under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *files; /* It is NULL while there are none. */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A monitor's thread may be in here while the host forks. */
static void prepare_for_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

static struct file *lock_and_find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, prepare_for_forks);
    take_lock();
    return files ? g_hash_table_lookup(files, name) : NULL;
}

void clr_add_memory_file(const char *name, int descriptor)
{
    struct file *file = lock_and_find(name);

    if (!files)
        files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (file) {
        file->users++;
        close(descriptor);
    } else {
        g_hash_table_insert(files, g_strdup(name),
                            g_memdup2(&(struct file){descriptor, 1}, sizeof *file));
    }
    release_lock();
}

void clr_remove_memory_file(const char *name)
{
    struct file *file = lock_and_find(name);

    if (file && !--file->users) {
        close(file->descriptor);
        g_hash_table_remove(files, name);
        if (!g_hash_table_size(files))
            g_clear_pointer(&files, g_hash_table_unref);
    }
    release_lock();
}

bool clr_open_memory_file(const char *name, int *descriptor)
{
    const struct file *file = lock_and_find(name);
    char path[64];

    /* A duplicate would share its position with all other readers. */
    if (file) {
        g_snprintf(path, sizeof path, "/proc/thread-self/fd/%d", file->descriptor);
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    }
    release_lock();
    return file;
}

bool clr_is_memory_file(const char *name)
{
    bool is_there = lock_and_find(name);

    release_lock();
    return is_there;
}
