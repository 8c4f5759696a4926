// The limits that every simulated device has. The compiler enforces some, and the runtime the rest.
#ifndef CUSIM_ABI_LIMITS_H
#define CUSIM_ABI_LIMITS_H

enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_XY = 1024,
    MAX_BLOCK_Z = 64,
    MAX_GRID_X = 0x7fffffff,
    MAX_GRID_YZ = 65535,
    PORTABLE_CLUSTER_BLOCKS = 8, // the limit without opting in
    MAX_CLUSTER_BLOCKS = 16,
    SWIZZLE_PERIOD = 1024,        // the bytes of shared memory after which every swizzle repeats
    MAX_STATIC_SHARED = 48 << 10, // also the limit on static plus dynamic, without opting in
    MAX_CONSTANT_BYTES = 64 << 10,
    MAX_LOCAL_BYTES = 512 << 10,
    MAX_PARAMETER_BYTES = 32764,
    WIDEST_ACCESS = 16,        // in bytes, and so the most alignment that an access needs
    CLOCK_KILOHERTZ = 1000000, // so a clock tick is a nanosecond
};

#endif
