#include "sim/watch/monitor.h"

#include "base/clock.h"
#include "sim/device/workers.h"
#include "sim/report/status_line.h"
#include "sim/watch/meter.h"
#include "sim/watch/stack_sample.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STACK_SIZE = 512 << 10,
    // After this long Ctrl-C takes effect without a report, which may be waiting for a lock that
    // the interrupted thread holds.
    REPORT_SECONDS = 10,
};

static sem_t interrupted;
static pid_t monitored; // a child of fork has the handler, but not the thread

// The list stays locked, so no launch ends and the program cannot get ahead of its last word.
static void say_where(const char *event) {
    unsigned tasks;
    LaunchList *launches = running_lock(&tasks);
    char name[REMARK_TEXT_SIZE];
    if (TAILQ_EMPTY(launches)) {
        report_last_word("%s with no kernel running", event);
    } else {
        running_describe(TAILQ_FIRST(launches), name, sizeof name);
        report_last_word("%s in %s", event, name);
    }
    stack_sample_print(launches);
    fflush(report_stream());
}

static _Atomic uint64_t paused_since, paused_in_all;

void monitor_pause_timeout(void) {
    paused_since = clock_now();
}

void monitor_resume_timeout(void) {
    paused_in_all += clock_now() - paused_since;
    paused_since = 0;
}

static void enforce_timeout(void *unused) {
    (void)unused;
    clock_sleep((uint64_t)(device_options()->timeout * NANOSECONDS_PER_SECOND));
    for (uint64_t granted = 0; paused_since || granted < paused_in_all;) {
        uint64_t owed = paused_in_all - granted;
        clock_sleep(owed ? owed : NANOSECONDS_PER_SECOND / 100);
        granted += owed;
    }
    char event[96];
    snprintf(event, sizeof event, "error: the program ran past its timeout of %g s,",
             device_options()->timeout);
    say_where(event);
    _exit(EXIT_TIMEOUT);
}

__attribute__((constructor)) static void start_timeout(void) {
    const char *timeout = getenv("CUSIM_TIMEOUT");
    if (timeout && *timeout && device_options()->timeout > 0)
        workers_spawn("timeout", 0, enforce_timeout, NULL, "raise `ulimit -u`");
}

static void unblock_interrupt(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

// Dying of the signal, and not by an exit status, is what stops a shell's loop or make.
static void die_of_interrupt(void) {
    signal(SIGINT, SIG_DFL);
    unblock_interrupt();
    raise(SIGINT);
    _exit(128 + SIGINT); // the first process of a container is immune to it
}

static void on_interrupt(int number) {
    struct sigaction current;
    sigaction(number, NULL, &current);
    // Then the program's own handler is calling the one that it replaced.
    if (current.sa_handler != on_interrupt)
        return;
    if (getpid() == monitored && running_any()) {
        // A second Ctrl-C ends the process at once.
        signal(SIGINT, SIG_DFL);
        unblock_interrupt();
        sem_post(&interrupted);
        clock_sleep((uint64_t)REPORT_SECONDS * NANOSECONDS_PER_SECOND);
    }
    die_of_interrupt();
}

static bool wait_for_interrupt(bool briefly) {
    if (!briefly)
        return sem_wait(&interrupted) == 0;
    struct timespec deadline = clock_deadline(NANOSECONDS_PER_SECOND);
    return sem_timedwait(&interrupted, &deadline) == 0;
}

static void watch(void *unused) {
    (void)unused;
    bool has_meter = report_goes_to_terminal();
    while (!wait_for_interrupt(has_meter))
        if (has_meter)
            meter_draw();
    status_line_stop();
    // The terminal has echoed ^C.
    if (has_meter)
        fputc('\n', report_stream());
    say_where("interrupted");
    die_of_interrupt();
}

void monitor_start(void) {
    if (device_is_under_debugger())
        return;
    monitored = getpid();
    sem_init(&interrupted, 0, 0);
    workers_spawn("monitor", STACK_SIZE, watch, NULL, "raise `ulimit -u` or `ulimit -v`");
    struct sigaction current;
    sigaction(SIGINT, NULL, &current);
    if (current.sa_handler == SIG_DFL)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
}
