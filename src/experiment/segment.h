/* Labels a recording of any length, in constant memory. docs/timelines.md gives the method. */
#pragma once

#include "src/experiment/model.h"
#include "src/experiment/stretches.h"
#include "src/formats/timeline.h"

/* It borrows the model, which needs an extractor, and may be shared between threads. */
typedef struct Segmenter Segmenter;

Segmenter *segmenter_new(const Model *model, SegmentSettings settings);
void segmenter_free(Segmenter *segmenter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segmenter, segmenter_free)

/* Names all that a timeline depends on, but for the audio. */
Hash segmenter_key(const Segmenter *segmenter);

typedef struct {
    Survey survey;
    GBytes *outline;    /* see outline.h */
    Timeline *timeline; /* from 0 to the last sample, without gaps */
} Segmentation;

void segmentation_clear(Segmentation *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Segmentation, segmentation_clear)

/* Decodes the whole recording once. With a NULL segmenter, the timeline stays empty. */
bool segment_source(const Segmenter *segmenter, const Source *source, Segmentation *found,
                    Task *task, GError **error);

/* One label for all of a recording: a class of the model, which owns it, or "silence". */
bool classify_source(const Model *model, const Source *source, const char **label,
                     double *confidence, Task *task, GError **error);
