#include "src/experiment/model.h"

#include "src/base/pack.h"
#include "src/base/staged.h"

#include <glib/gstdio.h>
#include <string.h>

/* The spec as typed; its sets and their versions; the settings by name; the classifier's kind; the
 * classes; the classifier; the dictionary; own_dictionary; heard; training_rows. */
#define PACKED_MODEL "(aya(sitt)a{sd}saayvmvba(tt)t)"

enum { FILE_VERSION = 1, MOST_FILE_BYTES = 1 << 30 };
static const char SIGNATURE[16] = "atomscope model\n";

typedef struct {
    char signature[sizeof SIGNATURE];
    uint64_t version, checksum_low, checksum_high; /* little-endian */
} FileHeader;

Model *model_new(const FeatureSpec *spec, const char *kind, const GPtrArray *classes,
                 Classifier *classifier, Dictionary *dictionary, bool own_dictionary)
{
    Model *model = g_new(Model, 1);
    *model = (Model){.spec = *spec,
                     .kind = g_strdup(kind),
                     .classes = g_ptr_array_new_with_free_func(g_free),
                     .classifier = classifier,
                     .dictionary = dictionary,
                     .own_dictionary = own_dictionary,
                     .heard = g_array_new(false, false, sizeof(Hash))};
    for (size_t c = 0; c < classes->len; c++)
        g_ptr_array_add(model->classes, g_strdup(classes->pdata[c]));
    if (!own_dictionary && !feature_spec_is_imported(spec))
        model->extractor = extractor_new(spec, dictionary, NULL);
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    extractor_free(model->extractor);
    g_free(model->kind);
    g_ptr_array_unref(model->classes);
    classifier_free(model->classifier);
    dictionary_free(model->dictionary);
    g_array_unref(model->heard);
    g_free(model);
}

static int compare_hashes(const void *a, const void *b)
{
    const Hash *x = a, *y = b;
    return x->low != y->low ? (x->low > y->low) - (x->low < y->low)
                            : (x->high > y->high) - (x->high < y->high);
}

void model_add_heard(Model *model, const Hash *contents, size_t count)
{
    g_array_append_vals(model->heard, contents, (unsigned)count);
    g_array_sort(model->heard, compare_hashes);
    Hash *heard = (Hash *)(void *)model->heard->data;
    unsigned kept = 0;
    for (size_t i = 0; i < model->heard->len; i++)
        if (!kept || !hash_equal(heard[i], heard[kept - 1]))
            heard[kept++] = heard[i];
    g_array_set_size(model->heard, kept);
}

bool model_has_heard(const Model *model, Hash content)
{
    return g_array_binary_search(model->heard, &content, compare_hashes, NULL);
}

static GVariant *pack_parts(const FeatureSpec *spec)
{
    GVariantBuilder parts;
    g_variant_builder_init(&parts, G_VARIANT_TYPE("a(sitt)"));
    for (int i = 0; i < spec->count; i++) {
        const FeaturePart part = spec->parts[i];
        g_variant_builder_add(&parts, "(sitt)", part.set ? part.set->name : "",
                              part.set ? part.set->version : 0, part.imported.low,
                              part.imported.high);
    }
    return g_variant_builder_end(&parts);
}

GVariant *model_pack(const Model *model)
{
    GVariantBuilder settings;
    g_variant_builder_init(&settings, G_VARIANT_TYPE("a{sd}"));
    for (Setting s = 0; s < SETTING_COUNT; s++)
        g_variant_builder_add(&settings, "{sd}", setting_table[s].option,
                              model->spec.settings.of[s]);
    return g_variant_new("(^ay@a(sitt)a{sd}s@aayvmvb@a(tt)t)", model->spec.name,
                         pack_parts(&model->spec), &settings, model->kind,
                         g_variant_new_bytestring_array((const char *const *)model->classes->pdata,
                                                        model->classes->len),
                         classifier_pack(model->classifier),
                         model->dictionary ? dictionary_pack(model->dictionary) : NULL,
                         model->own_dictionary,
                         g_variant_new_fixed_array(G_VARIANT_TYPE("(tt)"), model->heard->data,
                                                   model->heard->len, sizeof(Hash)),
                         (guint64)model->training_rows);
}

static bool fail_damaged(GError **error, const char *origin)
{
    return fail(error, "%s: the model is damaged", origin);
}

static bool unpack_spec(GVariant *packed, const char *origin, FeatureSpec *spec, GError **error)
{
    g_autoptr(GVariant) parts = g_variant_get_child_value(packed, 1);
    g_autoptr(GVariant) stored = g_variant_get_child_value(packed, 2);
    Settings settings = settings_default();
    for (Setting s = 0; s < SETTING_COUNT; s++) {
        g_variant_lookup(stored, setting_table[s].option, "d", &settings.of[s]);
        if (!setting_allows(s, settings.of[s]))
            return fail_damaged(error, origin);
    }
    const size_t count = g_variant_n_children(parts);
    if (count > MOST_JOINED)
        return fail_damaged(error, origin);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) imported = g_array_new(false, false, sizeof(Imported));
    char stand_ins[MOST_JOINED][2];
    int versions[MOST_JOINED] = {0};
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = NULL;
        Imported set = {.name = stand_ins[i]};
        g_variant_get_child(parts, i, "(sitt)", &name, &versions[i], &set.content.low,
                            &set.content.high);
        g_snprintf(set.name, sizeof stand_ins[i], "%c", (char)('0' + i));
        if (!*name)
            g_array_append_val(imported, set);
        g_string_append_printf(text, "%s%s", i ? "+" : "", *name ? name : set.name);
    }
    if (!feature_spec_parse(text->str, &settings, imported, spec, NULL) ||
        spec->count != (int)count)
        return fail(error, "%s: this atomscope does not have the model's features", origin);
    for (int i = 0; i < spec->count; i++)
        if (spec->parts[i].set && spec->parts[i].set->version != versions[i])
            return fail(error, "%s: the model needs version %d of the feature set %s, not %d",
                        origin, versions[i], spec->parts[i].set->name, spec->parts[i].set->version);
    g_autofree char *typed = NULL;
    g_variant_get_child(packed, 0, "^ay", &typed);
    g_strlcpy(spec->name, typed, sizeof spec->name);
    return true;
}

static bool dictionary_suits(const Dictionary *dictionary, const FeatureSpec *spec, size_t classes,
                             bool own_dictionary)
{
    if (!feature_spec_traits(spec).fitted)
        return !dictionary && !own_dictionary;
    const Settings *settings = &spec->settings;
    return dictionary && dictionary->atoms->columns == settings_int(settings, SETTING_FRAME) &&
           dictionary->atoms->count >= (size_t)settings_int(settings, SETTING_SPARSITY) &&
           (!own_dictionary || dictionary->classes->len == classes);
}

Model *model_unpack(GVariant *packed, const char *origin, GError **error)
{
    if (!packed || !g_variant_is_of_type(packed, G_VARIANT_TYPE(PACKED_MODEL))) {
        fail_damaged(error, origin);
        return NULL;
    }
    FeatureSpec spec;
    if (!unpack_spec(packed, origin, &spec, error))
        return NULL;
    g_autofree char *kind = NULL;
    g_autoptr(GVariant) names = NULL, packed_classifier = NULL, packed_dictionary = NULL;
    g_autoptr(GVariant) heard = NULL;
    gboolean own;
    guint64 training_rows;
    g_variant_get(packed, "(***s@aayvmvb@a(tt)t)", NULL, NULL, NULL, &kind, &names,
                  &packed_classifier, &packed_dictionary, &own, &heard, &training_rows);
    const size_t count = g_variant_n_children(names);
    g_autoptr(Classifier) classifier = classifier_unpack(packed_classifier);
    g_autoptr(Dictionary) dictionary = dictionary_unpack(packed_dictionary);
    if (!classifier || classifier_classes(classifier) != (int)count ||
        !dictionary_suits(dictionary, &spec, count, own)) {
        fail_damaged(error, origin);
        return NULL;
    }
    g_auto(GStrv) texts = g_variant_dup_bytestring_array(names, NULL);
    const GPtrArray classes = {(void **)texts, (unsigned)count};
    g_autoptr(Model) model = model_new(&spec, kind, &classes, g_steal_pointer(&classifier),
                                       g_steal_pointer(&dictionary), own);
    size_t heard_count;
    const Hash *contents = g_variant_get_fixed_array(heard, &heard_count, sizeof(Hash));
    model_add_heard(model, contents, heard_count);
    model->training_rows = training_rows;
    g_autoptr(Rows) shape = model->extractor ? extractor_new_rows(model->extractor) : NULL;
    if (shape && shape->columns != classifier_columns(model->classifier)) {
        fail_damaged(error, origin);
        return NULL;
    }
    return g_steal_pointer(&model);
}

static Hash checksum(GBytes *bytes)
{
    return hash_bytes(hash_of("model"), g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

Hash model_hash(const Model *model)
{
    g_autoptr(GBytes) bytes = pack_serialise(model_pack(model));
    return hash_join(checksum(bytes), feature_spec_hash(&model->spec));
}

GBytes *model_to_bytes(const Model *model)
{
    g_autoptr(GBytes) body = pack_serialise(model_pack(model));
    const Hash sum = checksum(body);
    FileHeader header = {.version = GUINT64_TO_LE(FILE_VERSION),
                         .checksum_low = GUINT64_TO_LE(sum.low),
                         .checksum_high = GUINT64_TO_LE(sum.high)};
    memcpy(header.signature, SIGNATURE, sizeof SIGNATURE);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (void *)&header, sizeof header);
    g_byte_array_append(bytes, g_bytes_get_data(body, NULL), (unsigned)g_bytes_get_size(body));
    return g_byte_array_free_to_bytes(bytes);
}

Model *model_from_bytes(GBytes *bytes, const char *origin, GError **error)
{
    FileHeader header = {0};
    const size_t size = g_bytes_get_size(bytes);
    if (size >= sizeof header)
        memcpy(&header, g_bytes_get_data(bytes, NULL), sizeof header);
    if (memcmp(header.signature, SIGNATURE, sizeof SIGNATURE) != 0) {
        fail(error, "%s: not an atomscope model", origin);
        return NULL;
    }
    if (GUINT64_FROM_LE(header.version) > FILE_VERSION) {
        fail(error, "%s: the model was written by a newer atomscope", origin);
        return NULL;
    }
    g_autoptr(GBytes) body = g_bytes_new_from_bytes(bytes, sizeof header, size - sizeof header);
    const Hash sum = {GUINT64_FROM_LE(header.checksum_low), GUINT64_FROM_LE(header.checksum_high)};
    g_autoptr(GVariant) packed = hash_equal(checksum(body), sum) ? pack_parse(body) : NULL;
    return model_unpack(packed, origin, error);
}

Model *model_read(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        fail_errno(error, path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode) || status.st_size > MOST_FILE_BYTES) {
        fail(error, "%s: not an atomscope model, which is a file of at most 1 GiB", path);
        return NULL;
    }
    char *contents;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, error))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(contents, size);
    return model_from_bytes(bytes, path, error);
}

bool model_write(const Model *model, const char *path, GError **error)
{
    g_autoptr(Staged) file = staged_open(path, error);
    if (!file)
        return false;
    g_autoptr(GBytes) bytes = model_to_bytes(model);
    fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), staged_stream(file));
    return staged_commit(file, error);
}

static void put_pair(Table *table, const char *setting, Cell value)
{
    if (!value.text && isnan(value.number))
        return;
    table_put_text(table, setting);
    table_put(table, value);
}

Table *model_table(const Model *model)
{
    Table *table = table_new("setting,value");
    put_pair(table, "features", (Cell){model->spec.name, NAN});
    put_pair(table, "columns", (Cell){NULL, classifier_columns(model->classifier)});
    put_pair(table, "classifier", (Cell){model->kind, NAN});
    for (size_t c = 0; c < model->classes->len; c++)
        put_pair(table, "class", (Cell){model->classes->pdata[c], NAN});
    const Hyper hyper = classifier_hyper(model->classifier);
    Settings used = model->spec.settings;
    used.of[SETTING_COST] = hyper.cost;
    used.of[SETTING_GAMMA] = hyper.gamma;
    used.of[SETTING_SHRINKAGE] = hyper.shrinkage;
    used.of[SETTING_LANDMARKS] = hyper.landmarks;
    const unsigned shown = feature_spec_traits(&model->spec).settings | SETTINGS_TRAINING;
    for (Setting s = 0; s < SETTING_COUNT; s++)
        if (shown & SETTING_BIT(s))
            put_pair(table, setting_table[s].column, (Cell){NULL, used.of[s]});
    put_pair(table, "training_rows", (Cell){NULL, (double)model->training_rows});
    put_pair(table, "training_recordings", (Cell){NULL, model->heard->len});
    return table;
}
