#include "sim/memory/host_guard.h"

#include "base/pages.h"
#include "base/procfs.h"
#include "sim/device/device.h"
#include "sim/report/report.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ZONE_ALIGNMENT = 1 << 30, READ_WRITE = PROT_READ | PROT_WRITE };

HostGuard host_guard;
extern HostGuard exported __asm__(HOST_GUARD_SYMBOL) __attribute__((alias("host_guard")));

static int key = -1;
static unsigned view_count;

void host_guard_create(void) {
    bool checked = device_options()->check;
    view_count = devices_are_several() && !checked ? device_options()->devices : 0;
    Span gap = procfs_largest_gap();
    size_t size = (gap.last - gap.first) / 2 / (ZONE_FIRST_VIEW + view_count) / ZONE_ALIGNMENT *
                  ZONE_ALIGNMENT;
    if (!size)
        report_fatal(EXIT_UNSUPPORTED, "no addresses are free for the device's memory; cusim needs "
                                       "/proc, and 8 GiB of them in one piece");
    uintptr_t first = gap.first + (gap.last - gap.first) / 4;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is there yet
    char *start = (char *)(first - first % ZONE_ALIGNMENT);
    if (!checked && !view_count && !getenv("CUSIM_TEST_NO_PROTECTION_KEYS"))
        key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    // A plain gdb's watchpoints would miss the stores to a second zone, and they matter more there.
    bool is_watched = device_is_under_debugger() && !getenv(OPTIONS_GDB_IS_EXTENDED);
    bool has_open_zone = checked || view_count || (key < 0 && !is_watched);
    host_guard = (HostGuard){
        .hidden = start,
        .size = size,
        .distance = has_open_zone ? ZONE_OPEN * size : 0,
        .allowed = device_options()->pageable_memory ? SIZE_MAX : ZONE_OPEN * size,
        .view_step = view_count ? size : 0,
    };
}

char *host_guard_as_known(char *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)zone_start(ZONE_OPEN);
    return host_guard.distance && offset < (1 + view_count) * host_guard.size
               ? host_guard.hidden + offset % host_guard.size
               : address;
}

static bool has_two_places(const char *base) {
    return host_guard_unguarded(base) != base;
}

static bool map_at(char *base, size_t size, int sharing) {
    void *mapped = mmap(base, size, READ_WRITE,
                        sharing | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    // Before Linux 4.17 the address is only a hint.
    if (mapped != base && mapped != MAP_FAILED)
        munmap(mapped, size);
    return mapped == base;
}

// An old size of zero asks for a second view of the same pages.
static bool show_at(char *place, char *base, size_t size) {
    return mremap(host_guard_unguarded(base), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) ==
           place;
}

static bool show(char *base, size_t size) {
    return show_at(base, base, size);
}

void host_guard_show_to(unsigned device, char *base, size_t size, int protection) {
    if (device >= view_count || !has_two_places(base))
        return;
    char *place = base + host_guard_view(device).distance;
    if (!protection)
        munmap(place, size);
    else if (!show_at(place, base, size) || mprotect(place, size, protection) != 0)
        report_unless_allocated(NULL);
}

bool host_guard_protect(char *base, size_t size, int protection) {
    if (!has_two_places(base))
        return pkey_mprotect(base, size, protection, key) == 0;
    // A debugger reads through the program's pointers, whatever their protection.
    return mprotect(host_guard_unguarded(base), size, protection) == 0 &&
           (!device_is_under_debugger() ||
            (show(base, size) && mprotect(base, size, PROT_NONE) == 0));
}

bool host_guard_map(char *base, size_t size) {
    if (!map_at(host_guard_unguarded(base), size, has_two_places(base) ? MAP_SHARED : MAP_PRIVATE))
        return false;
    bool is_ready = !zone_holds(ZONE_DEVICE, base) || host_guard_protect(base, size, READ_WRITE);
    if (!is_ready)
        host_guard_unmap(base, size);
    return is_ready;
}

bool host_guard_map_file(char *base, size_t size, int descriptor, off_t offset) {
    char *open = host_guard_unguarded(base);
    if (open != base)
        munmap(base, size); // what was lifted shows the old pages
    return mmap(open, size, READ_WRITE, MAP_SHARED | MAP_FIXED, descriptor, offset) == open &&
           host_guard_protect(base, size, READ_WRITE);
}

bool host_guard_alias(char *base, char *pages, size_t size) {
    char *open = host_guard_unguarded(base);
    return mremap(pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, open) == open;
}

void host_guard_unmap(char *base, size_t size) {
    munmap(base, size);
    if (has_two_places(base))
        munmap(host_guard_unguarded(base), size);
    for (unsigned device = 0; device < view_count; device++)
        host_guard_show_to(device, base, size, PROT_NONE);
}

void host_guard_discard(char *base, size_t size) {
    // The first is for shared pages, and refuses others.
    if (madvise(host_guard_unguarded(base), size, MADV_REMOVE) != 0)
        madvise(host_guard_unguarded(base), size, MADV_DONTNEED);
}

bool host_guard_admit(bool admitted) {
    if (key < 0)
        return true;
    bool before = pkey_get(key) == 0;
    if (before != admitted)
        pkey_set(key, admitted ? 0 : PKEY_DISABLE_ACCESS);
    return before;
}

bool host_guard_has_stopped(const siginfo_t *info) {
    return info->si_code == SEGV_PKUERR
               ? (int)info->si_pkey == key
               : info->si_code > 0 && zone_holds(ZONE_DEVICE, info->si_addr);
}

void host_guard_lift(const void *start, size_t size) {
    Pages pages = pages_around(start, size);
    // Memory that has been freed has no pages to show.
    if (has_two_places(pages.start) && !show(pages.start, pages.size) &&
        (pages_are_mapped(host_guard_unguarded(pages.start), 1) ||
         mmap(pages.start, pages.size, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
              0) != pages.start))
        report_unless_allocated(NULL);
}
