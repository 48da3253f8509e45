#include "src/sparse/book.h"

#include <math.h>

int windows_at(Windows windows, int scale)
{
    for (int i = 0; i < scale; i++)
        windows &= windows - 1;
    return (int)(windows & -windows);
}

void book_add_totals(Book book, Windows windows, ScaleTotals *totals)
{
    for (size_t i = 0; i < book.count; i++) {
        const int scale = windows_scale(windows, book.atoms[i].window);
        totals->atoms[scale]++;
        totals->amplitude[scale] += fabsf(book.atoms[i].amplitude);
    }
}

void scale_totals_sar(const ScaleTotals *totals, double sar[MOST_SCALES])
{
    double sum = 0;
    for (int scale = 0; scale < MOST_SCALES; scale++)
        sum += totals->amplitude[scale];
    for (int scale = 0; scale < MOST_SCALES; scale++)
        sar[scale] = sum > 0 ? totals->amplitude[scale] / sum : 0;
}
