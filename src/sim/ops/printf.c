// printf in kernels. Each conversion is handed to the C library on its own, since the arguments
// come from a buffer, and since only the conversions that CUDA knows may reach it.
#include "base/pages.h"
#include "sim/device/listener.h"
#include "sim/kernel/thread.h"
#include "sim/memory/host_guard.h"
#include "sim/report/output.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CONVERSION = 64, WIDEST_FIELD = 1 << 20, MOST_ARGUMENTS = 32 };

typedef enum ArgumentType {
    ARGUMENT_INT,
    ARGUMENT_LONG,
    ARGUMENT_DOUBLE,
    ARGUMENT_POINTER
} ArgumentType;

typedef union Argument {
    int int_value;
    long long long_value;
    double double_value;
    const void *pointer;
} Argument;

// Either `list` or `bytes`.
typedef struct Arguments {
    va_list *list;
    const char *bytes;
    size_t size, offset;
    int taken;
} Arguments;

static bool take(Arguments *arguments, ArgumentType type, Argument *value) {
    if (arguments->taken == MOST_ARGUMENTS)
        return false;
    if (!arguments->list) {
        size_t size = type == ARGUMENT_INT ? sizeof(int) : sizeof(long long);
        size_t offset = round_up(arguments->offset, size);
        if (offset + size > arguments->size)
            return false;
        ANNOUNCE(printed, current_thread, arguments->bytes + offset, size);
        memcpy(value, arguments->bytes + offset, size);
        arguments->offset = offset + size;
    } else if (type == ARGUMENT_INT) {
        value->int_value = va_arg(*arguments->list, int);
    } else if (type == ARGUMENT_LONG) {
        value->long_value = va_arg(*arguments->list, long long);
    } else if (type == ARGUMENT_DOUBLE) {
        value->double_value = va_arg(*arguments->list, double);
    } else {
        value->pointer = va_arg(*arguments->list, const void *);
    }
    arguments->taken++;
    return true;
}

// Reads digits or a star. An absent number is 0.
static bool take_number(const char **cursor, Arguments *arguments, int *number) {
    long value = 0;
    if (**cursor == '*') {
        Argument given;
        ++*cursor;
        if (!take(arguments, ARGUMENT_INT, &given))
            return false;
        value = given.int_value;
    } else {
        for (; **cursor >= '0' && **cursor <= '9' && value <= WIDEST_FIELD; ++*cursor)
            value = value * 10 + (**cursor - '0');
    }
    *number = (int)value;
    return labs(value) <= WIDEST_FIELD;
}

// The sizes that CUDA's programming guide lists.
static bool is_listed_size(const char *modifier, size_t length) {
    return strncmp(modifier, "h", length) == 0 || strncmp(modifier, "ll", length) == 0;
}

// `cursor` is just past the percent sign. False if the conversion is unknown or lacks an argument.
static bool convert(FILE *out, const char **cursor, Arguments *arguments) {
    const char *flags = *cursor;
    int flag_count = (int)strspn(flags, "#0- +"), width, precision = -1;
    *cursor += flag_count;
    if (flag_count > LONGEST_CONVERSION / 2 || !take_number(cursor, arguments, &width))
        return false;
    if (**cursor == '.' && (++*cursor, !take_number(cursor, arguments, &precision)))
        return false;
    const char *modifier = *cursor;
    size_t modifier_length = strspn(modifier, "hlzjt");
    char letter = modifier[modifier_length];
    *cursor += modifier_length + (letter != '\0');
    if (!letter || modifier_length > 2 || !strchr("diouxXcspeEfFgGaA", letter))
        return false;

    ArgumentType type = ARGUMENT_INT;
    const char *size = "";
    if (strchr("sp", letter)) {
        type = ARGUMENT_POINTER;
    } else if (strchr("eEfFgGaA", letter)) {
        type = ARGUMENT_DOUBLE;
    } else if (letter != 'c' && modifier_length) {
        type = *modifier == 'h' ? ARGUMENT_INT : ARGUMENT_LONG;
        size = type == ARGUMENT_LONG ? "ll" : "h";
    }
    // One that only C knows still takes its argument, so that those after it get their own.
    Argument value;
    if (!take(arguments, type, &value) || !is_listed_size(modifier, modifier_length) ||
        letter == 'F')
        return false;

    if (letter == 's' && value.pointer && !arguments->list) {
        size_t most = precision < 0 ? INT_MAX : (size_t)precision;
        size_t length = strnlen(host_guard_unguarded(value.pointer), most);
        ANNOUNCE(printed, current_thread, value.pointer, length + (length < most));
    }
    char format[LONGEST_CONVERSION];
    snprintf(format, sizeof format, "%%%.*s*.*%s%c", flag_count, flags, size, letter);
    if (type == ARGUMENT_INT)
        fprintf(out, format, width, precision, value.int_value);
    else if (type == ARGUMENT_LONG)
        fprintf(out, format, width, precision, value.long_value);
    else if (type == ARGUMENT_DOUBLE)
        fprintf(out, format, width, precision, value.double_value);
    else
        fprintf(out, format, width, precision,
                letter == 's' ? host_guard_unguarded(value.pointer) : value.pointer);
    return true;
}

static void warn_of_conversion(const Thread *self, const char *start, const char *end, int taken) {
    Finding finding = {.severity = SEVERITY_WARNING, .kind = KIND_PRINTF_FORMAT};
    if (finding_is_known(finding.kind, self->site))
        return;
    finding_add(&finding, self->site, "'%.*s' %s, and is printed as it is",
                (int)strcspn(start, "\n") < end - start ? (int)strcspn(start, "\n")
                                                        : (int)(end - start),
                start,
                taken == MOST_ARGUMENTS ? "comes after the 32 arguments that CUDA takes"
                                        : "is unknown to CUDA or has no argument of its size");
    thread_report(self, &finding);
}

// The whole text is built first, so that the output of different threads never mixes in a call.
// As in CUDA, the result is the number of arguments.
static int print(const CusimSite *site, const char *format, Arguments *arguments) {
    const Thread *self = thread_enter(site);
    device_fix_limit(launch_of(self)->device, LIMIT_PRINTF_BUFFER);
    if (!format)
        return -1;
    format = host_guard_unguarded(format);
    char *text;
    size_t length;
    FILE *out = report_unless_allocated(open_memstream(&text, &length));
    while (*format) {
        const char *start = format++;
        int taken = arguments->taken;
        if (*start != '%' || *format == '%') {
            fputc(*start, out);
            format += *start == '%';
        } else if (!convert(out, &format, arguments)) {
            fwrite(start, 1, (size_t)(format - start), out);
            warn_of_conversion(self, start, format, taken);
        }
    }
    fclose(out);
    output_append(site, report_unless_allocated(text), length, device_is_under_debugger());
    free(text);
    return arguments->taken;
}

int cusim_abi_printf(const CusimSite *site, const char *format, const void *arguments,
                     uint64_t size) {
    return print(site, format, &(Arguments){.bytes = arguments, .size = size});
}

int cusim_abi_printf_c(const CusimSite *site, const char *format, ...) {
    va_list list;
    va_start(list, format);
    int count = print(site, format, &(Arguments){.list = &list});
    va_end(list);
    return count;
}
