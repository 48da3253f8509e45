/* The design of an experiment: how a corpus's items become takes, with noise, mixtures and
 * augmentation. Nothing that is added to a take depends on its label or comes from across the
 * split, but that mixtures and singing are of named classes. */
#pragma once

#include "src/experiment/split.h"
#include "src/experiment/takes.h"

/* Beyond clip.h's AUGMENT_ flags. */
enum {
    AUGMENT_NOISE = AUGMENT_ALL + 1, /* faint: white, pink, or from the noise recordings */
    AUGMENT_MIX = 2 * AUGMENT_NOISE, /* another recording of the same class */
    AUGMENT_CUT = 2 * AUGMENT_MIX,   /* into short pieces, each altered in its own way */
    AUGMENT_SING =
        2 * AUGMENT_CUT, /* some of the class speech is sung, and joins the class music */
    AUGMENT_EVERY = 2 * AUGMENT_SING - 1,
};

typedef struct {
    const char *typed;
    double snr_db; /* INFINITY is clean, and −INFINITY is the noise alone */
} Level;

/* Whether any of a GArray of Level, which may be NULL, is not clean. */
bool levels_have_noise(const GArray *levels);

typedef struct {
    uint64_t seed;
    NoiseKind noise;
    const Corpus *noise_corpus;    /* for NOISE_RECORDED */
    const GArray *training_levels; /* Level; NULL is clean */
    const char *mix;               /* such as "speech+music", or NULL */
    double mix_db[2];              /* how far the first class is above the second: from, to */
    const char *detect;            /* a class, or NULL */
    unsigned augment;
    int copies;          /* augmented ones, for each training clip */
    double excerpt_s[2]; /* the lengths that test clips are cut into: from, to; 0 for whole clips */
} Conditions;

typedef struct {
    const Split *split;
    Conditions conditions;
    GPtrArray *classes;      /* the names that takes are labelled with */
    int *labels;             /* for each of the corpus's classes */
    int mixed[2], mix_label; /* the corpus's classes that are mixed; −1 without a mix */
    int speech, music; /* the corpus's classes that are sung, and joined; −1 without singing */
} Design;

/* The split and what the conditions point to must outlive the design. */
Design *design_new(const Split *split, Conditions conditions, GError **error);
void design_free(Design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Design, design_free)

/* The draws for one purpose, which depend on the seed and the clip alone. */
Random design_random(const Design *design, const char *purpose, const Clip *clip);

typedef enum { SIDE_TRAINING, SIDE_TEST } Side;

/* A usage error if some fold has no noise recording on this side, and `levels` or the augmentation
 * need one. design_new checks the training side; test levels must pass before their takes are made.
 */
bool design_check_noise(const Design *design, Side side, const GArray *levels, GError **error);

/* One side's clips and mixtures, as they are. */
GArray *design_clean_takes(const Design *design, size_t fold, Side side);

/* Each clean take at each of `levels`, in turn. */
GArray *design_noisy_takes(const Design *design, size_t fold, Side side, const GArray *levels);

/* The training side at the training levels, with its augmented copies. */
GArray *design_training_takes(const Design *design, size_t fold);

/* Such as "5 folds, split by group, trained with noise"; the caller frees it. */
char *design_describe(const Design *design);
