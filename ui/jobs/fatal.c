#include "ui/jobs/fatal.h"

#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void LeaveFn(void);

static LeaveFn *_Atomic leave_terminal;

/* Never released: threads tend to run out together, and one speaks for all. */
static pthread_mutex_t dying = PTHREAD_MUTEX_INITIALIZER;

static void report(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (level & G_LOG_LEVEL_ERROR) {
        pthread_mutex_lock(&dying);
        LeaveFn *leave = leave_terminal;
        if (leave)
            leave();
        if (strstr(message, "failed to allocate") || strstr(message, "out of memory")) {
            fputs("atomscope: out of memory; allow more, or use fewer --threads or smaller "
                  "settings\n",
                  stderr);
            _exit(EXIT_FAILURE);
        }
    }
    g_log_default_handler(domain, level, message, data);
}

void fatal_catch(void)
{
    g_log_set_default_handler(report, NULL);
}

void fatal_set_leave(void (*leave)(void))
{
    leave_terminal = leave;
}
