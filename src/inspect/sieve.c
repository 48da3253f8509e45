#include "src/inspect/sieve.h"

#include "src/formats/text.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    Criterion criterion;
} NAMES[] = {
    {"window", BY_WINDOW},       {"scale", BY_WINDOW},
    {"time", BY_TIME},           {"hz", BY_FREQUENCY},
    {"frequency", BY_FREQUENCY}, {"rank", BY_RANK},
    {"amplitude", BY_AMPLITUDE}, {"#", BY_RANK},
};

static bool parse_value(Criterion criterion, const char *text, double *value)
{
    if (criterion == BY_TIME)
        return text_time(text, value);
    char *end;
    *value = g_ascii_strtod(text, &end);
    const bool thousands = end > text && *end == 'k';
    if (thousands)
        *value *= criterion == BY_WINDOW ? 1024 : 1000;
    return end > text && !end[thousands] && isfinite(*value);
}

static bool parse_range(Criterion criterion, const char *relation, double *least, double *most)
{
    const bool inclusive = relation[0] == '=' || relation[1] == '=';
    g_auto(GStrv) ends = g_strsplit(relation + 1 + (relation[1] == '='), "..", 2);
    if (!ends[0] || !parse_value(criterion, ends[0], least))
        return false;
    if (ends[1])
        return *relation == '=' && parse_value(criterion, ends[1], most);
    const double value = *least;
    *least = *relation == '<' ? -INFINITY : inclusive ? value : nextafter(value, INFINITY);
    *most = *relation == '>' ? INFINITY : inclusive ? value : nextafter(value, -INFINITY);
    return true;
}

static bool add_word(Sieve *sieve, const char *word, GError **error)
{
    const size_t length = strcspn(word, "<=>");
    size_t i = 0;
    while (i < G_N_ELEMENTS(NAMES) && g_ascii_strncasecmp(word, NAMES[i].name, length) != 0)
        i++;
    if (!length || i == G_N_ELEMENTS(NAMES))
        return fail_usage(error, "'%s': atoms are filtered by window, time, hz, amplitude or rank",
                          word);
    const Criterion criterion = NAMES[i].criterion;
    double least, most;
    if (!word[length] || !parse_range(criterion, word + length, &least, &most))
        return fail_usage(error, "'%s': write it like %s>256 or %s=128..512", word, NAMES[i].name,
                          NAMES[i].name);
    sieve->least[criterion] = fmax(sieve->least[criterion], least);
    sieve->most[criterion] = fmin(sieve->most[criterion], most);
    sieve->narrows = true;
    return true;
}

bool sieve_parse(const char *text, Sieve *sieve, GError **error)
{
    sieve->narrows = false;
    for (Criterion criterion = 0; criterion < BY_COUNT; criterion++) {
        sieve->least[criterion] = -INFINITY;
        sieve->most[criterion] = INFINITY;
    }
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++)
        if (**word && !add_word(sieve, *word, error))
            return false;
    return true;
}

bool sieve_passes(const Sieve *sieve, Atom atom, size_t rank, int rate)
{
    const double values[BY_COUNT] = {atom.window, atom_time_s(atom, rate),
                                     atom_frequency_hz(atom, rate), fabsf(atom.amplitude),
                                     (double)rank};
    for (Criterion criterion = 0; criterion < BY_COUNT; criterion++)
        if (values[criterion] < sieve->least[criterion] ||
            values[criterion] > sieve->most[criterion])
            return false;
    return true;
}
