#include "src/features/spool.h"

#include "src/base/pack.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_ROWS = 1024 };

/* Some rows, packed. */
typedef struct {
    off_t start;
    size_t size;
} Piece;

typedef struct {
    GArray *pieces;
    float gate_db;
} Track;

struct Spool {
    FILE *file;
    pthread_mutex_t lock;
    size_t clips;
    Track *tracks;
};

static bool fail_file(GError **error)
{
    return fail(error, "cannot keep the rows in a temporary file in %s: %s", g_get_tmp_dir(),
                g_strerror(errno));
}

Spool *spool_new(size_t clips, GError **error)
{
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp("atomscope-XXXXXX", &path, error);
    if (file < 0)
        return NULL;
    unlink(path);
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){.file = fdopen(file, "w+"), .clips = clips, .tracks = g_new(Track, clips)};
    pthread_mutex_init(&spool->lock, NULL);
    for (size_t clip = 0; clip < clips; clip++)
        spool->tracks[clip] = (Track){g_array_new(false, false, sizeof(Piece)), -INFINITY};
    return spool;
}

void spool_free(Spool *spool)
{
    for (size_t clip = 0; clip < spool->clips; clip++)
        g_array_unref(spool->tracks[clip].pieces);
    g_free(spool->tracks);
    pthread_mutex_destroy(&spool->lock);
    fclose(spool->file);
    g_free(spool);
}

static bool add_piece(Spool *spool, Track *track, const Features *rows, GError **error)
{
    g_autoptr(GBytes) bytes = pack_serialise(features_pack(rows));
    pthread_mutex_lock(&spool->lock);
    const Piece piece = {ftello(spool->file), g_bytes_get_size(bytes)};
    const bool written = (fwrite(g_bytes_get_data(bytes, NULL), piece.size, 1, spool->file) == 1 &&
                          fflush(spool->file) == 0) ||
                         fail_file(error);
    g_array_append_val(track->pieces, piece);
    track->gate_db = fmaxf(track->gate_db, places_gate_db(rows->places));
    pthread_mutex_unlock(&spool->lock);
    return written;
}

bool spool_add(Spool *spool, size_t clip, const Features *batch, GError **error)
{
    for (size_t first = 0; first < batch->rows->count; first += PIECE_ROWS) {
        g_autoptr(Features) rows = features_new(rows_new_like(batch->rows));
        features_append(rows, batch, first, MIN(batch->rows->count - first, PIECE_ROWS));
        if (!add_piece(spool, &spool->tracks[clip], rows, error))
            return false;
    }
    return true;
}

bool spool_read(Spool *spool, size_t clip, FeaturesFn *deliver, void *data, GError **error)
{
    const Track *track = &spool->tracks[clip];
    for (size_t i = 0; i < track->pieces->len; i++) {
        const Piece piece = g_array_index(track->pieces, Piece, i);
        void *memory = g_malloc(piece.size);
        g_autoptr(GBytes) bytes = g_bytes_new_take(memory, piece.size);
        if (fseeko(spool->file, piece.start, SEEK_SET) != 0 ||
            fread(memory, piece.size, 1, spool->file) != 1)
            return fail_file(error);
        g_autoptr(GVariant) packed = pack_parse(bytes);
        g_autoptr(Features) all = features_unpack(packed);
        g_assert(all);
        g_autoptr(Features) audible = features_above(all, track->gate_db);
        if (!deliver(data, audible, error))
            return false;
    }
    return true;
}
