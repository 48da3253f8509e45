#include "src/experiment/hearing.h"

struct Hearing {
    GPtrArray *extractors;   /* one, or one for each class */
    GPtrArray *dictionaries; /* each class's own, or none */
};

Hearing *hearing_new(const FeatureSpec *spec, const Dictionary *dictionary, bool own_dictionary,
                     Store *store)
{
    Hearing *hearing = g_new(Hearing, 1);
    *hearing = (Hearing){g_ptr_array_new_with_free_func((GDestroyNotify)extractor_free),
                         g_ptr_array_new_with_free_func((GDestroyNotify)dictionary_free)};
    if (!own_dictionary)
        g_ptr_array_add(hearing->extractors, extractor_new(spec, dictionary, store));
    for (int c = 0; own_dictionary && c < (int)dictionary->classes->len; c++) {
        Dictionary *own = dictionary_of_class(dictionary, c);
        g_ptr_array_add(hearing->dictionaries, own);
        g_ptr_array_add(hearing->extractors, extractor_new(spec, own, store));
    }
    return hearing;
}

void hearing_free(Hearing *hearing)
{
    g_ptr_array_unref(hearing->extractors);
    g_ptr_array_unref(hearing->dictionaries);
    g_free(hearing);
}

Features *hearing_clip(const Hearing *hearing, const Clip *clip, int label, Renderer *renderer,
                       Task *task, GError **error)
{
    Extractor *extractor = hearing->extractors->pdata[hearing->dictionaries->len ? label : 0];
    return extractor_clip(extractor, clip, renderer, task, error);
}
