#include "sim/report/symbolize.h"

#include "base/hash.h"
#include "sim/report/python_line.h"
#include "sim/report/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BUCKETS = 1024, BATCH = 64, ADDR2LINE_WORDS = 4 };

// Keyed by file and offset, because another library may come to lie at the same address.
typedef struct Answer {
    struct Answer *next;
    const SourceFrame *frames;
    uintptr_t offset;
    char object[]; // empty for the executable
} Answer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Answer *answers[BUCKETS];

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_library_code(const char *path) {
    static const char *const names[] = {"libc.so",      "libm.so",       "libcusim.so",
                                        "libcuda.so",   "libpthread.so", "libgcc_s",
                                        "libstdc++.so", "libcublas.so",  "libcublasLt.so",
                                        "libcufft.so",  "libcurand.so",  "libcusparse.so"};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (starts_with(slash ? slash + 1 : path, names[i]))
            return true;
    return false;
}

// Python and its packages may have line tables too, and those are not the lines to name.
static bool belongs_to_python(const struct link_map *object) {
    if (!python_line_has_interpreter())
        return false;
    uintptr_t names = 0;
    size_t size = 0;
    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
    }
    names += names < object->l_addr ? object->l_addr : 0; // the loader has not always done that
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    return !names || !memmem((const char *)names, size, "cusim", strlen("cusim"));
}

static bool lies_beside(const char *path, const char *directory, const char *landmark) {
    for (const char *at = path; (at = strstr(at, directory)); at++) {
        char sibling[PATH_MAX];
        snprintf(sibling, sizeof sibling, "%.*s%s%s", (int)(at - path), path, directory, landmark);
        if (access(sibling, F_OK) == 0)
            return true;
    }
    return false;
}

bool symbolize_is_system_header(const char *path) {
    static const char *const system_parts[] = {
        "/usr/include/", "/usr/local/include/", "/include/c++/",    "/lib/clang/",
        "/lib/gcc/",     "/include/cccl/",      "/include/thrust/", "/include/cub/"};
    for (size_t i = 0; i < sizeof system_parts / sizeof *system_parts; i++)
        if (strstr(path, system_parts[i]))
            return true;
    return false;
}

// cusim's headers are known by their neighbours, since programs too have an include/cuda.
static Origin origin_of(const char *path) {
    // A sanitizer starts the simulator's threads, so its frames are no more the program's than
    // ours.
    if (lies_beside(path, "/cuda/", "cusim_device") || lies_beside(path, "/cusim/", "abi.h") ||
        strstr(path, "/libsanitizer/"))
        return ORIGIN_CUSIM_HEADER;
    if (symbolize_is_system_header(path))
        return ORIGIN_SYSTEM_HEADER;
    // In a program that nvcc built, NVIDIA's headers have the part of cusim's.
    return lies_beside(path, "/include/", "crt/host_config.h") ? ORIGIN_CUSIM_HEADER
                                                               : ORIGIN_PROGRAM;
}

// `place` is FILE:LINE, with question marks or 0 for what is not known.
static SourceFrame *parse_frame(const char *function, char *place) {
    char *colon = strrchr(place, ':');
    uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
    if (colon)
        *colon = '\0';
    SourceFrame *frame = report_unless_allocated(malloc(sizeof *frame));
    *frame = (SourceFrame){.site = {.file = report_unless_allocated(strdup(place)),
                                    .name = report_unless_allocated(strdup(function)),
                                    .line = line},
                           .origin = origin_of(place)};
    return frame;
}

static bool read_line(FILE *stream, char **text, size_t *capacity) {
    while (getline(text, capacity, stream) < 0) {
        if (feof(stream) || errno != EINTR)
            return false;
        clearerr(stream);
    }
    (*text)[strcspn(*text, "\n")] = '\0';
    return true;
}

// Each answer is a line with the address, then a function and a place for each frame.
static void parse_answers(FILE *stream, Answer *const *batch, int count) {
    char *function = NULL, *place = NULL;
    size_t function_capacity = 0, place_capacity = 0;
    const SourceFrame **tail = NULL;
    int answered = 0;
    while (read_line(stream, &function, &function_capacity)) {
        if (starts_with(function, "0x")) {
            tail = answered < count ? &batch[answered++]->frames : NULL;
        } else if (tail && read_line(stream, &place, &place_capacity)) {
            SourceFrame *frame = parse_frame(function, place);
            *tail = frame;
            tail = &frame->inlined_into;
        }
    }
    free(function);
    free(place);
}

// The environment is empty so that the answer is in English and no debug server is consulted.
static bool spawn(char *const command[], int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool started = posix_spawnp(child, command[0], &actions, NULL, command, (char *[]){NULL}) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

// All of the batch lies in one object.
static void ask(Answer *const *batch, int count) {
    int pipe_ends[2];
    if (!count || pipe2(pipe_ends, O_CLOEXEC) != 0)
        return;
    char executable[32], offsets[BATCH][20];
    snprintf(executable, sizeof executable, "/proc/%d/exe", getpid());
    char *command[ADDR2LINE_WORDS + BATCH + 1] = {
        "addr2line", "-afi", "-e", *batch[0]->object ? batch[0]->object : executable};
    for (int i = 0; i < count; i++) {
        snprintf(offsets[i], sizeof *offsets, "%#zx", (size_t)batch[i]->offset);
        command[ADDR2LINE_WORDS + i] = offsets[i];
    }
    pid_t child;
    bool started = spawn(command, pipe_ends[1], &child);
    close(pipe_ends[1]);
    FILE *stream = report_unless_allocated(fdopen(pipe_ends[0], "r"));
    parse_answers(stream, batch, count);
    fclose(stream);
    if (started)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

// Null for an address that has no lines of interest. A new answer is still to be asked for.
static Answer *find_answer(const void *return_address, bool *is_new) {
    const char *address = (const char *)return_address - 1;
    Dl_info info;
    struct link_map *object;
    *is_new = false;
    if (!dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ||
        is_library_code(object->l_name) || belongs_to_python(object))
        return NULL;
    uintptr_t offset = (uintptr_t)address - object->l_addr;
    Answer **bucket = &answers[hash_word(0, offset) % BUCKETS];
    for (Answer *answer = *bucket; answer; answer = answer->next)
        if (answer->offset == offset && strcmp(answer->object, object->l_name) == 0)
            return answer;
    size_t size = strlen(object->l_name) + 1;
    Answer *answer = report_unless_allocated(malloc(sizeof *answer + size));
    *answer = (Answer){.next = *bucket, .offset = offset};
    memcpy(answer->object, object->l_name, size);
    *is_new = true;
    return *bucket = answer;
}

void symbolize_ahead(void *const *return_addresses, int count) {
    Answer *batch[BATCH];
    int waiting = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        bool is_new;
        Answer *answer = find_answer(return_addresses[i], &is_new);
        if (!is_new)
            continue;
        if (waiting == BATCH || (waiting && strcmp(answer->object, batch[0]->object) != 0)) {
            ask(batch, waiting);
            waiting = 0;
        }
        batch[waiting++] = answer;
    }
    ask(batch, waiting);
    pthread_mutex_unlock(&lock);
}

const SourceFrame *symbolize_frames(const void *return_address) {
    if (!return_address)
        return NULL;
    pthread_mutex_lock(&lock);
    bool is_new;
    Answer *answer = find_answer(return_address, &is_new);
    if (is_new)
        ask(&answer, 1);
    pthread_mutex_unlock(&lock);
    return answer ? answer->frames : NULL;
}

const CusimSite *symbolize_call(const void *return_address) {
    const SourceFrame *frame = symbolize_frames(return_address);
    while (frame && frame->origin == ORIGIN_CUSIM_HEADER)
        frame = frame->inlined_into;
    return frame && frame->site.line ? &frame->site : NULL;
}

const CusimSite *symbolize_instruction(const void *address) {
    return symbolize_call((const char *)address + 1);
}
