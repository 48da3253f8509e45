/* A thread that calls a function at intervals, until it is stopped. */
#pragma once

#include <glib.h>

typedef struct Ticker Ticker;

/* The first call comes after one interval. */
Ticker *ticker_start(int milliseconds, void (*tick)(void *data), void *data);
void ticker_stop(Ticker *ticker); /* waits for a call in progress; takes NULL */
