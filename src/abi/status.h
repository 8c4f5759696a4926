// How a call into the simulator ends, and how the process does.
#ifndef CUSIM_ABI_STATUS_H
#define CUSIM_ABI_STATUS_H

#include <stdbool.h>

// The values are those of cudaError_t, so that the runtime API passes them on unchanged.
typedef enum Status {
    STATUS_OK = 0,
    STATUS_INVALID_VALUE = 1,
    STATUS_OUT_OF_MEMORY = 2,
    STATUS_FORKED = 3,
    STATUS_INVALID_CONFIGURATION = 9,
    STATUS_TOO_DEEP = 65,
    STATUS_TOO_MANY_PENDING = 69,
    STATUS_INVALID_IMAGE = 200,
    STATUS_INVALID_PTX = 218,
    STATUS_INVALID_HANDLE = 400,
    STATUS_ILLEGAL_STATE = 401,
    STATUS_NOT_READY = 600,
    STATUS_ILLEGAL_ADDRESS = 700,
    STATUS_OUT_OF_RESOURCES = 701,
    STATUS_DEADLOCK = 702,
    STATUS_ASSERT = 710,
    STATUS_ALREADY_REGISTERED = 712,
    STATUS_MISALIGNED_ADDRESS = 716,
    STATUS_INVALID_ADDRESS_SPACE = 717,
    STATUS_LAUNCH_FAILURE = 719,
    STATUS_COOPERATIVE_TOO_LARGE = 720,
    STATUS_NOT_PERMITTED = 800,
    STATUS_NOT_SUPPORTED = 801,
    STATUS_CAPTURE_UNSUPPORTED = 900,
    STATUS_CAPTURE_INVALIDATED = 901,
    STATUS_CAPTURE_MERGE = 902,
    STATUS_CAPTURE_UNMATCHED = 903,
    STATUS_CAPTURE_UNJOINED = 904,
    STATUS_CAPTURE_ISOLATION = 905,
    STATUS_CAPTURE_IMPLICIT = 906,
    STATUS_CAPTURED_EVENT = 907,
    STATUS_CAPTURE_WRONG_THREAD = 908,
    STATUS_INVALID_CLUSTER_SIZE = 912,
} Status;

typedef enum ExitStatus {
    EXIT_USAGE = 2,
    EXIT_FINDING = 66,
    EXIT_UNSUPPORTED = 69,
    EXIT_CUSIM_BUG = 70,
    EXIT_TIMEOUT = 124,
} ExitStatus;

// Whether cusim stopped the program, as opposed to its ending by itself.
static inline bool status_is_cusims_own(int status) {
    return status == EXIT_UNSUPPORTED || status == EXIT_CUSIM_BUG || status == EXIT_TIMEOUT;
}

#endif
