/* One frame of audio, without DC and at unit RMS, and the analyses that feature sets share.
 * Each analysis is made when it is first asked for. A Frame belongs to one thread at a time. */
#pragma once

#include "src/base/task.h"
#include "src/features/settings.h"
#include "src/sparse/dictionary.h"
#include "src/sparse/pursuit.h"

/* What all the frames of one extraction share. It may be used from any thread. */
typedef struct Analyser Analyser;

/* `dictionary` may be NULL, and must outlive the analyser. */
Analyser *analyser_new(const Settings *settings, const Dictionary *dictionary);
void analyser_free(Analyser *analyser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analyser, analyser_free)
const Settings *analyser_settings(const Analyser *analyser);
const Dictionary *analyser_dictionary(const Analyser *analyser);

/* The object that `make` returned when it was first passed here, such as a feature set's plan. */
typedef void *PlanFn(const Analyser *analyser);
const void *analyser_plan(Analyser *analyser, PlanFn *make, GDestroyNotify destroy);

typedef struct Frame Frame;

/* Takes at most `span` samples. Give the frame back with frame_release. */
Frame *frame_take(Analyser *analyser, const float *samples, size_t count, Task *task);
void frame_release(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_release)

Analyser *frame_analyser(const Frame *frame);

/* `*count` is under the span only for a clip that is. Zeros follow, up to the span. */
const float *frame_samples(const Frame *frame, size_t *count);

/* Before it was brought to unit RMS, in dB of full scale; −INFINITY for digital silence. */
float frame_level_db(const Frame *frame);

/* The pursuit on the eight default bases, valid until the next call. */
Book frame_book(Frame *frame, Depth depth);

/* A pursuit on the same bases that a feature set may start on a signal of its own. */
Pursuit *frame_spare_pursuit(Frame *frame);

/* MFCCs with window 512, hop 256 and 40 bands: at least one row. */
const Rows *frame_cepstra(Frame *frame);

/* The OMP code of each short frame, of which there is at least one; all zeros once the task is
 * cancelled. */
const Rows *frame_codes(Frame *frame);
