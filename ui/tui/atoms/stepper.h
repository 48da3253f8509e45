/* Stepping through a decomposition, which books and OMP codes share: the keys, the animation, jumps
 * and the decay curve. A view that steps has a Stepper first in its struct. */
#pragma once

#include "ui/tui/view.h"

typedef struct Stepper Stepper;

/* Where a step stands. Both rise with the step; a filter makes them rise by leaps. */
typedef struct {
    size_t atoms;
    double srr_db; /* NAN for silence */
} Reading;

typedef struct {
    Reading (*read)(const Stepper *stepper, size_t step);
    void (*moved)(Stepper *stepper);
    void (*go_to_time)(Stepper *stepper, double seconds);
} StepperOps;

struct Stepper {
    View view;
    const StepperOps *ops;
    size_t step, steps; /* 0 is before the first atom */
    double glide;       /* the animation's step */
};

/* These stop the animation. */
void stepper_go(Stepper *stepper, size_t step);
void stepper_step(View *view, Key key);
void stepper_ask_jump(View *view, Key key);

void stepper_animate(View *view, Key key);
void stepper_tick(View *view, double elapsed_s);

/* Rows for a table of bindings. */
// clang-format off
#define STEPPER_BINDING_STEP {", .", "step", "one atom back or forth", stepper_step, NULL}
#define STEPPER_BINDINGS_FURTHER \
    {"a", "animate", "add the atoms one after another; again to pause", stepper_animate, NULL}, \
    {"J", "jump", "to an atom (37), an SRR (8dB) or a time (1.5s, 2:05)", stepper_ask_jump, NULL}, \
    {"< >", "ten", "ten atoms back or forth", stepper_step, NULL}, \
    {"{ }", NULL, "one decibel back or forth", stepper_step, NULL}
// clang-format on

/* "SRR 8.40 dB  atom 37 of 412"; the caller frees it. */
char *stepper_status(const Stepper *stepper);

/* The residual's level against the number of atoms, with a cursor at the step. */
void stepper_add_decay(const Stepper *stepper, Figure *figure, bool labelled);
