#include "base/files.h"

#include "base/memory_file.h"

#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 1000, CHUNK_SIZE = 64 << 10 };

static int host = -1;
static GMutex host_lock; /* It is held from a request to its answer. */

struct answer {
    int error;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
};

static void prepare(struct answer *answer, int error)
{
    *answer = (struct answer){
        .error = error,
        .data = {.iov_base = &answer->error, .iov_len = sizeof answer->error},
        .message = {.msg_iov = &answer->data,
                    .msg_iovlen = 1,
                    .msg_control = answer->control,
                    .msg_controllen = sizeof answer->control},
    };
}

void clr_files_use_host(int socket)
{
    host = socket;
    fcntl(host, F_SETFD, FD_CLOEXEC);
}

void clr_answer_worker(int socket, int error, int descriptor)
{
    struct answer answer;
    struct cmsghdr *header;

    prepare(&answer, error);
    header = CMSG_FIRSTHDR(&answer.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    if (descriptor < 0)
        answer.message.msg_controllen = 0;
    sendmsg(socket, &answer.message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static int exchange(const struct clr_file_request *request)
{
    struct answer answer;
    const struct cmsghdr *header;
    int descriptor = 0;

    prepare(&answer, EPIPE);
    g_mutex_lock(&host_lock);
    if (TEMP_FAILURE_RETRY(send(host, request, sizeof *request, MSG_NOSIGNAL)) > 0)
        TEMP_FAILURE_RETRY(recvmsg(host, &answer.message, MSG_CMSG_CLOEXEC));
    g_mutex_unlock(&host_lock);
    errno = answer.message.msg_flags & MSG_CTRUNC ? EMFILE : answer.error;
    if (errno)
        return -1;
    header = CMSG_FIRSTHDR(&answer.message);
    if (header)
        memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    return descriptor;
}

/* The host never waits for the other end of a named pipe, so this does. */
int clr_ask_host(enum clr_file_action action, const char *path, int flags)
{
    struct clr_file_request request = {.action = action, .flags = flags};
    int descriptor;

    if (host < 0 || g_strlcpy(request.path, path, sizeof request.path) >= sizeof request.path) {
        errno = CLR_NOT_GRANTED;
        return -1;
    }
    while ((descriptor = exchange(&request)) < 0 && errno == EAGAIN)
        g_usleep(RETRY_MICROSECONDS);
    if (descriptor > 0 && !(flags & O_NONBLOCK)) {
        fcntl(descriptor, F_SETFL, 0);
        if ((flags & O_ACCMODE) == O_RDONLY)
            TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, -1));
    }
    return descriptor;
}

int clr_open_file(const char *path, int flags)
{
    int descriptor = clr_ask_host(CLR_FILE_OPEN, path, flags);

    if (descriptor >= 0 || errno != CLR_NOT_GRANTED ||
        (flags == O_RDONLY && clr_open_memory_file(path, &descriptor)))
        return descriptor;
    return open(path, flags | O_CLOEXEC, DEFFILEMODE);
}

char *clr_read_file(const char *path, size_t *size, struct clr_error *err)
{
    int file = clr_open_file(path, O_RDONLY);
    struct stat facts = {0};
    ssize_t count = file < 0 || fstat(file, &facts) < 0 ? -1 : 1;
    GString *bytes = g_string_sized_new((size_t)facts.st_size);
    char chunk[CHUNK_SIZE];

    while (count > 0 && (count = TEMP_FAILURE_RETRY(read(file, chunk, sizeof chunk))) > 0)
        g_string_append_len(bytes, chunk, count);
    if (count < 0)
        clr_fail_because(err, CLR_CAUSE_FILE, CLR_BAD_INPUT, "cannot read %s: %s", path,
                         g_strerror(errno));
    if (file >= 0)
        close(file);
    if (size)
        *size = bytes->len;
    return g_string_free(bytes, count < 0);
}
