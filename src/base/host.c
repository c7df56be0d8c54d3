#include "base/host.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock; /* It guards the other members. */
    unsigned callers;
    bool is_filled[STDERR_FILENO + 1];
} descriptors = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local locale_t host_locale;
static locale_t c_locale;

static bool has_closed_descriptor(void)
{
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (fcntl(i, F_GETFD) < 0)
            return true;
    return false;
}

void clr_fill_standard_descriptors(void)
{
    int lowest = -1;

    pthread_mutex_lock(&descriptors.lock);
    descriptors.callers++;
    while (has_closed_descriptor() && (lowest = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 &&
           lowest <= STDERR_FILENO)
        descriptors.is_filled[lowest] = true;
    if (lowest > STDERR_FILENO)
        close(lowest);
    pthread_mutex_unlock(&descriptors.lock);
}

/* The host may have put a file of its own there meanwhile. */
static bool is_stand_in(int descriptor)
{
    struct stat null;
    struct stat facts;

    return fcntl(descriptor, F_GETFD) == FD_CLOEXEC && stat("/dev/null", &null) == 0 &&
           fstat(descriptor, &facts) == 0 && facts.st_rdev == null.st_rdev;
}

void clr_restore_standard_descriptors(void)
{
    pthread_mutex_lock(&descriptors.lock);
    descriptors.callers--;
    for (int i = 0; !descriptors.callers && i <= STDERR_FILENO; i++) {
        if (descriptors.is_filled[i] && is_stand_in(i))
            close(i);
        descriptors.is_filled[i] = false;
    }
    pthread_mutex_unlock(&descriptors.lock);
}

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t clr_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_c_locale);
    return c_locale;
}

void clr_enter_c_locale(void)
{
    host_locale = uselocale(clr_c_locale());
}

void clr_leave_c_locale(void)
{
    uselocale(host_locale);
}

locale_t clr_host_locale(void)
{
    return host_locale;
}
