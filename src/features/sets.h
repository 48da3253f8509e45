/* The feature sets, and specs that join several of them. */
#pragma once

#include "src/features/frame.h"

/* Gets a signal that a set has decomposed on the default bases, under a lasting name. */
typedef void BookFn(void *data, const char *name, const float *samples, size_t count, Book book);

typedef struct {
    const char *name, *summary;
    int version;       /* part of the cache key: raise it when the values change */
    unsigned settings; /* those that the values depend on, besides the rate and the span */
    bool short_frames; /* a row for each --frame samples, and not for each span */
    bool uses_book;    /* it runs the pursuit */
    bool fitted;       /* it needs a dictionary, learned from the training clips */
    int context;       /* the neighbouring frames that it needs on each side */
    Rows *(*new_rows)(const Analyser *analyser);
    /* Appends the frame's row, or its short frames' rows. Every value is finite. */
    void (*extract)(Frame *frame, const Settings *settings, Rows *rows);
    /* For the inspector: the books that it uses, other than frame_book's. May be NULL. */
    void (*own_books)(Frame *frame, BookFn *take, void *data);
} FeatureSet;

const FeatureSet *feature_set_at(size_t index); /* NULL past the last */

/* The names that a spec may hold, aliases such as `best` too. Free the array alone. */
const char **feature_set_names(void);

/* Features that a user brought in. The store has them under imported_key. */
typedef struct {
    char *name;
    Hash content;
} Imported;

Hash imported_key(Hash content, Hash clip);

/* Part of every set's cache key: raise it when frames are cut, levelled or decomposed otherwise. */
enum { FRAMING_VERSION = 2 };

enum { MOST_JOINED = 8, LONGEST_SPEC = 160 };

typedef struct {
    const FeatureSet *set; /* NULL for imported features */
    Hash imported;
} FeaturePart;

/* A plain value, which may be copied. */
typedef struct {
    char name[LONGEST_SPEC]; /* as typed */
    FeaturePart parts[MOST_JOINED];
    int count;
    Settings settings; /* with the context resolved */
} FeatureSpec;

/* `text` is like "sar+scc". `imported` is NULL or an array of Imported. */
bool feature_spec_parse(const char *text, const Settings *settings, const GArray *imported,
                        FeatureSpec *spec, GError **error);

/* What any of its sets has. `name` and the functions are NULL; `settings` holds the rate, span and
 * context too; `version` changes with any set's. */
FeatureSet feature_spec_traits(const FeatureSpec *spec);
bool feature_spec_is_imported(const FeatureSpec *spec);

/* The samples from one row to the next. */
double feature_spec_hop(const FeatureSpec *spec);

Hash feature_spec_hash(const FeatureSpec *spec);
