// Has the command make the forms that an object left out, from the code that it kept. A checked run
// gets a kernel's checked form at its first launch, or else ends. Another gets the loops form once
// the kernel's launches add up to about the time that compiling takes, or else goes without. That
// is judged by counts, so a run repeats.
#ifndef CUSIM_SIM_HOST_FORMS_H
#define CUSIM_SIM_HOST_FORMS_H

#include "cusim/abi.h"

#include <stdbool.h>

void forms_add(const CusimModule *module);
void forms_remove(const CusimModule *module);

// Comes before a launch runs, and puts into the kernel's record what is due.
void forms_provide(const CusimKernel *kernel, double threads, const void *parameters);

// Loads what that will need, when the launch is queued. A worker could not load it while the host
// waits for the launch in a library's constructor, with the loader's lock.
void forms_anticipate(const CusimKernel *kernel, double threads, const void *parameters);

typedef struct ScreenForm {
    const CusimLoopsForm *loops;
    double work; // of the latest launch to run, in instructions of the plain form
    void *note;  // the checker's, and freed with the module
} ScreenForm;

// For a checked launch that could be screened, when it is queued and again when it runs. Null until
// the kernel's launches add up to about the time that compiling takes.
ScreenForm *forms_screen(const CusimKernel *kernel, double threads, const void *parameters,
                         bool is_queued);

typedef struct NotedForm {
    const struct CountingForm *counting;
    void *note; // the profiler's, and freed with the module
} NotedForm;

// A kernel's counting forms. The first is null until its launches have paid for it, and the second
// only if the kernel is written in C.
NotedForm *forms_count_by_gangs(const CusimKernel *kernel, double threads, const void *parameters,
                                bool is_queued);
NotedForm *forms_count_by_threads(const CusimKernel *kernel);

#endif
