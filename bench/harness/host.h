// What the benchmarks' hosts share: sizes, inputs, buffers, timing and the result line.
#pragma once

#include <math.h>
#include <time.h>

#include <vector>

constexpr int REPETITIONS = 4; // one warm-up, then three timed

// The optional argument multiplies the amount of work.
inline double parse_scale(int argc, char **argv) {
    if (argc < 2)
        return 1.0;
    char *end;
    double scale = strtod(argv[1], &end);
    if (argc > 2 || *end || !(scale > 0 && scale <= 32)) {
        fprintf(stderr, "usage: %s [scale], 0 < scale <= 32\n", argv[0]);
        exit(2);
    }
    return scale;
}

// base * factor, rounded to the nearest positive multiple of step.
inline int scaled(int base, double factor, int step) {
    int steps = int(base * factor / step + 0.5);
    return (steps > 1 ? steps : 1) * step;
}

inline int ceil_div(int a, int b) {
    return (a + b - 1) / b;
}

// Repeatable pseudo-random whole numbers below limit. Small ones keep float sums exact.
template <typename T> std::vector<T> make_input(int n, unsigned seed, unsigned limit) {
    std::vector<T> values(n);
    for (int i = 0; i < n; i++) {
        unsigned h = (i + seed * 7919u) * 2654435761u;
        h = (h ^ (h >> 15)) * 2246822519u;
        values[i] = T((h >> 16 | h << 16) % limit);
    }
    return values;
}

// Device memory. A kernel is given its `memory`.
template <typename T> struct Buffer {
    const size_t count;
    const Memory<T> memory;

    explicit Buffer(const std::vector<T> &host)
        : count(host.size()), memory(device_allocate<T>(count)) {
        write(host);
    }
    explicit Buffer(int zeros) : Buffer(std::vector<T>(zeros)) {}
    Buffer(const Buffer &) = delete;
    ~Buffer() { device_free(memory); }

    void write(const std::vector<T> &host) { device_write(memory, host.data(), count * sizeof(T)); }

    std::vector<T> read() const {
        std::vector<T> host(count);
        device_read(memory, host.data(), count * sizeof(T));
        return host;
    }
};

inline double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The shortest time in seconds of the launches and the wait for them, leaving out the warm-up.
// `reset` comes before each repetition, and is not timed.
template <typename Reset, typename Launches> double time_launches(Reset reset, Launches launches) {
    double best = INFINITY;
    for (int i = 0; i < REPETITIONS; i++) {
        reset();
        double start = now();
        launches();
        device_finish();
        if (i > 0)
            best = fmin(best, now() - start);
    }
    return best;
}

template <typename Launches> double time_launches(Launches launches) {
    return time_launches([] {}, launches);
}

inline bool is_near(double got, double want, double tolerance) {
    return fabs(got - want) <= tolerance;
}

// Prints the result line and returns the exit status.
inline int report(const char *name, long long items, double seconds, bool ok) {
    printf("%s items=%lld seconds=%.9f %s\n", name, items, seconds, ok ? "ok" : "wrong");
    return ok ? 0 : 1;
}
