/* Inner products between atoms of two scales, whose hops are in the ratio r.
 *
 * Take the long atom at bin k and the short one at bin j, and count the short frame q from the long
 * frame's start (short frame pr for long frame p). They overlap for −r/2−1 <= q <= 3r/2. Their
 * product depends on r and hardly on the hops, and is negligible further than REACH short bins
 * away. Moving j up by one and k up by r only flips its sign, when q + r − 1 is odd. An atom also
 * has mirror images, below bin 0 with its own sign and past the top bin with the opposite one.
 *
 * Near scales keep the products in tables. For far scales the tables would take megabytes, and to
 * a relative error of 0.57/r the product is
 *
 *     slope(q) · shape(k − jr) · cos(π[(2k+1)(2q + 2r + 1) − 3r(2j+1)] / 4r). */
#pragma once

enum {
    REACH = 8,
    COSTLY_RATIO = 16, /* from here on, half that reach saves more time than it loses atoms */
    SPAN = 2 * REACH,  /* short bins that the tables cover */
    NEAR_RATIO = 16,   /* the largest ratio that has tables */
    TURNS = 16,        /* the most lanes in a vector */
    OVERLAP_PAD = 16,  /* zeros on each side of a row, so that vector loops need no tails */
};

typedef struct {
    int ratio, ratio_bits;
    int reach; /* the short bins on each side that are worth changing */
    int rows;  /* near: one for each q, from −r/2−1. Far: one, which holds the shape */
    /* Seen from a long atom at k = cr + d: [d][row][SPAN], for j from c − REACH + (2d >= r). */
    float *down;
    /* Seen from a short atom: [row][SPAN·r], padded, for k − jr from r/2 − REACH·r. */
    float *up;
    float *slope; /* far: for q from −r/2 to 3r/2 − 1 */
    float *
        turns; /* far: [q][cos, sin][TURNS], slope(q) times the angle turned in 0, 1, … long bins */
    float *cosine; /* cos(πi/4r) for i < 14r */
} Overlap;

void overlap_init(Overlap *overlap, int ratio);
void overlap_clear(Overlap *overlap);

/* sin(πi/4r) for i < 8r */
static inline const float *overlap_sine(const Overlap *overlap)
{
    return overlap->cosine + 6L * overlap->ratio;
}

static inline const float *overlap_turns(const Overlap *overlap, int row)
{
    return overlap->turns + 2L * TURNS * row;
}

static inline const float *overlap_down(const Overlap *overlap, int d)
{
    return overlap->down + OVERLAP_PAD + (long)d * overlap->rows * SPAN;
}

static inline const float *overlap_up(const Overlap *overlap, int row)
{
    return overlap->up + OVERLAP_PAD + (long)row * (SPAN * overlap->ratio + OVERLAP_PAD);
}
