#include "base/procfs.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TEXT_SIZE = 8192, THREAD_ID_LIMIT = 1 << 22 }; // Linux's PID_MAX_LIMIT

static _Atomic unsigned char claimed_threads[THREAD_ID_LIMIT / CHAR_BIT];

// The start of the file /proc/FOLDER/ID/NAME, or an empty text.
static void read_entry(const char *folder, long id, const char *name, char text[TEXT_SIZE]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/%ld/%s", folder, id, name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, TEXT_SIZE - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

// 0 if there is no such field.
static long read_status(const char *folder, long id, const char *field) {
    char text[TEXT_SIZE];
    read_entry(folder, id, "status", text);
    const char *line = strstr(text, field);
    return line ? strtol(line + strlen(field), NULL, 10) : 0;
}

Span procfs_largest_gap(void) {
    Span largest = {0};
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return largest;
    char *line = NULL, *rest;
    size_t capacity = 0;
    for (uintptr_t end = 0; getline(&line, &capacity, maps) > 0;) {
        uintptr_t start = strtoul(line, &rest, 16);
        if ((intptr_t)start > 0 && start - end > largest.last - largest.first)
            largest = (Span){end, start - 1};
        end = strtoul(rest + 1, NULL, 16);
    }
    free(line);
    fclose(maps);
    return largest;
}

bool procfs_has_debugger(void) {
    char text[TEXT_SIZE];
    long tracer = read_status(".", getpid(), "\nTracerPid:");
    if (!tracer)
        return false;
    read_entry(".", tracer, "comm", text);
    return strstr(text, "gdb") || strstr(text, "lldb");
}

int procfs_parent_of(int process) {
    return (int)read_status(".", process, "\nPPid:");
}

int procfs_claim_thread(bool claimed) {
    int thread = (int)syscall(SYS_gettid);
    if (claimed)
        claimed_threads[thread / CHAR_BIT] |= 1u << thread % CHAR_BIT;
    else
        claimed_threads[thread / CHAR_BIT] &= ~(1u << thread % CHAR_BIT);
    return thread;
}

void procfs_name_thread(int thread, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    (void)!write(file, name, strlen(name));
    close(file);
}

static bool has_state(long thread, char state) {
    char text[TEXT_SIZE];
    read_entry("self/task", thread, "stat", text);
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] == ' ' && name_end[2] == state;
}

bool procfs_thread_is_held(int thread) {
    return has_state(thread, 't');
}

long procfs_thread_waits(long thread) {
    return read_status("self/task", thread, "\nvoluntary_ctxt_switches:");
}

// Joins, mutexes and condition variables are all futex calls, whose fourth argument is the limit.
static bool waits_without_limit(long thread) {
    char text[TEXT_SIZE], *cursor;
    read_entry("self/task", thread, "syscall", text);
    if (strtol(text, &cursor, 10) != SYS_futex)
        return false;
    unsigned long argument = 0;
    for (int i = 0; i < 4; i++)
        argument = strtoul(cursor, &cursor, 16);
    return argument == 0;
}

static bool is_ours(long thread) {
    if (claimed_threads[thread / CHAR_BIT] >> thread % CHAR_BIT & 1)
        return true;
    char name[TEXT_SIZE];
    read_entry("self/task", thread, "comm", name);
    return strncmp(name, THREAD_NAME_PREFIX, strlen(THREAD_NAME_PREFIX)) == 0;
}

void procfs_visit_own_threads(bool running_only, bool (*visit)(long thread, void *data),
                              void *data) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (thread && (!running_only || has_state(thread, 'R')) && is_ours(thread) &&
            !visit(thread, data))
            break;
    }
    closedir(threads);
}

bool procfs_threads_are_dormant(bool (*is_exempt)(long thread), uint64_t *activity) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return false;
    bool dormant = true;
    *activity = 0;
    for (const struct dirent *entry; dormant && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (!thread || is_ours(thread) || is_exempt(thread))
            continue;
        dormant = waits_without_limit(thread);
        long waits = procfs_thread_waits(thread);
        *activity = hash_word(hash_word(*activity, (uint64_t)thread), (uint64_t)waits);
    }
    closedir(threads);
    return dormant;
}

bool procfs_process_is_alive(int process) {
    char path[48], byte;
    snprintf(path, sizeof path, "/proc/%d/exe", process);
    return readlink(path, &byte, 1) > 0 || errno != ENOENT;
}
