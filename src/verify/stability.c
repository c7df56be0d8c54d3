#include "verify/stability.h"

#include "verify/packed.h"

#include <float.h>
#include <math.h>
#include <xxhash.h>

enum {
    EARLY_REPLAYS = 3,
    /* Steady differences must outnumber the elements that were slow to vary by this factor. */
    CHANCE_FACTOR = 4,
    /* Numbers this many times further apart than a race puts them are not put down to it. */
    DISTANCE_FACTOR = 1000,
    /* Nor are this many times more new values than the race brings. */
    NEW_VALUES_FACTOR = 100,
};

enum element_state {
    EQUAL,            /* It has been equal in each replay so far. */
    STEADY,           /* It has differed in each, with the same two values. */
    BOTH_CHANGE,      /* It has differed in each, and the expected value changes too. */
    CANDIDATE_VARIES, /* It has differed in each, and only the candidate's value changes. */
    UNSTABLE,         /* It has varied on the trusted driver, or has differed only at times. */
    STATES
};

struct element {
    uint8_t state;
    uint8_t actual, expected; /* These are short hashes of the values, until those change. */
    float deviation;          /* The first replay was so far from the expected value. */
};

/* Some of the elements that differ in this replay. */
struct group {
    size_t count;
    double distance;     /* None is further from its expected value. */
    double drift;        /* No such distance has changed more since the first replay. */
    double magnitude;    /* No expected value is larger. */
    uint64_t difference; /* It is 0 if their values are the expected ones in some order. */
};

static size_t count_elements(const struct clr_observation *observation)
{
    return observation->arrays.size / observation->comparator->scalar->size;
}

static bool is_wrong(const struct clr_observation *observation, size_t index)
{
    size_t size = observation->comparator->scalar->size;

    return memchr(observation->wrong + index * size, 1, size);
}

static uint64_t hash_at(const struct clr_observation *observation, const unsigned char *array,
                        size_t index)
{
    size_t size = observation->comparator->scalar->size;

    return XXH3_64bits(array + index * size, size);
}

static struct clr_number number_at(const struct clr_observation *observation,
                                   const unsigned char *array, size_t index)
{
    const struct clr_scalar *scalar = observation->comparator->scalar;

    return clr_scalar_load(scalar, array + index * scalar->size);
}

static double deviation_at(const struct clr_observation *observation, size_t index)
{
    struct clr_number actual = number_at(observation, observation->arrays.actual, index);
    struct clr_number expected = number_at(observation, observation->arrays.expected, index);
    double deviation =
        actual.is_real ? actual.real - expected.real : (double)(actual.integer - expected.integer);

    return fabs(deviation) <= FLT_MAX ? deviation : INFINITY;
}

static void add_to_group(struct group *group, const struct clr_observation *observation,
                         size_t index)
{
    struct clr_arrays arrays = observation->arrays;

    group->count++;
    group->difference +=
        hash_at(observation, arrays.actual, index) - hash_at(observation, arrays.expected, index);
    group->distance = fmax(group->distance, fabs(deviation_at(observation, index)));
    group->magnitude = fmax(group->magnitude,
                            fabs(clr_number_real(number_at(observation, arrays.expected, index))));
}

/* How many of the values are not among the expected ones, in whatever order those stand. */
static uint64_t count_new_values(const struct clr_observation *observation)
{
    g_autoptr(GHashTable) supply = g_hash_table_new(NULL, NULL);
    uint64_t count = 0;

    for (size_t i = 0; i < count_elements(observation); i++) {
        void *value = GSIZE_TO_POINTER(hash_at(observation, observation->arrays.expected, i));

        if (is_wrong(observation, i))
            g_hash_table_insert(
                supply, value,
                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(supply, value)) + 1));
    }
    for (size_t i = 0; i < count_elements(observation); i++) {
        void *value = GSIZE_TO_POINTER(hash_at(observation, observation->arrays.actual, i));
        size_t left = GPOINTER_TO_SIZE(g_hash_table_lookup(supply, value));

        if (is_wrong(observation, i) && left)
            g_hash_table_insert(supply, value, GSIZE_TO_POINTER(left - 1));
        else if (is_wrong(observation, i))
            count++;
    }
    return count;
}

static struct group join(struct group one, struct group other)
{
    return (struct group){.count = one.count + other.count,
                          .distance = fmax(one.distance, other.distance),
                          .drift = fmax(one.drift, other.drift),
                          .magnitude = fmax(one.magnitude, other.magnitude),
                          .difference = one.difference + other.difference};
}

static struct element *load_elements(const struct clr_location_history *location, size_t count)
{
    struct element *elements = g_new0(struct element, count);

    if (location->elements &&
        !clr_unpack_array(location->elements, elements, count * sizeof *elements))
        memset(elements, 0, count * sizeof *elements);
    return elements;
}

static void store_elements(struct clr_history *history, struct clr_location_history *location,
                           const struct element *elements, size_t count)
{
    clr_history_set_array(history, &location->elements,
                          clr_pack_array(elements, count * sizeof *elements));
}

static bool has_room(const struct clr_history *history, const struct clr_location_history *location)
{
    return location->elements || !clr_history_is_full(history);
}

static void mark_unstable(const struct clr_history *history, struct clr_location_history *location,
                          struct element *element)
{
    if (element->state != UNSTABLE && history->replays >= EARLY_REPLAYS)
        location->late_elements++;
    *element = (struct element){.state = UNSTABLE, .deviation = element->deviation};
}

void clr_note_instability(struct clr_history *history, const struct clr_observation *observation)
{
    struct clr_location_history *location = clr_history_at(history, observation->location);
    size_t count = count_elements(observation);
    g_autofree struct element *elements = load_elements(location, count);
    struct group all = {0};
    uint64_t new_values;

    for (size_t i = 0; i < count; i++) {
        if (is_wrong(observation, i)) {
            add_to_group(&all, observation, i);
            mark_unstable(history, location, &elements[i]);
        }
    }
    location->varies = true;
    location->values_vary |= all.difference != 0;
    location->own_distance = fmax(location->own_distance, all.distance);
    new_values = all.difference ? count_new_values(observation) : 0;
    location->own_new_values = MAX(location->own_new_values, new_values);
    if (has_room(history, location))
        store_elements(history, location, elements, count);
}

/* Whether all of the location had the expected values in one of the candidate's replays. */
static bool has_been_equal(const struct clr_history *history,
                           const struct clr_location_history *location)
{
    return location->differing_replays <= history->replays;
}

/* Gives an element that has differed in each earlier replay, and does again, its new state. */
static enum element_state follow_values(struct element old, struct element new,
                                        bool against_recording)
{
    if (old.state != STEADY)
        return old.state;
    if (old.expected != new.expected)
        return BOTH_CHANGE;
    if (old.actual == new.actual)
        return STEADY;
    return against_recording ? UNSTABLE : CANDIDATE_VARIES;
}

static void follow_wrong_element(const struct clr_history *history,
                                 struct clr_location_history *location,
                                 const struct clr_observation *observation, struct element *element,
                                 size_t index)
{
    struct element new = {
        .state = STEADY,
        .actual = (uint8_t)hash_at(observation, observation->arrays.actual, index),
        .expected = (uint8_t)hash_at(observation, observation->arrays.expected, index),
        .deviation = element->deviation,
    };

    if (has_been_equal(history, location) || (element->state == EQUAL && location->tracked_replays))
        new.state = UNSTABLE;
    else if (element->state != EQUAL)
        new.state = (uint8_t)follow_values(*element, new, observation->against_recording);
    if (new.state == UNSTABLE)
        mark_unstable(history, location, element);
    else
        *element = new;
}

/* Adds this replay to the history of each element, and sorts the differing ones by their state. */
static void follow_elements(const struct clr_history *history,
                            struct clr_location_history *location,
                            const struct clr_observation *observation, struct element *elements,
                            struct group groups[STATES])
{
    bool was_equal = has_been_equal(history, location);

    for (size_t i = 0; i < count_elements(observation); i++) {
        struct element *element = &elements[i];
        float deviation = 0;
        struct group *group;

        if (is_wrong(observation, i)) {
            deviation = (float)deviation_at(observation, i);
            follow_wrong_element(history, location, observation, element, i);
            add_to_group(&groups[element->state], observation, i);
        } else if (element->state != EQUAL) {
            mark_unstable(history, location, element);
        }
        if (!location->tracked_replays)
            element->deviation = deviation;
        group = &groups[element->state];
        group->drift = fmax(group->drift, fabsf(deviation - (was_equal ? 0 : element->deviation)));
    }
    location->tracked_replays++;
}

/* Against a recording, the candidate's replays are all that shows what varies. */
static void trust_candidate(const struct clr_history *history,
                            struct clr_location_history *location, const struct element *elements,
                            size_t count, struct group all)
{
    /* The digest is 0 for the recorded values, in any order. */
    location->values_vary |=
        (location->differing_replays > 1 && location->values_digest != all.difference) ||
        (has_been_equal(history, location) && all.difference);
    location->values_digest = all.difference;
    location->own_distance = fmax(location->own_distance, all.drift);
    for (size_t i = 0; i < count && !location->varies; i++)
        location->varies = elements[i].state == UNSTABLE;
}

static enum clr_ruling undecided(const char **cause, const char *text)
{
    *cause = text;
    return CLR_RULED_UNDECIDED;
}

#define REORDERED "the same values stand in another order, which may be that of atomic operations"

/* The trusted driver has always given the same here, but the kernel has atomics, and a driver may
 * run its work-items in one fixed order. */
static enum clr_ruling rule_with_atomics(const struct group groups[STATES], struct group all,
                                         struct group suspects, const char **cause)
{
    if (!suspects.count)
        return CLR_RULED_OCCASIONAL;
    if (!all.difference)
        return undecided(cause, REORDERED);
    if (groups[CANDIDATE_VARIES].count + groups[UNSTABLE].count)
        return undecided(cause, CLR_ONLY_CANDIDATE_VARIES);
    return CLR_RULED_WRONG;
}

/* Some elements vary on the trusted driver. The suspects have differed in each replay. */
static enum clr_ruling rule_with_race(const struct clr_location_history *location, bool is_real,
                                      struct group steady, struct group all, struct group suspects,
                                      const char **cause)
{
    bool only_order_varies = !location->values_vary;
    bool may_be_rounding = is_real && DISTANCE_FACTOR * steady.distance < steady.magnitude;

    /* Suspects that trade their values with unstable elements are part of the same race. */
    if (!all.difference && suspects.count && !suspects.difference)
        return undecided(cause, REORDERED);
    if (!all.difference)
        return CLR_RULED_UNSTABLE;
    if ((only_order_varies && suspects.count) ||
        all.distance > DISTANCE_FACTOR * fmax(location->own_distance, all.drift) ||
        (steady.count > CHANCE_FACTOR * location->late_elements && !may_be_rounding))
        return CLR_RULED_WRONG;
    if (suspects.count)
        return undecided(cause, "they differ in each run, but others in the buffer change between "
                                "runs, and that race may reach these too");
    if (only_order_varies)
        return undecided(cause, "between runs only the order of these values changes, but here "
                                "they are other values");
    if (all.distance > DISTANCE_FACTOR * location->own_distance)
        return undecided(cause, "these values change between runs of the baseline, but far less");
    return CLR_RULED_UNSTABLE;
}

/* Leaves only the wrong elements that are in one of these states. */
static void narrow(const struct clr_observation *observation, const struct element *elements,
                   enum element_state first, enum element_state last)
{
    size_t size = observation->comparator->scalar->size;

    for (size_t i = 0; i < count_elements(observation); i++)
        if (elements[i].state < first || elements[i].state > last)
            memset(observation->wrong + i * size, 0, size);
}

static enum clr_ruling rule_on_elements(struct clr_history *history,
                                        struct clr_location_history *location,
                                        const struct clr_observation *observation,
                                        const char **cause)
{
    size_t count = count_elements(observation);
    g_autofree struct element *elements = load_elements(location, count);
    struct group groups[STATES] = {0};
    struct group suspects;
    struct group all;
    enum clr_ruling ruling = CLR_RULED_WRONG;

    follow_elements(history, location, observation, elements, groups);
    store_elements(history, location, elements, count);
    suspects = join(groups[STEADY], join(groups[BOTH_CHANGE], groups[CANDIDATE_VARIES]));
    all = join(suspects, groups[UNSTABLE]);
    if (observation->against_recording)
        trust_candidate(history, location, elements, count, all);
    if (location->varies)
        ruling = rule_with_race(location, observation->comparator->is_real, groups[STEADY], all,
                                suspects, cause);
    else if (observation->uses_atomics)
        ruling = rule_with_atomics(groups, all, suspects, cause);
    if (ruling == CLR_RULED_UNSTABLE && all.difference && !observation->against_recording &&
        count_new_values(observation) > NEW_VALUES_FACTOR * location->own_new_values)
        ruling = undecided(cause, "between runs of the baseline these are mostly the same values "
                                  "in another order, but here far more of them are new");
    if (suspects.count && ruling != CLR_RULED_UNSTABLE)
        narrow(observation, elements, STEADY, groups[STEADY].count ? STEADY : CANDIDATE_VARIES);
    return ruling;
}

enum clr_ruling clr_rule_on_difference(struct clr_history *history,
                                       const struct clr_observation *observation,
                                       const char **cause)
{
    struct clr_location_history *location = clr_history_at(history, observation->location);

    location->differing_replays++;
    if (!location->varies && !observation->uses_atomics && !observation->against_recording)
        return has_been_equal(history, location) ? CLR_RULED_OCCASIONAL : CLR_RULED_WRONG;
    if (!has_room(history, location))
        return undecided(cause, "too much differs to follow it all from run to run");
    return rule_on_elements(history, location, observation, cause);
}
