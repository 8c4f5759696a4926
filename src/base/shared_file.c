#include "base/shared_file.h"

#include "base/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 96 };

typedef struct Link {
    char path[48];
} Link;

static Link link_to(int descriptor) {
    Link link;
    snprintf(link.path, sizeof link.path, "/proc/self/fd/%d", descriptor);
    return link;
}

int shared_file_create(Label label, off_t size) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "cusim-%s-%" PRIx64 "-%" PRIx64, label.kind, label.first,
             label.second);
    int descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0 ||
        (fchmod(descriptor, S_IRUSR | S_IWUSR) == 0 && ftruncate(descriptor, size) == 0 &&
         fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

bool shared_file_read_label(int descriptor, Label *label) {
    char target[LONGEST_NAME] = "", start[LONGEST_NAME], *end;
    size_t length = (size_t)snprintf(start, sizeof start, "/memfd:cusim-%s-", label->kind);
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode) || about.st_uid != geteuid() ||
        readlink(link_to(descriptor).path, target, sizeof target - 1) < 0 ||
        strncmp(target, start, length) != 0)
        return false;
    label->first = strtoull(target + length, &end, 16);
    label->second = *end == '-' ? strtoull(end + 1, &end, 16) : 0;
    return *end == ' ';
}

// It is looked at before it is opened, since to open a device or a pipe may do something.
int shared_file_open(pid_t process, int descriptor, Label label) {
    Link link;
    snprintf(link.path, sizeof link.path, "/proc/%d/fd/%d", (int)process, descriptor);
    int place = open(link.path, O_PATH | O_CLOEXEC);
    if (place < 0)
        return -1;
    Label found = label;
    bool is_it = shared_file_read_label(place, &found) && found.first == label.first &&
                 found.second == label.second;
    int opened = is_it ? open(link_to(place).path, O_RDWR | O_CLOEXEC) : -1;
    close(place);
    return opened;
}

void shared_file_mark(int descriptor, off_t offset) {
    fcntl(descriptor, F_OFD_SETLK,
          &(struct flock){.l_type = F_RDLCK, .l_start = offset, .l_len = 1});
}

bool shared_file_is_marked(int descriptor, off_t offset) {
    struct flock lock = {.l_type = F_WRLCK, .l_start = offset, .l_len = 1};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

uint64_t shared_file_token(void) {
    uint64_t token;
    if (getrandom(&token, sizeof token, GRND_NONBLOCK) != sizeof token)
        token = clock_now() << 1;
    return token | 1;
}
