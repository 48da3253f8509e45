/* Pitch-synchronous overlap-add. Each period of the voice is cut out as a grain, and the grains are
 * laid down again at the tune's pitch. A note takes as long as it needs over one vowel's grains, by
 * repeating them. Consonants and pauses pass as they are. */
#include "src/audio/singing.h"

#include "src/audio/pulses.h"

#include <math.h>

static const double LEAST_VOICE_S = 0.2, HIGHEST_KEY_HZ = 480;
static const double SHORTEST_VOWEL_S = 0.04, LONGEST_VOWEL_S = 0.18;
static const double SHORTEST_NOTE_S = 0.12; /* a consonant before this does not end the note */
static const double VIBRATO_ONSET_S = 0.3, WANDER_S = 0.15;
static const double JITTER = 0.004, SHIMMER = 0.04; /* of each grain's period and gain */
static const double FADING = 0.35, PAUSE = 0.05;    /* of the voice's usual level */

/* One singer's manner. Pitches are in semitones above the key. */
typedef struct {
    double key_hz, beat_s, glide_s;
    double vibrato, vibrato_hz, wander;
    double evenness; /* how far the syllables' levels are evened out, from 0 to 1 */
} Manner;

typedef struct {
    Random random;
    Manner manner;
    const float *speech;
    const Pulse *pulses, *end;
    double usual_level;
    int rate;

    const Pulse *pulse; /* the one at `read` */
    double read;        /* samples into the speech */
    double time;        /* samples into the song */
    bool voiced;

    int degree; /* of the major scale */
    double target, pitch, drift;
    double age_s, length_s, pace; /* `pace` is the speech used for each sample sung */
} Singer;

static Manner draw_manner(Random *random, double spoken_hz)
{
    Manner manner;
    manner.key_hz = fmin(spoken_hz * exp2(random_uniform(random)), HIGHEST_KEY_HZ);
    manner.beat_s = random_in(random, 0.15, 0.45);
    manner.glide_s = random_in(random, 0.015, 0.05);
    manner.vibrato = fmax(0, random_in(random, -0.25, 0.7));
    manner.vibrato_hz = random_in(random, 4.5, 7);
    manner.wander = random_in(random, 0.05, 0.35);
    manner.evenness = random_in(random, 0.2, 0.8);
    return manner;
}

static double draw_normal(Singer *singer)
{
    float value;
    random_gaussian(&singer->random, &value, 1);
    return value;
}

static double vowel_seconds(const Singer *singer)
{
    const Pulse *last = singer->pulse;
    while (last + 1 < singer->end && last[1].voiced)
        last++;
    const double seconds = (double)(last->at - singer->pulse->at) / singer->rate;
    return CLAMP(seconds, SHORTEST_VOWEL_S, LONGEST_VOWEL_S);
}

static void start_note(Singer *singer)
{
    static const int SCALE[] = {-7, -5, -3, -1, 0, 2, 4, 5, 7, 9};
    static const int MOVES[] = {-3, -2, -1, -1, 0, 0, 1, 1, 2, 3};
    static const int BEATS[] = {1, 1, 1, 1, 2, 2, 3, 4};
    Random *random = &singer->random;
    const int degree = singer->degree + MOVES[random_below(random, G_N_ELEMENTS(MOVES))];
    singer->degree = CLAMP(degree, 0, (int)G_N_ELEMENTS(SCALE) - 1);
    singer->target = SCALE[singer->degree];
    if (!singer->voiced) /* the voice comes in from below */
        singer->pitch = singer->target - random_in(random, 0, 1.5);
    singer->age_s = 0;
    singer->length_s = singer->manner.beat_s * BEATS[random_below(random, G_N_ELEMENTS(BEATS))];
    singer->pace = vowel_seconds(singer) / singer->length_s;
}

/* Adds `reach` samples on each side of speech sample `centre`, under a Hann window. */
static void add_grain(const Singer *singer, int centre, int reach, double gain, GArray *song)
{
    const int place = (int)singer->time;
    const double late = singer->time - place;
    for (int i = MAX(1 - reach, -place); i < reach && place + i < (int)song->len; i++) {
        const float *from = singer->speech + centre + i;
        const double window = 0.5 + 0.5 * cosf((float)G_PI * (float)i / (float)reach);
        g_array_index(song, float, place + i) +=
            (float)(gain * window * (from[0] + late * (from[-1] - from[0])));
    }
}

/* Pauses are hurried over. */
static void pass_consonant(Singer *singer, GArray *song)
{
    const Pulse pulse = *singer->pulse;
    add_grain(singer, pulse.at, pulse.length, 1, song);
    singer->time += pulse.length;
    singer->read = pulse.at + pulse.length * (pulse.level < PAUSE * singer->usual_level ? 2 : 1);
    singer->voiced = false;
}

static double next_period(Singer *singer)
{
    const Manner *manner = &singer->manner;
    const double vibrato = manner->vibrato * fmin(1, singer->age_s / VIBRATO_ONSET_S) *
                           sin(2 * G_PI * manner->vibrato_hz * singer->time / singer->rate);
    const double hz = manner->key_hz * exp2((singer->pitch + singer->drift + vibrato) / 12);
    singer->pitch += (singer->target - singer->pitch) * fmin(1, 1 / hz / manner->glide_s);
    singer->drift += manner->wander * sqrt(2 / hz / WANDER_S) * draw_normal(singer) -
                     singer->drift / hz / WANDER_S;
    singer->age_s += 1 / hz;
    return singer->rate / hz * (1 + JITTER * draw_normal(singer));
}

static void sing_period(Singer *singer, GArray *song)
{
    if (singer->age_s >= singer->length_s || (!singer->voiced && singer->age_s > SHORTEST_NOTE_S))
        start_note(singer);
    const Pulse pulse = *singer->pulse;
    const double period = next_period(singer), level = pulse.level / singer->usual_level;
    const double gain = pow(level + 0.1, -singer->manner.evenness) * sqrt(period / pulse.length) *
                        (1 + SHIMMER * draw_normal(singer));
    add_grain(singer, pulse.at, (int)fmin(pulse.length, 1.3 * period), gain, song);
    singer->time += period;
    singer->read += period * (level > FADING ? singer->pace : fmax(singer->pace, 0.8));
    singer->voiced = true;
}

/* Where the words run out, they start again. */
static void find_pulse(Singer *singer)
{
    while (singer->pulse < singer->end && singer->read >= singer->pulse->at + singer->pulse->length)
        singer->pulse++;
    if (singer->pulse == singer->end) {
        singer->pulse = singer->pulses;
        singer->read = singer->pulse->at;
    }
}

GArray *singing_of(const GArray *speech, int rate, Random random)
{
    GArray *song = g_array_set_size(g_array_new(false, true, sizeof(float)), speech->len);
    Singer singer = {.random = random, .speech = (const float *)(void *)speech->data, .rate = rate};
    g_autoptr(GArray) pulses = pulses_find(singer.speech, speech->len, rate);
    double periods = 0, voice = 0; /* samples */
    for (size_t i = 0; i < pulses->len; i++) {
        const Pulse pulse = g_array_index(pulses, Pulse, i);
        periods += pulse.voiced;
        voice += pulse.voiced ? pulse.length : 0;
        singer.usual_level += pulse.voiced ? pulse.level : 0;
    }
    if (voice < LEAST_VOICE_S * rate)
        return song;
    singer.usual_level /= periods;
    singer.manner = draw_manner(&singer.random, rate * periods / voice);
    singer.degree = 4;
    singer.pulse = singer.pulses = &g_array_index(pulses, Pulse, 0);
    singer.end = singer.pulses + pulses->len;
    for (; singer.time < song->len; find_pulse(&singer))
        (singer.pulse->voiced ? sing_period : pass_consonant)(&singer, song);
    return song;
}
