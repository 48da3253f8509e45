/* Statistics of a pitch contour, which tell a speaking voice from a singing one, and both from
 * cries and calls. Speech glides through a narrow range and breaks off several times a second;
 * song holds its notes, or wavers round them. */
#pragma once

enum { CONTOUR_BASE_HZ = 200, CONTOUR_COLUMNS = 34 };

typedef struct {
    float note;     /* in semitones above CONTOUR_BASE_HZ */
    float strength; /* from 0 to 1: the share of the spectrum's ripple that is harmonic */
    float level;    /* the natural logarithm of the power */
} Pitch;

/* Writes CONTOUR_COLUMNS values for at least one pitch, at steps of about 16 ms. */
void contour_describe(const Pitch *contour, int count, float *out);
