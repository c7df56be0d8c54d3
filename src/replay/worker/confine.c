#include "replay/worker/confine.h"

#include "base/files.h"
#include "replay/engine/memory_limit.h"
#include "replay/protocol/confinement.h"

#include <glib.h>
#include <linux/capability.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>

/* All other calls fail as if the kernel did not have them, as do those of later kernels. So a
 * worker has no sockets, no chmod, chown, utimes, truncate or extended attributes (which Landlock
 * does not govern), no keyrings, System V IPC, io_uring or ptrace, and no way out of its process
 * group. */
static const char free_calls[] =
    "futex ioctl read write readv writev pread64 pwrite64 preadv pwritev lseek close close_range "
    "dup dup2 dup3 pipe pipe2 fcntl flock fsync fdatasync ftruncate fallocate fadvise64 sendfile "
    "copy_file_range open openat creat stat fstat lstat newfstatat statx statfs fstatfs access "
    "faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask mkdir "
    "mkdirat rmdir rename renameat renameat2 link linkat unlink unlinkat "
    "brk mmap munmap mremap mprotect msync madvise mincore mlock munlock mbind get_mempolicy "
    "set_mempolicy membarrier memfd_create "
    "poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "eventfd2 timerfd_create timerfd_settime sendto sendmsg recvfrom recvmsg "
    "clone fork vfork execve exit exit_group wait4 waitid set_tid_address set_robust_list rseq "
    "arch_prctl prctl rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait "
    "sigaltstack restart_syscall pause alarm setitimer timer_create timer_settime timer_delete "
    "sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max "
    "sched_get_priority_min getpriority getcpu nanosleep clock_nanosleep clock_gettime "
    "clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom getpid "
    "getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups capget";
/* These name a process first. With 0 there, they mean the caller. */
static const char calls_on_caller[] = "sched_setaffinity sched_setscheduler prlimit64";
static const char calls_on_own_pid[] = "kill tgkill rt_sigqueueinfo rt_tgsigqueueinfo";

/* A free call is refused all the same if an argument has this value under this mask. */
struct refusal {
    const char *call;
    unsigned argument;
    uint32_t mask, value;
};

enum { IOCTL_TYPE = 0xff00 };

static const struct refusal refusals[] = {
    /* These would have the kernel signal another process, or hold up its use of a file. */
    {"fcntl", 1, UINT32_MAX, F_SETOWN},
    {"fcntl", 1, UINT32_MAX, F_SETOWN_EX},
    {"fcntl", 1, UINT32_MAX, F_SETLEASE},
    {"ioctl", 1, IOCTL_TYPE, 0x89 << 8},
    /* File systems take these on a file that is open only for reading, to change its flags. */
    {"ioctl", 1, IOCTL_TYPE, 'f' << 8},
    {"ioctl", 1, IOCTL_TYPE, 'v' << 8},
    {"ioctl", 1, IOCTL_TYPE, 'X' << 8},
    {"ioctl", 1, IOCTL_TYPE, 0x94 << 8},
    /* Before its third version, Landlock takes this for reading. */
    {"open", 1, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC},
    {"openat", 2, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC},
    /* This mode asks Landlock for neither reading nor writing. */
    {"open", 1, O_ACCMODE, O_ACCMODE},
    {"openat", 2, O_ACCMODE, O_ACCMODE},
    {"clone", 0, CLONE_NEWUSER, CLONE_NEWUSER},
    {"clone", 0, CLONE_PARENT, CLONE_PARENT},
};

/* A call that this architecture or this libseccomp lacks is left out, and so stays refused. */
static void allow(scmp_filter_ctx filter, const char *calls, const struct scmp_arg_cmp *condition)
{
    g_auto(GStrv) names = g_strsplit(calls, " ", 0);

    for (char **name = names; *name; name++)
        seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name),
                               condition ? 1 : 0, condition);
}

/* Returns a negative errno value on failure, and frees the filter. */
static int load(scmp_filter_ctx filter)
{
    int status;

    /* Older kernels would otherwise slow all of the worker's stores down. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);
    status = seccomp_load(filter);
    seccomp_release(filter);
    return status;
}

static int refuse_arguments(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    for (const struct refusal *row = refusals; row < refusals + CLR_COUNT(refusals); row++) {
        int status =
            seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(row->call),
                             1, SCMP_CMP(row->argument, SCMP_CMP_MASKED_EQ, row->mask, row->value));

        if (status < 0) {
            seccomp_release(filter);
            return status;
        }
    }
    return load(filter);
}

static int refuse_calls(bool is_for_valgrind)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));

    allow(filter, free_calls, NULL);
    allow(filter, calls_on_caller, &SCMP_A0(SCMP_CMP_EQ, 0));
    allow(filter, calls_on_own_pid, &SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid()));
    /* It cannot end a program's threads otherwise, and this call names no process. */
    if (is_for_valgrind)
        allow(filter, "tkill", NULL);
    return load(filter);
}

/* Root's capabilities would reach past these rules, to other processes and to the kernel. */
static long drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

    return syscall(SYS_capset, &header, none);
}

static int confine(int ruleset, bool is_for_valgrind, struct clr_error *err)
{
    enum { ABI_WITH_SCOPES = 6 };
    int status = 0;

    if (is_for_valgrind && syscall(SYS_landlock_create_ruleset, NULL, 0,
                                   LANDLOCK_CREATE_RULESET_VERSION) < ABI_WITH_SCOPES)
        return clr_fail(err, CLR_CANNOT_RUN,
                        "nothing has run, as valgrind can be confined only from Linux 6.12 on; "
                        "for a trace that you trust, give --no-sandbox");
    /* Only this process can name its own folder there. NVIDIA's driver writes its threads' names.
     */
    clr_landlock_allow(ruleset, "/proc/self", CLR_ACCESS_READ);
    clr_landlock_allow(ruleset, "/proc/self/task", LANDLOCK_ACCESS_FS_WRITE_FILE);
    /* This is a rule of its own, since an older Landlock refuses it. */
    clr_landlock_allow(ruleset, "/proc/self/task", CLR_ACCESS_TRUNCATE);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || drop_capabilities() < 0 ||
        syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
        status = -errno;
    close(ruleset);
    if (status == 0)
        status = refuse_arguments();
    if (status == 0)
        status = refuse_calls(is_for_valgrind);
    if (status == 0)
        return 0;
    return clr_fail(err, CLR_CANNOT_RUN,
                    "nothing has run, as kernels cannot be confined here (%s); for a trace that "
                    "you trust, give --no-sandbox",
                    g_strerror(-status));
}

static void take_what_wrapper_lacks(void)
{
    g_auto(GStrv) names = g_listenv();

    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, CLR_LATE_VARIABLE))
            g_setenv(*name + strlen(CLR_LATE_VARIABLE), g_getenv(*name), true);
    if (!g_getenv(CLR_DEBUGGED_VARIABLE))
        return;
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
    dup2(CLR_DEBUGGED_OUTPUT_FD, STDOUT_FILENO);
    dup2(CLR_DEBUGGED_ERRORS_FD, STDERR_FILENO);
    close_range(CLR_SCRIPT_FD, CLR_DEBUGGED_ERRORS_FD, 0);
}

int clr_confine_self(int argc, char **argv, struct clr_error *err)
{
    enum { FIELDS = 3 };
    uint64_t memory_limit;
    int files;
    int ruleset;

    /* NOLINTNEXTLINE(cert-err34-c): the host has printed these numbers. */
    if (argc < 2 ||
        sscanf(argv[1], CLR_CONFINEMENT_ARGUMENT, &files, &ruleset, &memory_limit) != FIELDS)
        return clr_fail(err, CLR_BAD_INPUT, "clreplay-worker is started by clreplay");
    take_what_wrapper_lacks();
    /* Only valgrind, which is to start a worker of its own, inherits the socket for files. */
    if (files >= 0)
        clr_files_use_host(files);
    clr_set_memory_limit(memory_limit);
    if (ruleset >= 0 && confine(ruleset, files < 0, err) < 0)
        return -1;
    if (argc == 2)
        return 0;
    execv(argv[2], argv + 2);
    return clr_fail(err, CLR_CANNOT_RUN, "cannot start %s: %s", argv[2], g_strerror(errno));
}
