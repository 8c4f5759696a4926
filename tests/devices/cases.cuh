// For programs of named cases, of which the first argument chooses one. A true condition is silent.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define CHECK(...)                                           \
    do {                                                     \
        if (!(__VA_ARGS__)) {                                \
            printf("line %d: %s\n", __LINE__, #__VA_ARGS__); \
            exit(1);                                         \
        }                                                    \
    } while (0)
#define OK(...) CHECK((int)(__VA_ARGS__) == 0)

static std::map<std::string, void (*)()> cases;
static char **arguments;

#define CASE(name)                                  \
    static void name();                             \
    static bool has_##name = (cases[#name] = name); \
    static void name()
// It has a bug, or for another reason is not run as the others are.
#define OTHER_CASE CASE

__global__ void add(int *cell, int step) {
    *cell += step; // add
}

static int read_cell(const int *cell) {
    int value = -1;
    OK(cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDefault));
    return value;
}

static int *make_cell(int value, size_t size = sizeof(int)) {
    int *cell;
    OK(cudaMalloc(&cell, size));
    OK(cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice));
    OK(cudaStreamSynchronize(0)); // other streams and devices do not wait for it to land
    return cell;
}

int main(int, char **words) {
    arguments = words;
    cases.at(words[1])();
    puts("done");
}
