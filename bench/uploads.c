/* Uploads bytes that do not compress, and runs a kernel and a small read after each upload.
 * Usage: uploads TIMES MEBIBYTES DISTINCT [report]. With 0 mebibytes it uploads one page. With
 * `report` it prints its pid, and then a line after each read. */
#include "opencl.h"

#include <unistd.h>

enum { ITEMS = 64, PAGE_WORDS = 512 };

static const char source[] =
    "kernel void fold(global const ulong *v, ulong n, global ulong *sums)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    sums[i] = v[i] + v[(n - 1) / 63 * i] + v[n - 1 - i];\n"
    "}\n";

static void scramble(cl_ulong *words, size_t count)
{
    static cl_ulong state = 1;

    for (size_t i = 0; i < count; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        words[i] = state ^= state << 17;
    }
}

int main(int argc, char **argv)
{
    size_t count = argc > 3 ? strtoul(argv[2], NULL, 10) << 17 : 0;
    cl_ulong sums[ITEMS];
    cl_ulong *words;
    cl_kernel fold;
    cl_mem data;
    cl_mem result;

    REQUIRE(argc > 3);
    count = count ? count : PAGE_WORDS;
    words = malloc(count * sizeof *words);
    REQUIRE(words);
    open_device();
    fold = kernel_of(build(source, NULL), "fold");
    data = new_buffer(count * sizeof *words, NULL);
    result = new_buffer(sizeof sums, NULL);
    SET(fold, 0, cl_mem, data);
    SET(fold, 1, cl_ulong, count);
    SET(fold, 2, cl_mem, result);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 4)
        printf("%d\n", getpid());
    for (unsigned long turn = 0; turn < strtoul(argv[1], NULL, 10); turn++) {
        if (turn == 0 || strcmp(argv[3], "0") != 0)
            scramble(words, count);
        CHECK(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, count * sizeof *words, words, 0, NULL,
                                   NULL));
        launch(fold, ITEMS, 0);
        download(result, sizeof sums, sums);
        if (argc > 4)
            printf("%lu\n", turn);
    }
    free(words);
    return EXIT_SUCCESS;
}
