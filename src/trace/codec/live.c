#include "trace/codec/live.h"

#include "trace/codec/pack.h"
#include "trace/codec/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int clr_live_socket(const char *folder, bool listens)
{
    int directory = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int result = directory < 0
                     ? -1
                     : clr_above_standard_streams(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    const struct sockaddr *address = (const struct sockaddr *)&name;
    bool ready = result >= 0;
    int error;

    /* The folder's own path may not fit. */
    snprintf(name.sun_path, sizeof name.sun_path, "/proc/self/fd/%d/patches", directory);
    if (ready && listens)
        ready = bind(result, address, sizeof name) == 0 && listen(result, SOMAXCONN) == 0;
    else if (ready)
        ready = TEMP_FAILURE_RETRY(connect(result, address, sizeof name)) == 0;
    error = errno;
    if (directory >= 0)
        close(directory);
    if (result >= 0 && !ready)
        close(result);
    errno = error;
    return ready ? result : -1;
}

void clr_live_append(msgpack_sbuffer *messages, struct clr_live_head head, const void *bytes)
{
    if (msgpack_sbuffer_write(messages, (const char *)&head, sizeof head) != 0 ||
        (head.size && msgpack_sbuffer_write(messages, bytes, head.size) != 0))
        abort();
}

void clr_live_append_record(msgpack_sbuffer *messages, struct clr_live_head head,
                            const struct clr_record *record)
{
    size_t start = messages->size;

    clr_live_append(messages, (struct clr_live_head){0}, NULL);
    clr_pack_record(&(msgpack_packer){messages, msgpack_sbuffer_write}, record);
    head.size = messages->size - start - sizeof head;
    memcpy(messages->data + start, &head, sizeof head);
}

bool clr_live_send_bytes(int socket, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(send(socket, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL));

        if (count < 0)
            return false;
        sent += (size_t)count;
    }
    return true;
}

bool clr_live_send(int socket, struct clr_live_head head, const void *bytes)
{
    return clr_live_send_bytes(socket, &head, sizeof head) &&
           clr_live_send_bytes(socket, bytes, head.size);
}

static bool receive_bytes(int socket, void *bytes, size_t size)
{
    for (size_t got = 0; got < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + got, size - got, 0));

        if (count <= 0)
            return false;
        got += (size_t)count;
    }
    return true;
}

char *clr_live_receive(int socket, struct clr_live_head *head)
{
    char *bytes = receive_bytes(socket, head, sizeof *head) && head->size < PTRDIFF_MAX
                      ? calloc(1, head->size + 1)
                      : NULL;

    if (!bytes || receive_bytes(socket, bytes, head->size))
        return bytes;
    free(bytes);
    return NULL;
}
