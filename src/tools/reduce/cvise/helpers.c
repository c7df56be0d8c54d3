#include "tools/reduce/cvise/helpers.h"

#include "base/outfile.h"
#include "clc/outline.h"
#include "replay/session/process.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A macro can expand without end, so the output is cut. A failure shows as its last byte. */
#define FAILED "@"
#define SCRIPT(command) "{ " command " 2>/dev/null || printf " FAILED "; } | head -c 4000000"

/* clang_delta includes this in each .cl file, and knows no type or function of OpenCL without it.
 * It passes over the statements that it cannot read. */
static const char declarations[] =
    "#define VECTOR(T, N) typedef T T##N __attribute__((ext_vector_type(N)));\n"
    "#define VECTORS(T) VECTOR(T, 2) VECTOR(T, 3) VECTOR(T, 4) VECTOR(T, 8) VECTOR(T, 16)\n"
    "#define INTEGERS(T) typedef unsigned T u##T; VECTORS(T) VECTORS(u##T)\n"
    "INTEGERS(char) INTEGERS(short) INTEGERS(int) INTEGERS(long) VECTORS(float) VECTORS(double)\n"
    "typedef ulong size_t;\n"
    "size_t get_global_id(uint), get_local_id(uint), get_group_id(uint);\n"
    "size_t get_global_size(uint), get_local_size(uint), get_num_groups(uint);\n"
    "void barrier(uint), mem_fence(uint);\n"
    "#define CLK_LOCAL_MEM_FENCE 1\n"
    "#define CLK_GLOBAL_MEM_FENCE 2\n";

static bool fill_folder(const char *folder, const char *source)
{
    g_autofree char *headers = g_build_filename(folder, "clc", NULL);
    g_autofree char *header = g_build_filename(headers, "clc.h", NULL);
    g_autofree char *path = g_build_filename(folder, "source.cl", NULL);
    struct clr_error ignored;

    return g_mkdir_with_parents(headers, S_IRWXU) == 0 &&
           clr_write_file(header, declarations, strlen(declarations), &ignored) == 0 &&
           clr_write_file(path, source, strlen(source), &ignored) == 0;
}

static struct clr_syntax *read_output(int descriptor)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    g_autofree char *text = NULL;

    if (!file || !g_mapped_file_get_length(file))
        return NULL;
    text = g_strndup(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return g_str_has_suffix(text, FAILED) ? NULL : clr_syntax_read(text);
}

/* The script gets the program as $0, and finds the source in source.cl. */
static struct clr_syntax *run(struct clr_workspace *workspace, const char *script,
                              const char *program, const char *source, struct clr_error *err)
{
    g_autofree char *relative = clr_workspace_path(workspace);
    g_autofree char *folder = g_canonicalize_filename(relative, NULL);
    /* In the place of a driver, the program brings the libraries of its prefix along. */
    struct clr_worker_command command = {
        .library = program,
        .program = (char *[]){"/bin/sh", "-c", (char *)script, (char *)program, NULL},
        .folder = folder};
    int output = memfd_create("output", MFD_CLOEXEC);
    struct clr_syntax *result = NULL;
    struct clr_error failure = {0};
    bool hung;

    if (output >= 0 && fill_folder(folder, source) &&
        !clr_run_in_sandbox(clr_session_host(workspace->session), command, output, &hung, &failure))
        result = read_output(output);
    if (clr_was_stopped(&failure))
        *err = failure;
    if (output >= 0)
        close(output);
    clr_remove_folder(folder);
    return result;
}

struct clr_syntax *clr_expand_macros(struct clr_workspace *workspace, const char *source,
                                     const char *options, struct clr_error *err)
{
    static const char script[] =
        SCRIPT("\"$0\" -xc -P -undef -nostdinc -D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 "
               "-DCL_VERSION_1_0=100 -DCL_VERSION_1_1=110 -DCL_VERSION_1_2=120 -Dcl_khr_fp64=1 "
               "-D__ENDIAN_LITTLE__=1 -D__IMAGE_SUPPORT__=1 source.cl");
    g_autofree char *program = g_find_program_in_path("cpp");
    g_autoptr(clr_outline) outline = clr_outline_of(source, options);
    g_autofree char *whole = g_strconcat(outline->define_text, "\n", source, NULL);

    if (!program || !strchr(whole, '#'))
        return NULL;
    return run(workspace, script, program, whole, err);
}

static char *find_clang_delta(const char *cvise)
{
    static const char *const places[] = {"../lib/cvise", "../libexec/cvise", "../lib64/cvise"};
    g_autofree char *real = realpath(cvise, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : cvise);

    for (size_t i = 0; i < CLR_COUNT(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], "clang_delta", NULL);

        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_canonicalize_filename(path, NULL);
    }
    return NULL;
}

struct clr_syntax *clr_transform(struct clr_workspace *workspace, const char *source,
                                 struct clr_transformation transformation, struct clr_error *err)
{
    g_autofree char *program = find_clang_delta(transformation.cvise);
    g_autofree char *script = g_strdup_printf(
        SCRIPT("CVISE_LIBCLC_INCLUDE_PATH=. \"$0\" --transformation=%s --counter=%u source.cl"),
        transformation.name, transformation.place);

    return program ? run(workspace, script, program, source, err) : NULL;
}
