/* Two filtered copies of a sound, for the pursuit. Both end at the top of the telephone's band, so
 * that nothing above it can matter. */
#pragma once

#include "src/features/sound.h"

typedef enum {
    VIEW_EQUALISED, /* with the slopes of its mean spectrum halved: the strongest sounds */
    VIEW_LEVELLED,  /* equally loud at every time and frequency: the faint ones as well */
    VIEWS
} View;

enum { VIEW_TOP_HZ = 3600 };

/* It is immutable, and may be shared between threads. */
typedef struct Viewer Viewer;

Viewer *viewer_new(int rate);
void viewer_free(Viewer *viewer);

/* The share of the spectrum that the views fill. */
double viewer_bandwidth(const Viewer *viewer);

/* [VIEWS][sound.count] samples. */
Floats *viewer_filter(const Viewer *viewer, Sound sound);
