/* How a dataset uses a dictionary's atoms. A large one is sampled: clips evenly through each class,
 * and of each its start, so that the classes get equal time. Frames 40 dB under a clip's loudest
 * are left out. A Usage is immutable. */
#pragma once

#include "src/base/task.h"
#include "src/experiment/corpus.h"
#include "src/sparse/dictionary.h"

enum { USAGE_MOST_CLIPS = 1000, USAGE_MOST_SAMPLES = 20000000 };

/* Of one atom, by one clip. */
typedef struct {
    int atom, frames; /* that chose it */
    int best_frame;   /* where its coefficient is greatest */
    float best_size;  /* that magnitude */
} Use;

typedef struct {
    const Item *item;
    int frames;
    GArray *uses; /* Use, in the order of the atoms */
} UserClip;

typedef struct {
    Corpus *corpus;
    GArray *clips; /* UserClip */
    size_t frames; /* in all of them */
    int atoms;
    double *rates; /* [atom][class]: the share of the class's frames that chose the atom */
} Usage;

/* Takes the corpus, also on failure. A clip that cannot be read gets a failure notice. */
Usage *usage_measure(const Dictionary *dictionary, int sparsity, Corpus *corpus, Task *task,
                     GError **error);
Usage *usage_ref(Usage *usage);
void usage_unref(Usage *usage); /* takes NULL */

typedef struct {
    double rate;   /* the mean over the classes */
    int favourite; /* the class that uses the atom most, or −1 if none does */
    double share;  /* that class's part of the rates' sum */
} Preference;

Preference usage_preference(const Usage *usage, int atom);

const Use *user_clip_use(const UserClip *clip, int atom); /* or NULL */
