// Watches a program from outside its own threads: it enforces --timeout, answers Ctrl-C by saying
// where the kernels were, and keeps the progress line up to date.
//
// SIGINT is taken only while nobody else wants it, and still ends the process as it would have. A
// program that handles, ignores or blocks it, before or after, is left alone, and so is a debugger.
#ifndef CUSIM_SIM_WATCH_MONITOR_H
#define CUSIM_SIM_WATCH_MONITOR_H

// Called once, by the host thread that first uses the device. The timeout starts by itself.
void monitor_start(void);

// The time between these does not count. One thread at a time may call them.
void monitor_pause_timeout(void);
void monitor_resume_timeout(void);

#endif
