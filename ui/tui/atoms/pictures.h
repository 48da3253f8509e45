/* The panels that the views of atoms are made of. All this may be used from any thread. */
#pragma once

#include "src/inspect/selection.h"
#include "ui/tui/atoms/lens.h"

enum { OUTLINE_BINS = 2048 };

extern const char *const voice_labels[VOICE_COUNT]; /* short enough for a margin */

/* A passage, whose samples are those in view, with its axes. */
typedef struct {
    Passage passage;
    Axis time, frequency;
} Scope;

Scope scope_of(Selection *selection, size_t atoms, Lens lens);

/* The boxes of the atoms in view, less those that would hide behind others. */
GArray *map_boxes(const Scope *scope);

void panel_add_moment(Panel *panel, double seconds); /* a cursor, unless that is NAN */
void panel_add_outline(Panel *panel, const Outline *outline, Voice voice, double rate);

/* `boxes` and `chosen` may be NULL. */
void figure_add_map(Figure *figure, const Scope *scope, const GArray *boxes, const Atom *chosen,
                    double cursor_s, double weight);

/* A panel on the time axis, with the signal's range whatever the voice. `outline` may be NULL. A
 * weight under 1 stands for a single line of text. */
void figure_add_voice(Figure *figure, const Scope *scope, const Outline *outline, Voice voice,
                      double cursor_s, double weight);

void figure_add_scales(Figure *figure, Windows windows, const double *sar, bool labelled);

/* A waveform, and its spectrum in dB under its peak. */
void figure_add_samples(Figure *figure, const float *samples, size_t count, int rate,
                        bool labelled);
void figure_add_spectrum(Figure *figure, const float *samples, size_t count, int rate,
                         bool labelled);

/* The atom's `window` samples, at its amplitude; the caller frees them. */
float *atom_samples(const Bases *bases, Atom atom);

/* "128" or "16k". */
typedef struct {
    char text[12];
} WindowName;
WindowName window_name(int window);
