// CUDA_VISIBLE_DEVICES. The list ends at its first entry that names no device, or one again.
#include "cudart/api.h"
#include "sim/report/python_line.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// An index from here on can only be meant to hide the devices.
enum { MOST_DEVICES = 32 };

static unsigned count;
static _Atomic bool started;

// Negative if the entry names none. Jobs inherit the index or UUID of whichever GPU a scheduler
// gave them, so where there is one device, any that a machine could have names it.
static long device_named_by(const char *entry) {
    unsigned installed = device_options()->devices;
    char *end;
    long index = strtol(entry, &end, 10);
    if (end != entry && installed == 1)
        return index >= 0 && index < MOST_DEVICES ? 0 : -1;
    if (end != entry)
        return index < installed ? index : -1;
    if (installed == 1)
        return strncmp(entry, "GPU-", 4) == 0 || strncmp(entry, "MIG-", 4) == 0 ? 0 : -1;
    // The start of a UUID will do, if it is that of only one.
    unsigned matches = 0;
    for (unsigned number = 0; number < installed; number++) {
        if (strncasecmp(entry, device_uuid(number).text, strcspn(entry, ",")) == 0) {
            index = number;
            matches++;
        }
    }
    return matches == 1 ? index : -1;
}

static void show_device(unsigned installed) {
    Device *device = device_at(count++);
    device->installed = installed;
    device->is_visible = true;
}

static void read_list(const char *entry) {
    for (long number; entry && (number = device_named_by(entry)) >= 0 &&
                      !device_installed_as((unsigned)number);) {
        show_device((unsigned)number);
        entry = strchr(entry, ',');
        entry = entry ? entry + 1 : NULL;
    }
}

static void read_variable(void) {
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    read_list(list);
    while (!list && count < device_options()->devices)
        show_device(count);
    started = true;
    if (count > 1)
        api_refuse_if_recorded("several devices");
    // A program that checks no errors would otherwise pass in silence, with no kernel run.
    if (!count)
        report_message("CUDA_VISIBLE_DEVICES hides %s device, so calls give cudaErrorNoDevice",
                       devices_are_several() ? "every" : "the");
}

// At the first call and no sooner, since programs set the variable themselves.
unsigned api_device_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_variable);
    return count;
}

cudaError_t api_check_visible(void) {
    bool is_any = api_device_count();
    if (!*api_driver_caller())
        python_line_note();
    return is_any ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t api_check_started(void) {
    python_line_note();
    return !started ? cudaErrorInitializationError : count ? cudaSuccess : cudaErrorNoDevice;
}
