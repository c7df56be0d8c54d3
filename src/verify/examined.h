/* Where the values alone do not tell a difference's kind, the candidate's replay leaves a doubt in
 * the history. The trusted driver then examines the launch: it runs it again in ways that OpenCL
 * allows any driver, and notes how far each number moves. The candidate's next replay is judged by
 * that. Against a recording the candidate examines itself, on whole replays. */
#ifndef CLR_VERIFY_EXAMINED_H
#define CLR_VERIFY_EXAMINED_H

#include "verify/history.h"
#include "verify/rounding.h"

/* The ways in which a launch is run again. */
enum clr_experiment {
    CLR_EXPERIMENT_REPEAT,
    CLR_EXPERIMENT_NUDGE,   /* Its real inputs change by a few ULP, and math functions err. */
    CLR_EXPERIMENT_UNFUSE,  /* No product is fused with a sum. */
    CLR_EXPERIMENT_REVERSE, /* Its work-items run in the opposite order. */
    CLR_EXPERIMENT_FILL,    /* Its local and private memory starts with other bytes. */
    CLR_EXPERIMENTS
};

/* It holds no pointers, since it passes from one worker to the next. */
struct clr_doubt {
    struct clr_fields fields;
    uint64_t size;
    uint64_t number; /* This one has no excuse, and is that far off. */
    double error;
    uint8_t is_provisional; /* All have an excuse, which the examination may take away. */
    uint8_t is_lone;        /* One bit differs, in a kernel whose only freedom is to fuse. */
    uint8_t is_imprecise;   /* The candidate's kernel calls imprecise functions. */

    /* The examination sets the rest. */
    uint8_t is_examined;
    uint8_t freedom;         /* This is the most of all kernels that the array has come through. */
    uint8_t has_real_inputs; /* Nudges have changed a buffer. */
    uint8_t has_blurred;     /* Each imprecise function has been made to err. */
    uint8_t has_one_group;   /* No launch with atomics has had more. */
    uint8_t has_run[CLR_EXPERIMENTS], has_moved[CLR_EXPERIMENTS];
    uint8_t order_changes_values; /* Repeating or reversing does more than to permute elements. */
    double order_distance;        /* It has moved no number further. */
};

struct clr_sensitivity {
    uint16_t spread;      /* These are the upper bits of a double: how far nudges have moved it. */
    uint16_t experiments; /* It has a bit for each that has moved it. */
};

struct clr_examined {
    struct clr_doubt doubt;
    struct clr_sensitivity *numbers; /* It is NULL until the examination starts. */
};

/* Returns false unless the location has a doubt about an array of that size. */
bool clr_examined_load(struct clr_examined *examined, const struct clr_history *history,
                       struct clr_location location, size_t size);
void clr_examined_store(const struct clr_examined *examined, struct clr_history *history,
                        struct clr_location location);
void clr_examined_clear(struct clr_examined *examined);

/* Notes what differs between the results of a plain run and of an experiment. */
void clr_examined_note(struct clr_examined *examined, enum clr_experiment experiment,
                       const unsigned char *plain, const unsigned char *changed);

/* Forgets all that the experiments have shown. */
void clr_examined_forget(struct clr_examined *examined);

/* Returns how far nudges have moved each number, as an array to free, or NULL if none have run. */
double *clr_examined_moves(const struct clr_examined *examined);

/* What the examination makes of a number that is so far off. */
enum clr_excuse clr_examined_excuse(const struct clr_examined *examined, size_t number,
                                    double error);

#endif
