#include "patch/file_kinds.h"

#include "base/error.h"
#include "trace/codec/format.h"

#include <glib.h>
#include <stdio.h>

enum {
    HEAD_SIZE = 4096,
    ANY_TEXT = CLR_FILE_LOG | CLR_FILE_TIMELINE | CLR_FILE_PAGE | CLR_FILE_JUNIT |
               CLR_FILE_RESULTS | CLR_FILE_BOUNDS,
};

/* Each list has a space on both sides of each ending. */
static const struct {
    const char *endings;
    struct clr_format format;
} promises[] = {
    {" cltrace ", {"a trace", CLR_FILE_TRACE}},
    {" clbase ", {"a stored baseline", CLR_FILE_BASELINE}},
    {" npy ", {"a NumPy array", CLR_FILE_DATA}},
    {" png ", {"a picture", CLR_FILE_DATA}},
    {" csv ", {"CSV", CLR_FILE_RESULTS}},
    {" json ", {"JSON", CLR_FILE_TIMELINE | CLR_FILE_LABEL | CLR_FILE_WINNERS}},
    {" html htm ", {"a web page", CLR_FILE_PAGE}},
    {" xml ", {"XML", CLR_FILE_JUNIT}},
    {" txt ", {"text", ANY_TEXT}},
    {" npz ", {"a NumPy archive", 0}},
    {" gz bz2 xz zst lz4 zip tar tgz 7z ", {"an archive", 0}},
    {" jpg jpeg bmp gif tif tiff pbm pgm ppm pnm pfm exr hdr webp svg ", {"a picture", 0}},
    {" tsv xls xlsx ods parquet feather arrow sqlite ", {"a table that is not CSV", 0}},
    {" h5 hdf5 nc mat pkl pickle pt safetensors fits nii vtk wav mp4 ", {"a data format", 0}},
    {" pdf md doc docx yaml yml toml jsonl ", {"a document", 0}},
    {" icd ", {"a driver's .icd file", 0}},
};

/* A save may well be called out.h or out.f, so these count only on a file that holds text. */
static const char source_endings[] =
    " c h cl clh clcpp ocl cc cpp cxx hh hpp hxx inc inl cu cuh f f90 py ipynb sh rs go java jl m "
    "r lua js cs cmake mk ";
static const char source_names[] = " Makefile makefile GNUmakefile CMakeLists.txt ";

static const struct {
    size_t offset;
    const char *bytes;
    struct clr_format format;
} signatures[] = {
    {1, "\xa8" CLR_MAGIC, {"a trace", CLR_FILE_TRACE}},
    {0, CLR_BASELINE_MAGIC, {"a stored baseline", CLR_FILE_BASELINE}},
    {0, "\177ELF", {"a program", 0}},
    {0, "#!/", {"a script", 0}},
    {0, "#! /", {"a script", 0}},
    {0, "\x93NUMPY", {"a NumPy array", CLR_FILE_DATA}},
    {0, "{\n  \"clreplay_tuned\"", {"the winners of sweeps", CLR_FILE_WINNERS}},
    {0, "point,", {"a sweep's results", CLR_FILE_RESULTS}},
};

static bool lists(const char *list, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);

    return !strchr(word, ' ') && strstr(list, spaced);
}

static char *ending_of(const char *path)
{
    const char *dot = strrchr(path, '.');

    return g_ascii_strdown(dot ? dot + 1 : "", -1);
}

struct clr_format clr_format_of_name(const char *path)
{
    g_autofree char *ending = ending_of(path);

    for (size_t i = 0; i < CLR_COUNT(promises); i++)
        if (lists(promises[i].endings, ending))
            return promises[i].format;
    return (struct clr_format){0};
}

static bool has_name_of_source(const char *path)
{
    g_autofree char *ending = ending_of(path);
    g_autofree char *name = g_path_get_basename(path);

    return lists(source_endings, ending) || lists(source_names, name);
}

static bool is_text(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]))
            return false;
    return size;
}

struct clr_format clr_format_of_file(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    FILE *file = real ? fopen(real, "re") : NULL;
    char head[HEAD_SIZE + 1] = "";
    size_t size;

    if (!file)
        return (struct clr_format){0};
    size = fread(head, 1, HEAD_SIZE, file);
    fclose(file);
    for (size_t i = 0; i < CLR_COUNT(signatures); i++)
        if (g_str_has_prefix(head + signatures[i].offset, signatures[i].bytes))
            return signatures[i].format;
    if (*head == '{' &&
        g_regex_match_simple("\"sweep\"\\s*:\\s*\"[0-9a-f]{32}\"", head, G_REGEX_RAW, 0))
        return (struct clr_format){"a sweep's label", CLR_FILE_LABEL};
    if (has_name_of_source(real) && is_text(head, size))
        return (struct clr_format){"a source file", 0};
    return (struct clr_format){0};
}

bool clr_names_stored_baseline(const char *path)
{
    return clr_format_of_name(path).kinds == CLR_FILE_BASELINE ||
           (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            clr_format_of_file(path).kinds == CLR_FILE_BASELINE);
}
