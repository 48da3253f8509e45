/* A feedback delay network: eight delay lines, mixed by a Hadamard matrix and fed back. The matrix
 * keeps energy, so each line's loss alone sets the decay. */
#include "src/audio/augment.h"
#include "src/audio/filter.h"
#include "src/base/maths.h"

enum { LINES = 8 };

static const double SHORTEST_RT60_S = 0.15, LONGEST_RT60_S = 4;
static const double LOWEST_WET_DB = -18, HIGHEST_WET_DB = 3; /* against the direct sound */
static const double SHORTEST_DELAY_S = 0.007, LONGEST_DELAY_S = 0.045;

typedef struct {
    double dry, wet;
    struct {
        int start, end, position; /* in `memory` */
        double loss;
    } lines[LINES];
    double memory[];
} Reverb;

/* One of the three steps of the Hadamard matrix; each doubles the energy. */
static inline void butterflies(double x[LINES], int half)
{
#pragma GCC unroll 8
    for (int i = 0; i < LINES; i++)
        if (!(i & half)) {
            const double a = x[i], b = x[i + half];
            x[i] = a + b;
            x[i + half] = a - b;
        }
}

/* For as many samples as no line wraps round in. */
static void reverberate_run(Reverb *reverb, float *samples, size_t count)
{
    double *taps[LINES], losses[LINES];
    for (int l = 0; l < LINES; l++) {
        taps[l] = reverb->memory + reverb->lines[l].position;
        losses[l] = reverb->lines[l].loss;
    }
    for (size_t i = 0; i < count; i++) {
        const double in = samples[i] + FILTER_FLOOR;
        double echoes[LINES];
#pragma GCC unroll 8
        for (int l = 0; l < LINES; l++)
            echoes[l] = losses[l] * taps[l][i];
        butterflies(echoes, 1);
        butterflies(echoes, 2);
        butterflies(echoes, 4);
        samples[i] = (float)(reverb->dry * in + reverb->wet * echoes[1]);
#pragma GCC unroll 8
        for (int l = 0; l < LINES; l++)
            taps[l][i] = echoes[l] + in;
    }
}

static void reverberate(void *state, float *samples, size_t count)
{
    Reverb *reverb = state;
    for (size_t done = 0, run; done < count; done += run) {
        run = count - done;
        for (int l = 0; l < LINES; l++)
            run = MIN(run, (size_t)(reverb->lines[l].end - reverb->lines[l].position));
        reverberate_run(reverb, samples + done, run);
        for (int l = 0; l < LINES; l++) {
            reverb->lines[l].position += (int)run;
            if (reverb->lines[l].position == reverb->lines[l].end)
                reverb->lines[l].position = reverb->lines[l].start;
        }
    }
}

Stream *augment_reverb(Stream *stream, int rate, Random random)
{
    const double rt60_s = exp(random_in(&random, log(SHORTEST_RT60_S), log(LONGEST_RT60_S)));
    const double wet = energy_ratio(random_in(&random, LOWEST_WET_DB, HIGHEST_WET_DB));
    const size_t memory = LINES * (size_t)(LONGEST_DELAY_S * rate + 1);
    Reverb *reverb = g_malloc0(sizeof *reverb + memory * sizeof(double));
    double kept = 0; /* the share of the energy that survives one round */
    for (int l = 0, start = 0; l < LINES; l++) {
        const double place = (l + random_uniform(&random)) / LINES;
        const int delay =
            (int)(rate * SHORTEST_DELAY_S * pow(LONGEST_DELAY_S / SHORTEST_DELAY_S, place));
        const double share = energy_ratio(-60 * delay / (rt60_s * rate)) / LINES;
        reverb->lines[l].start = reverb->lines[l].position = start;
        reverb->lines[l].end = start += delay;
        reverb->lines[l].loss = sqrt(share);
        kept += share;
    }
    /* The echoes of an impulse have the energy kept + kept² + …; the whole keeps about its power.
     */
    reverb->dry = sqrt(1 / (1 + wet));
    reverb->wet = reverb->dry * sqrt(wet * (1 - kept) / kept);
    return filter_effect(stream, reverberate, reverb);
}
