// What the conformance programs share, main included. A program is a list of sheets:
//
//     SHEET(roots) {
//         SWEEP(sqrtf(f1));
//         SWEEP(hypot(d1, d2));
//     }
//
// A sheet is a kernel, with a thread for each sample of the operands. Each SWEEP adds a row of
// results, as bits, to its buffer. The programs judge nothing: `cusim diff` finds the elements that
// differ, and the legend that cusim's side writes to $CONFORMANCE_LEGEND says what they are.
#pragma once

#include "operands.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <string>
#include <type_traits>

#ifndef SAMPLES
#define SAMPLES 512
#endif

constexpr int BLOCK = 64;
constexpr int CELL_WORDS = 32; // of global memory, for each thread to use as it likes

template <class To, class From> __device__ __forceinline__ To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// How a result is to be read: a format's letter, in upper case for a pair, or x for plain bits.
template <class T> constexpr char LETTER = 'x';
template <> constexpr char LETTER<float> = 'f';
template <> constexpr char LETTER<float2> = 'F';
template <> constexpr char LETTER<double> = 'd';
template <> constexpr char LETTER<__half> = 'h';
template <> constexpr char LETTER<__half2> = 'H';
template <> constexpr char LETTER<__nv_bfloat16> = 'b';
template <> constexpr char LETTER<__nv_bfloat162> = 'B';

struct Sheet {
    // The operands. i1 is u1 with a sign, and ul1 is l1 without.
    unsigned u1, u2, u3, u4;
    int i1, i2, i3, i4;
    long long l1, l2, l3, l4;
    Word ul1, ul2, ul3, ul4;
    float f1, f2, f3, f4;
    double d1, d2, d3, d4;
    __half h1, h2, h3, h4;
    __nv_bfloat16 b1, b2, b3, b4;

    const Word *unchanging; // memory that no kernel writes, with four words for each thread
    Word *cell;

    // Both are null in the launch that only measures them.
    Word *results;
    char *text;
    unsigned sample, samples, rows, text_size;

    template <class T> __device__ void read(int format, T &first, T &second, T &third, T &fourth) {
        const Word *at = unchanging + format * OPERANDS_PER_FORMAT * samples + sample;
        first = bits_as<T>(at[0]);
        second = bits_as<T>(at[samples]);
        third = bits_as<T>(at[2 * samples]);
        fourth = bits_as<T>(at[3 * samples]);
    }

    __device__ __noinline__ void begin(const Word *operands, Word *all_results, char *all_text,
                                       Word *cells) {
        sample = blockIdx.x * BLOCK + threadIdx.x;
        samples = gridDim.x * BLOCK;
        unchanging = operands;
        read(0, u1, u2, u3, u4);
        read(0, i1, i2, i3, i4);
        read(1, l1, l2, l3, l4);
        read(1, ul1, ul2, ul3, ul4);
        read(2, f1, f2, f3, f4);
        read(3, d1, d2, d3, d4);
        read(4, h1, h2, h3, h4);
        read(5, b1, b2, b3, b4);
        cell = cells + sample * CELL_WORDS;
        results = all_results;
        text = all_text;
        rows = text_size = 0;
    }

    // Cells are cleared, so that a difference shows in its own row alone.
    __device__ __noinline__ void end(unsigned *extent) {
        for (int i = 0; i < CELL_WORDS; i++)
            cell[i] = 0;
        if (sample == 0) {
            extent[0] = rows;
            extent[1] = text_size;
        }
    }

    __device__ void write(char character) {
        if (text)
            text[text_size] = character;
        text_size++;
    }

    __device__ __noinline__ void add_row(char letter, const char *expression, Word bits) {
        if (results)
            results[(size_t)rows * samples + sample] = bits;
        rows++;
        if (sample == 0) {
            write(letter);
            while (*expression)
                write(*expression++);
            write('\n');
        }
    }

    template <class T> __device__ __noinline__ void add_result(const char *expression, T result) {
        static_assert(sizeof result <= sizeof(Word), "a result must fit in a word");
        Word bits = 0;
        memcpy(&bits, &result, sizeof result);
        add_row(LETTER<T>, expression, bits);
    }

    // Each operation is a function of its own. So none shares work with another, and a sheet
    // compiles in linear time.
    template <class Operation>
    __device__ __noinline__ void add(const char *expression, Operation operation) {
        add_result(expression, operation());
    }
};

#define SWEEP_EXPANDED(...) add(#__VA_ARGS__, [&] { return __VA_ARGS__; })
#define SWEEP(...) SWEEP_EXPANDED(__VA_ARGS__)

// For names that end in a rounding.
#define SWEEP_ROUNDED(name, ...)   \
    SWEEP(name##_rn(__VA_ARGS__)); \
    SWEEP(name##_rz(__VA_ARGS__)); \
    SWEEP(name##_ru(__VA_ARGS__)); \
    SWEEP(name##_rd(__VA_ARGS__))

// The loops engine would inline a whole sheet, which takes long to compile. A call through a
// pointer leaves it to the fibers.
template <class Filled> __device__ __forceinline__ void fill(Filled &sheet) {
#ifdef __CUSIM__
    void (*volatile indirect)(Filled &) = [](Filled &same) { same.fill(); };
    indirect(sheet);
#else
    sheet.fill();
#endif
}

typedef void SheetKernel(const Word *operands, Word *results, char *text, Word *cells,
                         unsigned *extent);

struct Listing {
    const char *name;
    SheetKernel *kernel;
};

static std::vector<Listing> listings;

#define SHEET_OF(Base, name)                                                                   \
    struct Sheet_##name : Base {                                                               \
        __device__ __forceinline__ void fill();                                                \
    };                                                                                         \
    __global__ void sheet_##name(const Word *operands, Word *results, char *text, Word *cells, \
                                 unsigned *extent) {                                           \
        Sheet_##name sheet;                                                                    \
        sheet.begin(operands, results, text, cells);                                           \
        fill(sheet);                                                                           \
        sheet.end(extent);                                                                     \
    }                                                                                          \
    static bool listed_##name = (listings.push_back({"sheet_" #name, sheet_##name}), 1);       \
    __device__ __forceinline__ void Sheet_##name::fill()
#define SHEET(name) SHEET_OF(Sheet, name)

static void require(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "the sweep failed: %s\n", cudaGetErrorName(error));
        exit(1);
    }
}

template <class T> static T *allocate(size_t count) {
    T *memory;
    require(cudaMalloc(&memory, count * sizeof(T)));
    require(cudaMemset(memory, 0, count * sizeof(T)));
    return memory;
}

// Returns its part of the legend.
static std::string run_sheet(Listing sheet, int samples, const Word *operands, Word *cells) {
    unsigned *extent = allocate<unsigned>(2), sizes[2];
    sheet.kernel<<<samples / BLOCK, BLOCK>>>(operands, nullptr, nullptr, cells, extent);
    require(cudaGetLastError());
    require(cudaMemcpy(sizes, extent, sizeof sizes, cudaMemcpyDeviceToHost));

    Word *results = allocate<Word>((size_t)sizes[0] * samples);
    char *text = allocate<char>(sizes[1]);
    sheet.kernel<<<samples / BLOCK, BLOCK>>>(operands, results, text, cells, extent);
    std::string rows(sizes[1], 0);
    require(cudaMemcpy(&rows[0], text, sizes[1], cudaMemcpyDeviceToHost));
    for (void *memory : {(void *)extent, (void *)results, (void *)text})
        require(cudaFree(memory));
    return std::string("#") + sheet.name + "\n" + rows;
}

// The argument, if any, is the number of samples.
int main(int argc, char **argv) {
    int samples = argc > 1 ? atoi(argv[1]) : SAMPLES;
    if (samples <= 0 || samples % BLOCK) {
        fprintf(stderr, "the number of samples must be a multiple of %d\n", BLOCK);
        return 2;
    }
    std::string legend;
    std::vector<Word> columns;
    for (Format format : FORMATS) {
        for (int operand = 0; operand < OPERANDS_PER_FORMAT; operand++) {
            legend += {'=', format.letter, char('1' + operand)};
            for (Word bits : operand_column(format, operand, samples)) {
                columns.push_back(bits);
                legend += " " + std::to_string(bits);
            }
            legend += "\n";
        }
    }
    Word *operands = allocate<Word>(columns.size()), *cells = allocate<Word>(samples * CELL_WORDS);
    require(cudaMemcpy(operands, columns.data(), columns.size() * sizeof(Word),
                       cudaMemcpyHostToDevice));
    for (Listing sheet : listings)
        legend += run_sheet(sheet, samples, operands, cells);
    require(cudaFree(operands));
    require(cudaFree(cells));

#ifdef __CUSIM__
    if (const char *path = getenv("CONFORMANCE_LEGEND")) {
        FILE *file = fopen(path, "w");
        if (!file || fputs(legend.c_str(), file) < 0 || fclose(file)) {
            perror(path);
            return 1;
        }
    }
#endif
    return 0;
}
