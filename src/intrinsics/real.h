// Defines a function of the math library in both precisions from an expression in the doubles x and
// y. The float form rounds that once more, so it is all but always correctly rounded.
#ifndef CUSIM_INTRINSICS_REAL_H
#define CUSIM_INTRINSICS_REAL_H

#include "cusim/intrinsics.h"
#include "format.h"

// For where the float form is defined elsewhere.
#define DEFINE_DOUBLE(name, expression)                \
    double cusim_op_##name(double x) {                 \
        return double_settle((double)(expression), x); \
    }

#define DEFINE_REAL_1(name, expression) DEFINE_REAL_SPLIT(name, expression, expression)

// For where the float form can do with a quicker expression.
#define DEFINE_REAL_SPLIT(name, for_double, for_float) \
    DEFINE_DOUBLE(name, for_double)                    \
    float cusim_op_##name##f(float narrow) {           \
        double x = narrow;                             \
        return float_settle((float)(for_float));       \
    }

#define DEFINE_REAL_2(name, expression)                                     \
    double cusim_op_##name(double x, double y) {                            \
        return double_settle((double)(expression), double_first_nan(x, y)); \
    }                                                                       \
    float cusim_op_##name##f(float x, float y) {                            \
        return float_settle((float)cusim_op_##name(x, y));                  \
    }

#endif
