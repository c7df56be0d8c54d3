/* Splits a source into the words of syntax.h, and tells what single words are. */
#ifndef CLR_CLC_SHRINK_WORDS_H
#define CLR_CLC_SHRINK_WORDS_H

#include <glib.h>
#include <stdbool.h>

/* Adds the words, whose texts go into the chunk. Returns false at one that cannot be code. */
bool clr_split_words(const char *source, GStringChunk *texts, GPtrArray *words);

/* Whether two words stay two without a space between them. */
bool clr_words_may_touch(const char *one, const char *other);

/* The choices have a space between them. */
bool clr_word_is(const char *word, const char *choices);

/* Types and qualifiers count as names, and the keywords of statements do not. */
bool clr_word_is_name(const char *word);

static inline bool clr_word_is_directive(const char *word)
{
    return *word == '#';
}

static inline bool clr_word_assigns(const char *word)
{
    return clr_word_is(word, "= += -= *= /= %= &= |= ^= <<= >>=");
}

#endif
