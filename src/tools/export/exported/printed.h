/* Checks the lines that kernels print. Their order does not count, as OpenCL gives them none. */
#ifndef CLR_EXPORTED_PRINTED_H
#define CLR_EXPORTED_PRINTED_H

#include "calls.h"

static int caught_text;

static inline void catch_printed_text(void)
{
    fflush(stdout);
    caught_text = memfd_create("printed", 0);
    messages = fdopen(dup(STDOUT_FILENO), "w");
    require(caught_text >= 0 && messages && dup2(caught_text, STDOUT_FILENO) >= 0
                ? CL_SUCCESS
                : CL_OUT_OF_HOST_MEMORY,
            "catch what kernels print");
    setvbuf(messages, NULL, _IOLBF, 0);
}

static inline char *release_printed_text(size_t *size)
{
    char *text;

    fflush(NULL);
    dup2(fileno(messages), STDOUT_FILENO);
    messages = stdout;
    *size = (size_t)lseek(caught_text, 0, SEEK_END);
    text = allocate(*size, 0);
    require(pread(caught_text, text, *size, 0) == (ssize_t)*size ? CL_SUCCESS : CL_INVALID_VALUE,
            "read what kernels printed");
    fwrite(text, 1, *size, stdout);
    return text;
}

static inline int compare_lines(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

/* Cuts up the text, and returns a list that ends with NULL. */
static inline char **sorted_lines(char *text, size_t size)
{
    char **lines = allocate((size + 1) * sizeof *lines, 0);
    size_t count = 0;

    for (size_t i = 0; i < size; i++) {
        if (!i || !text[i - 1])
            lines[count++] = text + i;
        if (text[i] == '\n')
            text[i] = 0;
    }
    qsort(lines, count, sizeof *lines, compare_lines);
    return lines;
}

static inline void expect_printed_text(const char *path, int line)
{
    size_t size;
    size_t expected_size;
    char *text = release_printed_text(&size);
    char *expected_text = load_text(path, &expected_size);
    char **got = sorted_lines(memcpy(allocate(size, 0), text, size), size);
    char **expected = sorted_lines(expected_text, expected_size);
    const char *surplus = NULL;
    const char *missing = NULL;

    begin_call("printf", line);
    while (*got || *expected) {
        int order = !*got ? 1 : !*expected ? -1 : strcmp(*got, *expected);

        surplus = surplus || order >= 0 ? surplus : *got;
        missing = missing || order <= 0 ? missing : *expected;
        got += order <= 0;
        expected += order >= 0;
    }
    if ((!surplus && !missing) || WAS_NOTED(PRINTED, text, size))
        return;
    if (surplus)
        printf("printf: kernels print the line \"%s\", which is not expected\n", surplus);
    if (missing)
        printf("printf: kernels do not print the expected line \"%s\"\n", missing);
    count_difference(EVERYWHERE);
}

#define EXPECT_PRINTED_TEXT(path) expect_printed_text(path, __LINE__)

#endif
