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
    size_t count;
    float earlier_db;
} Levels;

static float loudest(const Step *steps, size_t from, size_t to)
{
    float level_db = -INFINITY;
    for (size_t i = from; i < to; i++)
        level_db = MAX(level_db, steps[i].level_db);
    return level_db;
}

/* The lower of the basin's two sides. A longer basin looks further, as it may follow a slow fade.
 * NAN if it has no sides. */
static float rim_db(const Levels *levels, size_t from, size_t to)
{
    const size_t reach = CLAMP(2 * (to - from), LEAST_REACH, MOST_REACH);
    const float left =
        from ? loudest(levels->steps, from - MIN(from, reach), from) : levels->earlier_db;
    const float right =
        to < levels->count ? loudest(levels->steps, to, MIN(levels->count, to + reach)) : NAN;
    return fminf(left, right);
}

static size_t basin_end(const Levels *levels, size_t from, float threshold_db)
{
    size_t end = from, clicked = 0;
    for (size_t i = from; i < levels->count && i <= end + CLICK; i++) {
        if (levels->steps[i].level_db >= threshold_db)
            continue;
        if (i > end && end < clicked + SHORTEST) /* that is a rhythm, and no click */
            break;
        clicked = i > end ? i : clicked;
        end = i + 1;
    }
    return end;
}

void pauses_find(const Step *steps, size_t count, float earlier_db, HoldsSoundFn *holds_sound,
                 const void *data, bool *quiet)
{
    const Levels levels = {steps, count, earlier_db};
    const float highest_db = fmaxf(earlier_db, loudest(steps, 0, count)) - DEPTH_DB;
    const int thresholds = (int)fmaxf(0, (highest_db - SILENCE_FLOOR_DB) / THRESHOLD_STEP_DB) + 1;
    memset(quiet, 0, count * sizeof *quiet);
    for (int rung = 0; rung < thresholds; rung++) {
        const float threshold_db = SILENCE_FLOOR_DB + THRESHOLD_STEP_DB * (float)rung;
        for (size_t from = 0, to; from < count; from = to + (to == from)) {
            to =
                steps[from].level_db < threshold_db ? basin_end(&levels, from, threshold_db) : from;
            if (to - from < MIN(SHORTEST, count))
                continue;
            if (rung == 0 || (rim_db(&levels, from, to) >= threshold_db + DEPTH_DB &&
                              !holds_sound(data, from, to)))
                memset(quiet + from, true, (to - from) * sizeof *quiet);
        }
    }
}
