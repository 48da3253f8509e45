/* Marks each period of a voice, and every few milliseconds where there is none. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    int at, length; /* samples: its centre, and how far it is to the next */
    bool voiced;    /* `length` is then the period */
    float level;    /* the RMS around it, under about 1 kHz */
} Pulse;

/* Pulse, in order. None lies within two of the longest periods of either end. */
GArray *pulses_find(const float *samples, size_t count, int rate);
