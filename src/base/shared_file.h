// Files that exist only in memory, for processes of one user to share. One has no path, so it goes
// when its last descriptor and mapping do. Descriptors close on exec.
#ifndef CUSIM_BASE_SHARED_FILE_H
#define CUSIM_BASE_SHARED_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// It stands in the file's name.
typedef struct Label {
    const char *kind;
    uint64_t first, second;
} Label;

// It can grow, but not shrink. Negative if the system refuses.
int shared_file_create(Label label, off_t size);

// Fills in the numbers. False unless it is such a file of that kind, and this user's.
bool shared_file_read_label(int descriptor, Label *label);

// Opens what another process has under that descriptor, if it is such a file with that label.
int shared_file_open(pid_t process, int descriptor, Label label);

// A mark on an offset, which lasts while the descriptor or a mapping made from it does. The test
// sees only the marks of other descriptors.
void shared_file_mark(int descriptor, off_t offset);
bool shared_file_is_marked(int descriptor, off_t offset);

// Random, and not zero.
uint64_t shared_file_token(void);

#endif
