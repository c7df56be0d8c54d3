/* CPython's functions for frames need its global lock, which a binding has often released, and for
 * which the layer must not wait. A thread's own frames do not change while it is in a call, so they
 * are read where they lie, as Python's faulthandler does. */
#include "record/layer/sites/python.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* These offsets are the same in all the versions below. */
enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    BYTES_DATA = 32,
    TEXT_STATE = 32,
    FRAME_INSTRUCTION = 56,
    CODE_FILE = 112,
    CODE_NAME = 120,
    CODE_LINES = 136,
};
enum { TEXT_IS_COMPACT = 0x20, TEXT_IS_ASCII = 0x40, OWNED_BY_C_STACK = 3 };

/* The offsets of members in PyThreadState, _PyInterpreterFrame, PyCodeObject and a string. */
static const struct layout {
    unsigned long version;
    size_t c_frame; /* Unless it is 0, the current frame is a member of what this points to. */
    size_t current_frame, code, previous, owner, first_line, instructions, ascii, wide;
} layouts[] = {
    /* clang-format off */
    /* version  c_frame  current  code  previous  owner  first_line  instructions  ascii  wide */
    {0x030b,    56,      8,       32,   48,       69,    72,         184,          48,    72},
    {0x030c,    56,      0,       0,    8,        70,    68,         192,          40,    56},
    {0x030d,    0,       72,      0,    8,        70,    68,         200,          40,    56},
    /* clang-format on */
};

static struct {
    const struct layout *layout;
    const void *code_type;
    void *(*thread_state)(void);
    int (*is_finalizing)(void);
    int (*line_of)(const void *code, int offset);
} python;

struct text {
    const unsigned char *data;
    size_t length, width;
};

static void *symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

/* A build without the global lock has larger objects, and the last function. */
uintptr_t python_find(void)
{
    const unsigned long *version = symbol("Py_Version");
    void *is_finalizing =
        symbol(symbol("Py_IsFinalizing") ? "Py_IsFinalizing" : "_Py_IsFinalizing");
    bool has_other_objects = symbol("_Py_DecRefShared") || symbol("_Py_ForgetReference");

    python.code_type = symbol("PyCode_Type");
    python.thread_state = __extension__(void *(*)(void)) symbol("PyGILState_GetThisThreadState");
    python.is_finalizing = __extension__(int (*)(void)) is_finalizing;
    python.line_of = __extension__(int (*)(const void *, int)) symbol("PyCode_Addr2Line");
    /* The program must not find an error of these lookups. */
    dlerror();
    if (!version || has_other_objects || !python.thread_state || !is_finalizing)
        return 0;
    for (size_t i = 0; i < CLR_COUNT(layouts); i++)
        if (layouts[i].version == *version >> 16)
            python.layout = &layouts[i];
    return python.layout ? (uintptr_t)python.line_of : 0;
}

static const char *pointer_at(const char *object, size_t offset)
{
    const char *pointer;

    memcpy(&pointer, object + offset, sizeof pointer);
    return pointer;
}

static size_t length_of(const char *object)
{
    size_t length;

    memcpy(&length, object + OBJECT_LENGTH, sizeof length);
    return length;
}

static struct text text_at(const char *code, size_t offset)
{
    const char *object = pointer_at(code, offset);
    unsigned state = (unsigned char)object[TEXT_STATE];
    size_t data = state & TEXT_IS_ASCII ? python.layout->ascii : python.layout->wide;

    return (struct text){.data = (const unsigned char *)object + data,
                         .length = state & TEXT_IS_COMPACT ? length_of(object) : 0,
                         .width = state >> 2 & 7};
}

/* An address would not do: a notebook frees the code of one cell and puts the next in its place. */
static uint64_t key_of(const char *code, int offset)
{
    const char *lines = pointer_at(code, CODE_LINES);
    struct text file = text_at(code, CODE_FILE);
    struct text name = text_at(code, CODE_NAME);
    uint32_t first_line;
    uint64_t key;

    memcpy(&first_line, code + python.layout->first_line, sizeof first_line);
    key = ((uint64_t)first_line << 32 | (uint32_t)offset) * XXH_PRIME64_1;
    key = (key ^ XXH3_64bits(file.data, file.length * file.width)) * XXH_PRIME64_1;
    key = (key ^ XXH3_64bits(name.data, name.length * name.width)) * XXH_PRIME64_1;
    return key ^ XXH3_64bits(lines + BYTES_DATA, length_of(lines));
}

size_t python_frames(struct python_frame frames[MAX_PYTHON_FRAMES])
{
    const struct layout *layout = python.layout;
    const char *state = python.is_finalizing() ? NULL : python.thread_state();
    const char *frame;
    size_t count = 0;

    if (state && layout->c_frame)
        state = pointer_at(state, layout->c_frame);
    frame = state ? pointer_at(state, layout->current_frame) : NULL;
    for (; frame && count < MAX_PYTHON_FRAMES; frame = pointer_at(frame, layout->previous)) {
        const char *code = pointer_at(frame, layout->code);
        int offset;

        if (frame[layout->owner] == OWNED_BY_C_STACK)
            continue;
        if (!code || pointer_at(code, OBJECT_TYPE) != python.code_type)
            break;
        offset = (int)(pointer_at(frame, FRAME_INSTRUCTION) - (code + layout->instructions));
        frames[count++] =
            (struct python_frame){.code = code, .offset = offset, .key = key_of(code, offset)};
    }
    return count;
}

/* Of a text that is too long, the end says the most. */
static void copy_as_utf8(char *to, struct text text)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t most = (PYTHON_TEXT - 1) / 4;

    for (size_t i = text.length > most ? text.length - most : 0; i < text.length; i++) {
        uint32_t letter = 0;
        int more;

        memcpy(&letter, text.data + i * text.width, text.width);
        more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
        *to++ = (char)(leads[more] | letter >> 6 * more);
        while (more--)
            *to++ = (char)(0x80 | (letter >> 6 * more & 0x3f));
    }
    *to = '\0';
}

void python_describe(const struct python_frame *frame, struct python_place *place)
{
    int line = python.line_of(frame->code, frame->offset);

    copy_as_utf8(place->file, text_at(frame->code, CODE_FILE));
    copy_as_utf8(place->function, text_at(frame->code, CODE_NAME));
    place->line = line > 0 ? (unsigned)line : 0;
}
