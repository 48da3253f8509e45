#include "ui/tui/atoms/codebook.h"

Codebook *codebook_new(Dictionary *dictionary, int sparsity)
{
    Codebook codebook = {
        dictionary, dictionary_centroids_hz(dictionary),
        MIN(sparsity, MIN(dictionary->atoms->columns, (int)dictionary->atoms->count))};
    return g_atomic_rc_box_dup(sizeof codebook, &codebook);
}

Codebook *codebook_ref(Codebook *codebook)
{
    return codebook ? g_atomic_rc_box_acquire(codebook) : NULL;
}

static void codebook_clear(void *data)
{
    Codebook *codebook = data;
    dictionary_free(codebook->dictionary);
    g_free(codebook->hz);
}

void codebook_unref(Codebook *codebook)
{
    if (codebook)
        g_atomic_rc_box_release_full(codebook, codebook_clear);
}
