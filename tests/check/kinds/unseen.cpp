#include <thread>

void run_on_another_thread(void (*work)(int *), int *p) {
    std::thread(work, p).join();
}
