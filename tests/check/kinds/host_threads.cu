// What orders the host's threads. In each case one thread finishes with some memory and tells
// another, which then uses it.
#include "sharing.cuh"

#include <atomic>
#include <condition_variable>
#include <future>
#include <latch>
#include <semaphore.h>
#include <semaphore>
#include <thread>
#include <unistd.h>

static void produce(int *p) {
    p[N] = 1;
    fill<<<1, N, 0, first>>>(p, 1);
    cudaStreamSynchronize(first);
}

static void consume(int *p) {
    sink = p[0];
    fill<<<1, 2 * N, 0, second>>>(p, 2);
    cudaStreamSynchronize(second);
}

template <class Tell, class Wait> static void hand_over(int *p, Tell tell, Wait wait) {
    std::jthread other([&] {
        produce(p);
        tell();
    });
    wait();
    consume(p);
}

static void ordered(int *p) {
    std::thread(produce, p).join();
    std::thread(consume, p).join();
    std::async(std::launch::async, produce, p).get();
    consume(p);

    pthread_t thread;
    pthread_create(&thread, nullptr, [](void *p) { return produce((int *)p), p; }, p);
    pthread_join(thread, nullptr);
    consume(p);

    std::mutex mutex;
    std::condition_variable changed;
    bool is_ready = false;
    hand_over(
        p,
        [&] {
            std::lock_guard guard(mutex);
            is_ready = true;
            changed.notify_one();
        },
        [&] {
            std::unique_lock lock(mutex);
            changed.wait(lock, [&] { return is_ready; });
        });

    std::atomic<bool> flag = false;
    hand_over(
        p, [&] { flag.store(true, std::memory_order_release), flag.notify_one(); },
        [&] { flag.wait(false, std::memory_order_acquire); });

    std::promise<void> promise;
    hand_over(p, [&] { promise.set_value(); }, [&] { promise.get_future().wait(); });

    std::latch latch(1);
    hand_over(p, [&] { latch.count_down(); }, [&] { latch.wait(); });

    std::binary_semaphore semaphore(0);
    hand_over(p, [&] { semaphore.release(); }, [&] { semaphore.acquire(); });

    sem_t posix;
    sem_init(&posix, 0, 0);
    hand_over(p, [&] { sem_post(&posix); }, [&] { sem_wait(&posix); });

    int ends[2], byte = pipe(ends);
    hand_over(p, [&] { (void)!write(ends[1], "", 1); }, [&] { (void)!read(ends[0], &byte, 1); });

    std::once_flag once;
    auto share = [&] {
        std::call_once(once, produce, p);
        peek<<<1, 2 * N, 0, second>>>(p);
    };
    std::jthread one(share), two(share);
}

// A relaxed atomic fixes the schedule, and orders nothing.
template <class Early, class Late> static void by_luck(Early early, Late late) {
    std::atomic<bool> flag = false;
    std::jthread other([&] {
        early();
        flag.store(true, std::memory_order_relaxed);
    });
    while (!flag.load(std::memory_order_relaxed)) {
    }
    late();
    other.join();
    cudaDeviceSynchronize();
}

__global__ void overwrite(int *p) {
    p[T] = 9; // BUG: race
}

static void unordered(int *p) {
    by_luck([&] { produce(p); }, [&] { overwrite<<<1, N, 0, second>>>(p); });
    by_luck([&] { produce(p); }, [&] { sink = p[1]; }); // BUG: race
    by_luck([&] { p[2] = 5; },                          // BUG: race
            [&] { peek<<<1, N, 0, first>>>(p); });
    by_luck([&] { p[N] = 5; }, [&] { peek<<<1, N, 0, first>>>(p); });
    Zeroed<int> d(N);
    by_luck([&] { p[3] = 6; },
            [&] { cudaMemcpyAsync(d, p, 16, cudaMemcpyHostToDevice, first); }); // BUG: race
}

int main() {
    with_shared(ordered);
    with_shared(unordered);
    return run_cases();
}
