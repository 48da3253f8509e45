/* A trained model: everything that labelling new audio needs. It is immutable once made, and may
 * be shared between threads. */
#pragma once

#include "src/classify/classifier.h"
#include "src/features/extractor.h"

typedef struct {
    FeatureSpec spec;
    char *kind;         /* the classifier's name */
    GPtrArray *classes; /* names */
    Classifier *classifier;
    Dictionary *dictionary; /* or NULL */
    bool own_dictionary;    /* each clip was coded with its own class's atoms alone */
    GArray *heard;          /* Hash: the content of each training recording, sorted */
    size_t training_rows;
    Extractor *extractor; /* without a store; NULL if the model cannot take plain audio */
} Model;

/* Takes `classifier` and `dictionary`, and copies the names. */
Model *model_new(const FeatureSpec *spec, const char *kind, const GPtrArray *classes,
                 Classifier *classifier, Dictionary *dictionary, bool own_dictionary);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* Adds to `heard`; only for a model that is not yet shared. */
void model_add_heard(Model *model, const Hash *contents, size_t count);
bool model_has_heard(const Model *model, Hash content);

GVariant *model_pack(const Model *model);
/* `origin` names the bytes in errors. */
Model *model_unpack(GVariant *packed, const char *origin, GError **error);

/* For the keys of what it has labelled. It also changes with FRAMING_VERSION. */
Hash model_hash(const Model *model);

/* The model file: a signature, the format's version, a checksum and the packed model. */
GBytes *model_to_bytes(const Model *model);
Model *model_from_bytes(GBytes *bytes, const char *origin, GError **error);
Model *model_read(const char *path, GError **error);
bool model_write(const Model *model, const char *path, GError **error);

/* setting, value */
Table *model_table(const Model *model);
