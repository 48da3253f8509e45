#include "ui/command/features_import.h"

#include "db/learned.h"
#include "src/base/path.h"
#include "src/formats/csv.h"
#include "src/formats/npy.h"
#include "src/formats/text.h"
#include "ui/command/inputs.h"

#include <string.h>

char *features_index_path(const char *array)
{
    const size_t length =
        path_has_extension(array, ".npy") ? (size_t)(path_extension(array) - array) : strlen(array);
    return g_strdup_printf("%.*s.index.csv", (int)length, array);
}

/* From each file's name, as the index spells it, to its items. */
static GHashTable *items_by_name(const Corpus *corpus)
{
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < corpus->items->len; i++) {
        const Item *item = corpus_item(corpus, i);
        g_autofree char *name = text_from_bytes(item->name);
        GPtrArray *items = g_hash_table_lookup(files, name);
        if (!items)
            g_hash_table_insert(files, g_steal_pointer(&name), items = g_ptr_array_new());
        g_ptr_array_add(items, (void *)item);
    }
    return files;
}

/* Where spans overlap, the one with the row's label wins. */
static const Item *find_item(const Corpus *corpus, const GPtrArray *items, double time_s,
                             const char *label)
{
    const Item *found = NULL;
    for (size_t i = 0; items && i < items->len; i++) {
        const Item *item = items->pdata[i];
        const bool inside =
            time_s >= item->source.start_s - 1e-6 && time_s < item->source.start_s + item->seconds;
        if (inside && (!found || g_strcmp0(label, corpus->classes->pdata[item->label]) == 0))
            found = item;
    }
    return found;
}

static bool deal_rows(const Corpus *corpus, const Rows *rows, const Table *index,
                      const char *origin, int rate, Features **dealt, GError **error)
{
    g_autoptr(GHashTable) files = items_by_name(corpus);
    for (size_t row = 0; row < rows->count; row++) {
        const char *file = table_get(index, row, "file").text;
        const char *time = table_get(index, row, "time").text;
        const double line = table_get(index, row, "#line").number;
        double time_s = 0;
        if (time && !number_parse("", time, 0, 1e9, &time_s, NULL))
            return fail(error, "%s:%.0f: the time '%s' is not a number of seconds", origin, line,
                        time);
        const GPtrArray *items = file ? g_hash_table_lookup(files, file) : NULL;
        if (!time && items)
            time_s = ((const Item *)items->pdata[0])->source.start_s;
        const Item *item = find_item(corpus, items, time_s, table_get(index, row, "label").text);
        if (!item)
            return fail(error, "%s:%.0f: %s has no clip of '%s' at %g s", origin, line,
                        corpus->name, file ? file : "", time_s);
        Features **own = &dealt[item - corpus_item(corpus, 0)];
        if (!*own)
            *own = features_new(rows_new_like(rows));
        const Place place = {llround((time_s - item->source.start_s) * rate), 0, 0};
        if ((*own)->rows->count &&
            place.start < features_place(*own, (*own)->rows->count - 1).start)
            return fail(error, "%s:%.0f: the rows of '%s' are not in order of time", origin, line,
                        file);
        g_array_append_val((*own)->places, place);
        rows_append((*own)->rows, rows, row, 1);
    }
    return true;
}

static bool save_rows(Call *call, const Corpus *corpus, Features *const *dealt, GError **error)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    g_autofree Hash *keys = g_new0(Hash, corpus->items->len);
    Imported set = {(char *)call_text(call, "as"), hash_of("imported set")};
    for (size_t i = 0; i < corpus->items->len; i++) {
        if (!dealt[i])
            continue;
        GVariant *value = g_variant_ref_sink(features_pack(dealt[i]));
        keys[values->len] = clip_key(&(Clip){.source = corpus_item(corpus, i)->source});
        set.content = hash_bytes(hash_join(set.content, keys[values->len]),
                                 g_variant_get_data(value), g_variant_get_size(value));
        g_ptr_array_add(values, value);
    }
    g_autoptr(GArray) known = imported_list(call->writer, error);
    for (size_t i = 0; known && i < known->len && !call_has(call, "force"); i++) {
        const Imported old = g_array_index(known, Imported, i);
        if (g_str_equal(old.name, set.name) && !hash_equal(old.content, set.content))
            return fail_usage(error, "other features have the name '%s'; --force replaces them",
                              set.name);
    }
    for (size_t i = 0; i < values->len; i++)
        keys[i] = imported_key(set.content, keys[i]);
    if (values->len < corpus->items->len)
        call_warn(call, "the index has no rows for %u of the %u clips of %s",
                  corpus->items->len - values->len, corpus->items->len, corpus->name);
    return known && imported_save(call->writer, set, keys, (GVariant *const *)values->pdata,
                                  values->len, error);
}

static bool check_name(const char *name, GError **error)
{
    g_autofree const char **own = feature_set_names();
    if (!name)
        return fail_usage(error, "--import needs a name for the features: add --as SET");
    if (!*name || strpbrk(name, "+, ") || g_strv_contains(own, name))
        return fail_usage(error,
                          "--as %s: choose a name that no built-in set has, without spaces, "
                          "commas or +",
                          name);
    return true;
}

bool features_import(Call *call, const Corpus *corpus, int rate, GError **error)
{
    if (!corpus_is_dataset(corpus))
        return fail_usage(error, "--import needs the dataset that the features describe");
    const char *array = call_path(call, call_text(call, "import"));
    const char *index_path = call_has(call, "index") ? call_path(call, call_text(call, "index"))
                                                     : call_keep(call, features_index_path(array));
    g_autoptr(Rows) rows = check_name(call_text(call, "as"), error) ? npy_read(array, error) : NULL;
    g_autoptr(Table) index =
        rows ? csv_read(index_path, (const char *const[]){"file", NULL}, error) : NULL;
    if (!index)
        return false;
    if (table_rows(index) != rows->count)
        return fail(error, "%s has %zu rows, but its index %s has %zu", array, rows->count,
                    index_path, table_rows(index));
    g_autoptr(GPtrArray) dealt = g_ptr_array_new_with_free_func((GDestroyNotify)features_free);
    g_ptr_array_set_size(dealt, (int)corpus->items->len);
    if (!deal_rows(corpus, rows, index, index_path, rate, (Features **)dealt->pdata, error) ||
        !save_rows(call, corpus, (Features **)dealt->pdata, error))
        return false;
    Table *table = table_new("features,rows:0,columns:0");
    table_put_text(table, call_text(call, "as"));
    table_put_number(table, (double)rows->count);
    table_put_number(table, rows->columns);
    return call_show(call, table, NULL, error);
}
