#include "src/classify/rivals.h"

/* On 100 speakers, 8 to 24 places classify as well as all 99. */
enum { MOST_PLACES = 12, FIRST_PLACES = 2, ADMITTED_AT_ONCE = 4 };

Rivals rivals_new(const int *labels, size_t rows, int classes, Random random)
{
    const int others = classes - 1, places = MIN(others, MOST_PLACES);
    const Rivals rivals = {classes, places, g_new(Rival, rows * places)};
    const int filled = rivals_are_all(&rivals) ? places : FIRST_PLACES;
    for (size_t row = 0; row < rows; row++) {
        const int first = rivals_are_all(&rivals) ? 0 : (int)random_below(&random, others);
        for (int place = 0; place < places; place++) {
            const int other = (first + place * (others / filled)) % others;
            rivals_of(&rivals, row)[place] =
                (Rival){place < filled ? other + (other >= labels[row]) : -1, 0};
        }
    }
    return rivals;
}

void rivals_clear(Rivals *rivals)
{
    g_free(rivals->rivals);
}

bool rivals_have_room(const Rivals *rivals, size_t row)
{
    for (int place = 0; place < rivals->places; place++)
        if (rivals_of(rivals, row)[place].alpha <= 0)
            return true;
    return false;
}

/* Lists the classes with the largest positive shortfalls, `room` at most, and returns their count.
 */
static int find_nearest(const float *shortfalls, int classes, int room, int *nearest)
{
    int count = 0;
    float bar = 0;
    for (int c = 0; c < classes; c++) {
        if (shortfalls[c] <= bar)
            continue;
        int at = count < room ? count++ : room - 1;
        for (; at > 0 && shortfalls[nearest[at - 1]] < shortfalls[c]; at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = c;
        bar = count == room ? shortfalls[nearest[room - 1]] : 0;
    }
    return count;
}

void rivals_admit(const Rivals *rivals, size_t row, int label, float *shortfalls)
{
    Rival *own = rivals_of(rivals, row);
    int taken = 0, nearest[ADMITTED_AT_ONCE];
    shortfalls[label] = 0;
    for (int place = 0; place < rivals->places; place++) {
        if (own[place].alpha > 0) {
            shortfalls[own[place].class] = 0;
            own[taken++] = own[place];
        }
    }
    const int room = MIN(rivals->places - taken, ADMITTED_AT_ONCE);
    const int count = room > 0 ? find_nearest(shortfalls, rivals->classes, room, nearest) : 0;
    for (int i = 0; taken + i < rivals->places; i++)
        own[taken + i] = (Rival){i < count ? nearest[i] : -1, 0};
}
