#include "record/layer/printing/output_functions.h"

#include "base/error.h"
#include "record/layer/printing/imports.h"
#include "record/layer/printing/printed_text.h"
#include "record/layer/state/recorder.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define FORMATS(index) __attribute__((format(printf, index, 0)))

FORMATS(1) static void keep_formatted(const char *format, va_list arguments)
{
    int driver_errno = errno;
    char *text = NULL;
    va_list copy;
    int size;

    va_copy(copy, arguments);
    size = vasprintf(&text, format, copy);
    va_end(copy);
    if (size >= 0) {
        printed_text_add(text, (size_t)size);
        free(text);
    } else {
        printed_text_lose();
    }
    errno = driver_errno;
}

FORMATS(2) static int own_vfprintf(FILE *stream, const char *format, va_list arguments)
{
    if (stream == stdout)
        keep_formatted(format, arguments);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): each caller has started the list. */
    return vfprintf(stream, format, arguments);
}

FORMATS(2) static int own_vdprintf(int descriptor, const char *format, va_list arguments)
{
    if (descriptor == STDOUT_FILENO)
        keep_formatted(format, arguments);
    return vdprintf(descriptor, format, arguments);
}

FORMATS(1) static int own_vprintf(const char *format, va_list arguments)
{
    return own_vfprintf(stdout, format, arguments);
}

FORMATS(2) static int own_vprintf_chk(int level, const char *format, va_list arguments)
{
    (void)level;
    return own_vfprintf(stdout, format, arguments);
}

FORMATS(3) static int own_vfprintf_chk(FILE *stream, int level, const char *format, va_list list)
{
    (void)level;
    return own_vfprintf(stream, format, list);
}

/* This is the body of a function whose last named parameter is `format`. */
#define FORWARD(function, ...) \
    va_list arguments; \
    int result; \
    va_start(arguments, format); \
    result = function(__VA_ARGS__, arguments); \
    va_end(arguments); \
    return result

CLR_PRINTF(1) static int own_printf(const char *format, ...)
{
    FORWARD(own_vprintf, format);
}

CLR_PRINTF(2) static int own_printf_chk(int level, const char *format, ...)
{
    FORWARD(own_vprintf_chk, level, format);
}

CLR_PRINTF(2) static int own_fprintf(FILE *stream, const char *format, ...)
{
    FORWARD(own_vfprintf, stream, format);
}

CLR_PRINTF(3) static int own_fprintf_chk(FILE *stream, int level, const char *format, ...)
{
    FORWARD(own_vfprintf_chk, stream, level, format);
}

CLR_PRINTF(2) static int own_dprintf(int descriptor, const char *format, ...)
{
    FORWARD(own_vdprintf, descriptor, format);
}

static size_t own_fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    if (stream == stdout)
        printed_text_add(items, size * count);
    return fwrite(items, size, count, stream);
}

static int own_fputs(const char *text, FILE *stream)
{
    if (stream == stdout)
        printed_text_add(text, strlen(text));
    return fputs(text, stream);
}

static int own_puts(const char *text)
{
    printed_text_add(text, strlen(text));
    printed_text_add("\n", 1);
    return puts(text);
}

static int own_fputc(int character, FILE *stream)
{
    if (stream == stdout)
        printed_text_add(&(char){(char)character}, 1);
    return fputc(character, stream);
}

static int own_putchar(int character)
{
    return own_fputc(character, stdout);
}

/* After a short write, a driver may give the rest again or drop it. */
static ssize_t check_whole(ssize_t written, size_t size)
{
    if (written != (ssize_t)size)
        printed_text_lose();
    return written;
}

static ssize_t own_write(int descriptor, const void *bytes, size_t size)
{
    if (descriptor != STDOUT_FILENO)
        return write(descriptor, bytes, size);
    printed_text_add(bytes, size);
    return check_whole(write(descriptor, bytes, size), size);
}

static ssize_t own_writev(int descriptor, const struct iovec *parts, int count)
{
    size_t size = 0;

    if (descriptor != STDOUT_FILENO)
        return writev(descriptor, parts, count);
    for (int i = 0; i < count; i++) {
        printed_text_add(parts[i].iov_base, parts[i].iov_len);
        size += parts[i].iov_len;
    }
    return check_whole(writev(descriptor, parts, count), size);
}

/* `address` is any in the driver's library. Returns false if its output cannot be seen. */
static bool replace_functions(const void *address)
{
#define ROW(name, function) \
    { \
#name, (void (*)(void))(function) \
    }
    /* clang-format off */
    static const struct replacement replacements[] = {
        ROW(printf, own_printf),     ROW(__printf_chk, own_printf_chk),
        ROW(vprintf, own_vprintf),   ROW(__vprintf_chk, own_vprintf_chk),
        ROW(fprintf, own_fprintf),   ROW(__fprintf_chk, own_fprintf_chk),
        ROW(vfprintf, own_vfprintf), ROW(__vfprintf_chk, own_vfprintf_chk),
        ROW(dprintf, own_dprintf),   ROW(vdprintf, own_vdprintf),
        ROW(fwrite, own_fwrite),     ROW(fwrite_unlocked, own_fwrite),
        ROW(fputs, own_fputs),       ROW(fputs_unlocked, own_fputs),
        ROW(fputc, own_fputc),       ROW(fputc_unlocked, own_fputc),
        ROW(putc, own_fputc),        ROW(_IO_putc, own_fputc),
        ROW(puts, own_puts),         ROW(putchar, own_putchar),
        ROW(write, own_write),       ROW(writev, own_writev),
    };
    /* clang-format on */
    const char *library = library_name_at(address);

    /* Oclgrind prints values with printf, but the rest through libstdc++, as the program may. */
    if (strstr(library, "oclgrind"))
        return false;
    return imports_redirect(library, replacements, CLR_COUNT(replacements));
}

void watch_output_if_code_prints(const void *handle, const void *code, size_t size)
{
    /* An object starts with a pointer to its driver's dispatch table. */
    static _Atomic(const void *) latest_driver;
    static const char word[] = "printf";
    int program_errno = errno;
    const void *driver;

    if (!records_calls || printed_text_has_stopped())
        return;
    if (!code || !memmem(code, size, word, strlen(word)))
        return;
    driver = *(const void *const *)handle;
    if (driver == latest_driver)
        return;
    /* This waits for the dynamic linker, whose holder may call OpenCL, so no lock is held. */
    if (replace_functions(driver))
        printed_text_start();
    else
        printed_text_lose();
    latest_driver = driver;
    errno = program_errno;
}
