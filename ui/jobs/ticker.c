#include "ui/jobs/ticker.h"

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

struct Ticker {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    bool stopped;
    int milliseconds;
    void (*tick)(void *data);
    void *data;
};

static void *run_ticks(void *data)
{
    Ticker *ticker = data;
    pthread_mutex_lock(&ticker->lock);
    while (!ticker->stopped) {
        struct timespec due;
        clock_gettime(CLOCK_MONOTONIC, &due);
        due.tv_nsec += ticker->milliseconds * 1000000L;
        due.tv_sec += due.tv_nsec / 1000000000L;
        due.tv_nsec %= 1000000000L;
        if (pthread_cond_timedwait(&ticker->stopping, &ticker->lock, &due) != 0 &&
            !ticker->stopped) {
            pthread_mutex_unlock(&ticker->lock);
            ticker->tick(ticker->data);
            pthread_mutex_lock(&ticker->lock);
        }
    }
    pthread_mutex_unlock(&ticker->lock);
    return NULL;
}

static void ticker_free(Ticker *ticker)
{
    pthread_cond_destroy(&ticker->stopping);
    pthread_mutex_destroy(&ticker->lock);
    g_free(ticker);
}

Ticker *ticker_start(int milliseconds, void (*tick)(void *data), void *data)
{
    Ticker *ticker = g_new(Ticker, 1);
    *ticker = (Ticker){.milliseconds = milliseconds, .tick = tick, .data = data};
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&ticker->stopping, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&ticker->lock, NULL);
    if (pthread_create(&ticker->thread, NULL, run_ticks, ticker) != 0)
        g_clear_pointer(&ticker, ticker_free);
    return ticker;
}

void ticker_stop(Ticker *ticker)
{
    if (!ticker)
        return;
    pthread_mutex_lock(&ticker->lock);
    ticker->stopped = true;
    pthread_cond_signal(&ticker->stopping);
    pthread_mutex_unlock(&ticker->lock);
    pthread_join(ticker->thread, NULL);
    ticker_free(ticker);
}
