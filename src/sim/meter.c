#include "sim/meter.h"

#include "sim/running.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

// A shorter launch ends before anyone wonders about it.
static const double quiet_seconds = 3;

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"
#define ERASE_REST_OF_LINE "\033[K"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool shown, stopped;

// A job in the background leaves the terminal to others. One that is not the process's controlling
// terminal has no such notion.
static bool may_write(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return report_goes_to_terminal() && (foreground <= 0 || foreground == getpgrp());
}

static void put(const char *text) {
    if (may_write())
        (void)!write(STDERR_FILENO, text, strlen(text));
}

// Empty while too little is known: the blocks that are running may be at any stage.
static void estimate_rest(const Launch *launch, RunningProgress progress, char *text, size_t size) {
    uint64_t unfinished = (uint64_t)launch->runner_count * launch->usual_residents;
    *text = '\0';
    if (progress.started == launch->block_count || progress.started < 4 * unfinished)
        return;
    double rest = progress.seconds * (double)(launch->block_count - progress.started) /
                  (double)progress.started;
    if (rest < 100)
        snprintf(text, size, ", about %.0f s left", rest + 0.5);
    else if (rest < 100 * 60)
        snprintf(text, size, ", about %.0f min left", rest / 60);
    else
        snprintf(text, size, ", about %.0f h left", rest / 3600);
}

// The name comes last, since the terminal cuts off what does not fit.
static void draw(const Launch *launch) {
    RunningProgress progress = running_progress(launch);
    if (progress.seconds < quiet_seconds)
        return;
    char name[REMARK_TEXT_SIZE], rest[48], line[REMARK_TEXT_SIZE + 256];
    running_describe(launch, name, sizeof name);
    estimate_rest(launch, progress, rest, sizeof rest);
    snprintf(line, sizeof line,
             SAVE_CURSOR WRAPPING_OFF ERASE_REST_OF_LINE
             "cusim: %.0f s, %s%s: %s" WRAPPING_ON RESTORE_CURSOR,
             progress.seconds, progress.blocks, rest, name);
    // A report that is being printed holds stderr.
    if (ftrylockfile(stderr) != 0)
        return;
    pthread_mutex_lock(&lock);
    shown = true;
    if (!stopped)
        put(line);
    pthread_mutex_unlock(&lock);
    funlockfile(stderr);
}

void meter_draw(void) {
    unsigned tasks;
    const Launch *oldest = TAILQ_FIRST(running_lock(&tasks));
    if (oldest)
        draw(oldest);
    running_unlock();
}

void meter_erase(void) {
    if (!shown)
        return;
    pthread_mutex_lock(&lock);
    put(ERASE_REST_OF_LINE);
    shown = false;
    pthread_mutex_unlock(&lock);
}

void meter_stop(void) {
    stopped = true;
    meter_erase();
}
