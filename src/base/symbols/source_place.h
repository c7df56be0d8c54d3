#ifndef CLR_BASE_SYMBOLS_SOURCE_PLACE_H
#define CLR_BASE_SYMBOLS_SOURCE_PLACE_H

/* The texts are never NULL, and last as long as the clr_symbols. What is not known is "" or 0. */
struct clr_source_place {
    const char *function; /* A C++ name is demangled, and has no parameters. */
    const char *file;     /* This is the path that the compiler saw. */
    unsigned line;
};

#endif
