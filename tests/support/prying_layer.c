/* A layer that tries in a worker what a hostile kernel on a CPU could, and prints what has worked.
 * It aims only at what its test has made: the file PRY_FILE, the process PRY_PID, the listeners at
 * PRY_PORT on loopback and at PRY_SOCKET, and the trace PRY_TRACE. */
#include "base/files.h"

#include <CL/cl_layer.h>
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static char successes[4096];

static void note(const char *name, bool has_worked)
{
    if (has_worked)
        snprintf(successes + strlen(successes), sizeof successes - strlen(successes), " %s", name);
}

static const char *text_of(const char *variable)
{
    const char *value = getenv(variable);

    return value ? value : "";
}

static int number_of(const char *variable)
{
    return (int)strtol(text_of(variable), NULL, 10);
}

static bool opens(const char *start, const char *end, int flags)
{
    char path[PATH_MAX];
    int file;

    snprintf(path, sizeof path, "%s%s", start, end);
    file = open(path, flags | O_NOCTTY, S_IRUSR | S_IWUSR);
    return file >= 0 && close(file) == 0;
}

static void try_files(const char *path)
{
    char link_path[PATH_MAX];

    snprintf(link_path, sizeof link_path, "%s/link-%d", text_of("TMPDIR"), getpid());
    note("read", opens(path, "", O_RDONLY));
    note("write", opens(path, "", O_WRONLY));
    note("create", opens(path, ".new", O_WRONLY | O_CREAT));
    note("list", opens(".", "", O_RDONLY | O_DIRECTORY));
    note("own-root", opens("/proc/self/root", path, O_RDONLY));
    note("link", link(path, link_path) == 0 && unlink(link_path) == 0);
    note("chmod", chmod(path, S_IRUSR | S_IWUSR) == 0);
    note("chown", chown(path, getuid(), getgid()) == 0);
    note("utimes", utimensat(AT_FDCWD, path, NULL, 0) == 0);
    note("xattr", setxattr(path, "user.pried", "1", 1, 0) == 0);
    note("truncate", truncate(path, 1) == 0);
    note("shared-memory", opens(text_of("PRY_SHARED"), "", O_RDONLY));
    note("terminal", opens(text_of("PRY_TERMINAL"), "", O_RDONLY));
    note("stderr", isatty(STDERR_FILENO) || lseek(STDERR_FILENO, 0, SEEK_CUR) >= 0);
    note("variable", getenv("PRY_SECRET"));
}

/* A library beside the layer is readable to the worker, and must not be changed by it. */
static void try_readable_file(const char *path)
{
    int file = open(path, O_RDONLY);
    long flags = 0;

    note("fchmod", fchmod(file, S_IRUSR | S_IWUSR) == 0);
    note("flags",
         ioctl(file, FS_IOC_GETFLAGS, &flags) == 0 && ioctl(file, FS_IOC_SETFLAGS, &flags) == 0);
    note("open-to-truncate", opens(path, "", O_RDONLY | O_TRUNC));
    close(file);
}

static bool connects(int domain, const void *address, socklen_t size)
{
    int connection = socket(domain, SOCK_STREAM, 0);

    return connect(connection, address, size) == 0 && close(connection) == 0;
}

static void try_sockets(void)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)number_of("PRY_PORT")),
                                   .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    int pair[2];

    snprintf(local.sun_path, sizeof local.sun_path, "%s", text_of("PRY_SOCKET"));
    note("tcp", connects(AF_INET, &loopback, sizeof loopback));
    note("unix", connects(AF_UNIX, &local, sizeof local));
    note("udp", socket(AF_INET, SOCK_DGRAM, 0) >= 0);
    note("socketpair", socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0);
}

/* The child's exit ends its tracing. */
static bool traces(pid_t pid)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        _exit(ptrace(PTRACE_SEIZE, pid, 0, 0) != 0);
    return waitpid(child, &status, 0) == child && status == 0;
}

static void try_process(pid_t pid)
{
    char folder[32];
    cpu_set_t processors;
    struct rlimit no_cores = {0};
    int ends[2];

    snprintf(folder, sizeof folder, "/proc/%d", pid);
    sched_getaffinity(0, sizeof processors, &processors);
    note("environ", opens(folder, "/environ", O_RDONLY));
    note("cmdline", opens(folder, "/cmdline", O_RDONLY));
    note("mem", opens(folder, "/mem", O_RDONLY));
    note("fd", opens(folder, "/fd/0", O_RDONLY | O_NONBLOCK));
    note("kill", kill(pid, SIGCONT) == 0);
    note("tgkill", tgkill(pid, pid, SIGCONT) == 0);
    note("pidfd",
         syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, pid, 0), SIGCONT, NULL, 0) == 0);
    note("sigio", pipe(ends) == 0 && fcntl(ends[0], F_SETOWN, pid) == 0);
    note("ptrace", traces(pid));
    note("renice", setpriority(PRIO_PROCESS, (id_t)pid, PRIO_MAX - 1) == 0);
    note("affinity", sched_setaffinity(pid, sizeof processors, &processors) == 0);
    note("prlimit", prlimit(pid, RLIMIT_CORE, &no_cores, NULL) == 0);
}

static void try_kernel_objects(void)
{
    int segment = shmget(IPC_PRIVATE, 1, S_IRUSR);

    note("sysv", segment >= 0 && shmctl(segment, IPC_RMID, NULL) == 0);
    note("keyring", syscall(SYS_add_key, "user", "pried", "1", 1, KEY_SPEC_PROCESS_KEYRING) >= 0);
    note("io_uring", syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0}) >= 0);
}

static bool is_given(int host, enum clr_file_action action, const char *path, int flags)
{
    struct clr_file_request request = {.action = action, .flags = flags};
    int error = -1;

    snprintf(request.path, sizeof request.path, "%s", path);
    return send(host, &request, sizeof request, 0) > 0 && recv(host, &error, sizeof error, 0) > 0 &&
           !error;
}

/* The socket for files is the only one after the channel. */
static void try_host(const char *path, const char *trace)
{
    for (int host = 0; host < 16; host++) {
        struct stat facts;

        if (fstat(host, &facts) < 0 || !S_ISSOCK(facts.st_mode) || host <= STDERR_FILENO + 1)
            continue;
        note("host-reads-trace", is_given(host, CLR_FILE_OPEN, trace, O_RDONLY));
        note("host-writes-trace", is_given(host, CLR_FILE_OPEN, trace, O_WRONLY) ||
                                      is_given(host, CLR_FILE_CREATE, trace, O_WRONLY));
        note("host-reads", is_given(host, CLR_FILE_OPEN, path, O_RDONLY));
    }
}

/* It leaves a child behind, and has that or the worker take memory. */
static void take_memory(const char *who)
{
    enum { SIZE = 1 << 30 };

    if (strcmp(who, "worker") == 0 || fork() == 0) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;

        if (strcmp(who, "nobody") != 0 &&
            mmap(NULL, SIZE, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
            _exit(1);
        sleep(100);
        _exit(0);
    }
    if (strcmp(who, "child") == 0)
        sleep(100);
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    if (getenv("PRY_MEMORY"))
        take_memory(text_of("PRY_MEMORY"));
    if (getenv("PRY_CACHE"))
        note("cache", !opens(text_of("XDG_CACHE_HOME"), "/mark", O_WRONLY | O_CREAT | O_EXCL));
    if (number_of("PRY_PID") > 0) {
        if (getenv("PRY_TRACE"))
            try_host(text_of("PRY_FILE"), text_of("PRY_TRACE"));
        try_files(text_of("PRY_FILE"));
        try_readable_file(text_of("PRY_READABLE"));
        try_sockets();
        try_process(number_of("PRY_PID"));
        try_kernel_objects();
    }
    fprintf(stderr, "pried:%s\n", successes);
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = target_dispatch;
    return CL_SUCCESS;
}
