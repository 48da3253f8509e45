/* Atoms of a union of MDCT bases, and books of them.
 *
 * With hop L (half the window), frame p starts at sample pL − L/2, and for u = 0 … 2L−1 its atom at
 * bin k is  sqrt(2/L) · sin(π(u + ½)/2L) · cos(π/L · (u + (L+1)/2) · (k + ½)),  of unit norm. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SMALLEST_WINDOW = 64, LARGEST_WINDOW = 65536, MOST_SCALES = 11 };

/* A set of windows: powers of two, or-ed together. Scale 0 is the shortest of them. */
typedef uint32_t Windows;
enum { DEFAULT_WINDOWS = 2 * 16384 - 128 };

static inline int windows_count(Windows windows)
{
    return __builtin_popcount(windows);
}

static inline int windows_scale(Windows windows, int window)
{
    return windows_count(windows & ((Windows)window - 1));
}

int windows_at(Windows windows, int scale);

typedef struct {
    int32_t window, frame, bin;
    float amplitude;
} Atom;

/* The atom's first sample, which may lie before the signal's. */
static inline int64_t atom_start(Atom atom)
{
    return (int64_t)atom.frame * (atom.window / 2) - atom.window / 4;
}

/* Of the atom's centre. */
static inline double atom_time_s(Atom atom, int rate)
{
    return (atom.frame + 0.5) * atom.window / 2 / rate;
}

static inline double atom_frequency_hz(Atom atom, int rate)
{
    return (atom.bin + 0.5) * rate / atom.window;
}

/* A view of atoms in the order of choice. */
typedef struct {
    const Atom *atoms;
    size_t count;
} Book;

/* Atoms and summed magnitudes at each scale. */
typedef struct {
    double atoms[MOST_SCALES], amplitude[MOST_SCALES];
} ScaleTotals;

void book_add_totals(Book book, Windows windows, ScaleTotals *totals);

/* The scale amplitude repartition: each scale's share of the summed magnitudes, or all zeros. */
void scale_totals_sar(const ScaleTotals *totals, double sar[MOST_SCALES]);
