#include "sim/host/process.h"

#include "sim/device/device.h"
#include "sim/device/listener.h"
#include "sim/host/variables.h"
#include "sim/kernel/fault.h"
#include "sim/kernel/running.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/memory/peers.h"
#include "sim/memory/texture.h"
#include "sim/queue/stream.h"
#include "sim/queue/task.h"
#include "sim/report/output.h"
#include "sim/report/report.h"
#include "sim/report/status_line.h"
#include "sim/watch/monitor.h"
#include "sim/watch/watchdog.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// Long enough for a last small kernel to show its faults, short enough not to hold up a program
// that leaves a kernel running on purpose.
static const uint64_t exit_grace_nanoseconds = 2000000000;

static _Atomic bool exiting, has_failed;
static _Atomic pid_t claimant;

static void wait_for_work(void) {
    if (device_was_forked() || tasks_wait_until_idle(exit_grace_nanoseconds))
        return;
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_MISSING_SYNCHRONIZATION};
    finding_add(&finding, NULL, "the program ended while the device was still working");
    running_add_notes(&finding);
    finding_report(&finding);
}

static void finish_work(void) {
    exiting = true;
    wait_for_work();
}

static void note_status(int status, void *unused) {
    (void)unused;
    has_failed = status != EXIT_SUCCESS;
}

static void begin_use(void) {
    on_exit(note_status, NULL);
    atexit(finish_work);
    monitor_start();
    host_guard_create();
    fault_install_handlers();
    claimant = getpid();
}

__attribute__((constructor(101))) static void install_hooks(void) {
    device_hooks = (DeviceHooks){.first_use = begin_use, .host_waits = watchdog_tick};
}

void process_reset_device(Device *device) {
    stream_synchronize_all(device);
    stream_reset(device);
    textures_reset(device);
    memory_reset(device);
    peers_forget(device);
    variables_reset(device);
    device_restore_defaults(device);
}

bool process_prepare_to_unload(void) {
    if (exiting || device_was_forked())
        return false;
    if (claimant)
        stream_synchronize_devices(devices_all());
    return true;
}

bool process_uses_device(void) {
    return claimant == getpid();
}

void process_catch_up(void) {
    wait_for_work();
    report_flush();
}

static void finish_report(bool abruptly) {
    report_await_last_word();
    status_line_stop();
    if (output_is_pending()) {
        Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_LOST_OUTPUT};
        finding_add(&finding, output_first_site(),
                    "a kernel printed, but the program ended without waiting for the device, so "
                    "the output is dropped; synchronize before the end to see it");
        finding_report(&finding);
    }
    ANNOUNCE(process_ending, abruptly);
}

void process_end_abruptly(void) {
    finish_work();
    finish_report(true);
}

// The program's own exit handlers and destructors have run by now, and may have waited.
__attribute__((destructor)) static void set_exit_status(void) {
    if (!device_was_forked())
        finish_report(has_failed);
    if (report_saw_error()) {
        fflush(NULL);
        report_end_process(EXIT_FINDING);
    }
}
