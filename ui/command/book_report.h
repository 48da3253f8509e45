/* A book as a table and as a time-frequency map. */
#pragma once

#include "src/base/table.h"
#include "src/sparse/book.h"
#include "ui/report/figure.h"

/* window, frame, bin, amplitude, time_s, frequency_hz */
Table *book_table(Book book, int rate);

/* Where an atom lies, in seconds and Hz, with its level in dB under `loudest`: the middle half of
 * its window, which holds 82% of its energy, and one bin. */
Box atom_box(Atom atom, int rate, float loudest);

/* The map of a book of a signal `seconds` long. */
Figure *book_figure(Book book, int rate, double seconds, const char *title);
