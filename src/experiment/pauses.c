#include "src/experiment/pauses.h"

#include <math.h>
#include <string.h>

enum {
    SHORTEST = STEPS_PER_SECOND * 3 / 10,
    CLICK = 3, /* steps above the threshold that do not end a pause */
    LEAST_REACH = 2 * STEPS_PER_SECOND,
    MOST_REACH = 30 * STEPS_PER_SECOND,
};

/* Speech peaks about 10 dB above its mean level, and a bed of music lies up to 15 dB under that. */
static const float DEPTH_DB = 33;
static const float THRESHOLD_STEP_DB = 3;

typedef struct {
    const Step *steps;
    HoldsSoundFn *holds_sound;
    const void *data;
    bool *quiet;
} Search;

/* The steps that a basin's sides may lie in. A quiet passage is a scene of its own, so that its
 * pauses are not measured against the loud sound round it. */
typedef struct {
    size_t from, to;
    float earlier_db; /* or NAN */
} Scene;

static float loudest(const Step *steps, size_t from, size_t to)
{
    float level_db = -INFINITY;
    for (size_t i = from; i < to; i++)
        level_db = MAX(level_db, steps[i].level_db);
    return level_db;
}

/* The lower of the basin's two sides. A longer basin looks further, as it may follow a slow fade.
 * NAN if it has no sides. */
static float rim_db(const Step *steps, Scene scene, size_t from, size_t to)
{
    const size_t reach = CLAMP(2 * (to - from), LEAST_REACH, MOST_REACH);
    const float left = from > scene.from
                           ? loudest(steps, from - MIN(from - scene.from, reach), from)
                           : scene.earlier_db;
    const float right = to < scene.to ? loudest(steps, to, MIN(scene.to, to + reach)) : NAN;
    return fminf(left, right);
}

/* `from` if that step is not under the threshold. */
static size_t basin_end(const Step *steps, size_t from, size_t limit, float threshold_db)
{
    size_t end = from, clicked = from;
    for (size_t i = from; i < limit && i <= end + (end > from ? CLICK : 0); i++) {
        if (steps[i].level_db >= threshold_db)
            continue;
        if (i > end && clicked > from && end < clicked + SHORTEST) /* a rhythm, and no click */
            break;
        clicked = i > end ? i : clicked;
        end = i + 1;
    }
    return end;
}

/* Looks for basins within [first, end), and for deeper ones within those that are no pause. */
static void descend(const Search *search, Scene scene, size_t first, size_t end, int rung)
{
    const float threshold_db = SILENCE_FLOOR_DB + THRESHOLD_STEP_DB * (float)rung;
    for (size_t from = first, to; from < end; from = to + (to == from)) {
        to = basin_end(search->steps, from, end, threshold_db);
        if (to - from < MIN(SHORTEST, scene.to - scene.from))
            continue;
        const bool deep = rim_db(search->steps, scene, from, to) >= threshold_db + DEPTH_DB;
        if (rung == 0 || (deep && !search->holds_sound(search->data, from, to)))
            memset(search->quiet + from, true, (to - from) * sizeof *search->quiet);
        else
            descend(search, deep ? (Scene){from, to, NAN} : scene, from, to, rung - 1);
    }
}

void pauses_find(const Step *steps, size_t count, float earlier_db, HoldsSoundFn *holds_sound,
                 const void *data, bool *quiet)
{
    const float highest_db = fmaxf(earlier_db, loudest(steps, 0, count)) - DEPTH_DB;
    memset(quiet, 0, count * sizeof *quiet);
    descend(&(Search){steps, holds_sound, data, quiet}, (Scene){0, count, earlier_db}, 0, count,
            (int)fmaxf(0, (highest_db - SILENCE_FLOOR_DB) / THRESHOLD_STEP_DB));
}
