/* The values that one call of a function gives a parameter. They stay in binary form, and patches
 * get a short text for each: an exact number, or the name of an array as `file:` takes it. */
#ifndef CLR_POINTS_GIVEN_H
#define CLR_POINTS_GIVEN_H

#include "patch/datafile.h"
#include "patch/ndarray.h"

enum { CLR_VALUE_TEXT = 64 };

/* How a real number is spelled. */
enum clr_spelling {
    CLR_SPELL_HEXADECIMAL, /* This is quick, and rounds to a float as a cast of the number does. */
    CLR_SPELL_AS_REAL,     /* This is for source text, where 2.0 is not 2. */
    CLR_SPELL_AS_WHOLE,    /* This gives 2 for 2.0. */
};

struct clr_given {
    struct clr_ndarray values; /* The point is first. If that length is 1, all points share it. */
    enum clr_spelling spelling;
    bool takes_contents; /* An array is for a buffer or an upload, even if it has one element. */
    /* With these, the arrays of each call and parameter have names of their own. */
    uint64_t call, number;
};

bool clr_given_has_arrays(const struct clr_given *column);

/* The result may live in `room`. */
const char *clr_given_value(const struct clr_given *column, uint64_t point,
                            char room[CLR_VALUE_TEXT]);

/* If the path names an array of one of the columns, fills in a copy of that. */
bool clr_find_given_array(const struct clr_given *columns, size_t count, const char *path,
                          struct clr_array *array);

/* Adds the uint64_t points whose values speak for the others: a parameter that takes all of these
 * takes the rest too. */
void clr_given_find_extremes(const struct clr_given *column, GArray *points);

/* Returns the message, to free, with decimal numbers and without the names of arrays. */
char *clr_spell_values_plainly(const char *message);

#endif
