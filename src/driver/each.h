// For making a function from a list of its parameters' types.
#ifndef CUSIM_DRIVER_EACH_H
#define CUSIM_DRIVER_EACH_H

// EACH(f, int, char) is f(int, a2), f(char, a1).
#define EACH(f, ...) \
    EACH_PICK(__VA_ARGS__, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1)(f, __VA_ARGS__)
#define EACH_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, count, ...) EACH_##count
#define EACH_1(f, type) f(type, a1)
#define EACH_2(f, type, ...) f(type, a2), EACH_1(f, __VA_ARGS__)
#define EACH_3(f, type, ...) f(type, a3), EACH_2(f, __VA_ARGS__)
#define EACH_4(f, type, ...) f(type, a4), EACH_3(f, __VA_ARGS__)
#define EACH_5(f, type, ...) f(type, a5), EACH_4(f, __VA_ARGS__)
#define EACH_6(f, type, ...) f(type, a6), EACH_5(f, __VA_ARGS__)
#define EACH_7(f, type, ...) f(type, a7), EACH_6(f, __VA_ARGS__)
#define EACH_8(f, type, ...) f(type, a8), EACH_7(f, __VA_ARGS__)
#define EACH_9(f, type, ...) f(type, a9), EACH_8(f, __VA_ARGS__)
#define EACH_10(f, type, ...) f(type, a10), EACH_9(f, __VA_ARGS__)
#define EACH_11(f, type, ...) f(type, a11), EACH_10(f, __VA_ARGS__)
#define EACH_12(f, type, ...) f(type, a12), EACH_11(f, __VA_ARGS__)
#define EACH_13(f, type, ...) f(type, a13), EACH_12(f, __VA_ARGS__)
#define EACH_14(f, type, ...) f(type, a14), EACH_13(f, __VA_ARGS__)
#define EACH_15(f, type, ...) f(type, a15), EACH_14(f, __VA_ARGS__)

#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name

#endif
