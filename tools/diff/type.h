// The types by which memory is compared, and the values of their scalars.
#ifndef CUSIM_DIFF_TYPE_H
#define CUSIM_DIFF_TYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum TypeKind {
    TYPE_UNSIGNED,
    TYPE_SIGNED,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_POINTER,
    TYPE_ARRAY, // this and the next are not scalars
    TYPE_STRUCT,
} TypeKind;

typedef struct Member {
    const char *name; // empty for a base class
    uint64_t offset;
    const struct Type *type;
} Member;

typedef struct Type {
    TypeKind kind;
    uint64_t size;             // never 0; a scalar's is at most 8
    const char *name;          // of a scalar
    const struct Type *target; // an array's element, or what a pointer points to; null for void
    Member *members;
    size_t member_count;
    bool holds_pointers;
} Type;

// Null if there is no scalar of that name, or kind and size.
const Type *type_named(const char *name);
const Type *type_scalar(TypeKind kind, uint64_t size);
const char *type_names(void);

bool type_is_real(const Type *type);

// The scalar that covers the byte at `*offset`, which becomes the scalar's own offset. Null for
// padding. If `path` is not null, a text such as ".position[2]" is appended to it.
const Type *type_find_scalar(const Type *type, uint64_t *offset, const char **path);

double real_value(const Type *type, uint64_t bits);
bool real_is_subnormal(const Type *type, uint64_t bits);
// How many representable numbers lie from one to the other. The zeros are one number.
uint64_t real_ulps_between(const Type *type, uint64_t a, uint64_t b);

// With enough digits to tell it from its neighbours.
const char *scalar_format(const Type *type, uint64_t bits);

#endif
