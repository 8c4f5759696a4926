#include "sim/report/names.h"

#include <stdio.h>
#include <string.h>

enum { COMFORTABLE_LENGTH = 100, MOST_LEVELS = 8 };

#define OMITTED "..."

// Keeps that many levels of arguments. Returns the length, which stops short of the room.
static size_t copy_levels(ShortName *copy, const char *name, int levels) {
    size_t length = 0;
    int depth = 0;
    for (; *name && length + sizeof "<" OMITTED < sizeof copy->text; name++) {
        depth -= *name == '>' && depth;
        if (depth <= levels)
            copy->text[length++] = *name;
        if (*name == '<' && depth++ == levels)
            length = (size_t)(stpcpy(copy->text + length, OMITTED) - copy->text);
    }
    copy->text[length] = '\0';
    return length;
}

ShortName name_shorten(const char *name) {
    ShortName copy;
    size_t length = copy_levels(&copy, name, (int)strlen(name));
    for (int levels = MOST_LEVELS; levels && length > COMFORTABLE_LENGTH; levels--)
        length = copy_levels(&copy, name, levels);
    char *arguments = strchr(copy.text, '<');
    if (length <= COMFORTABLE_LENGTH || !arguments)
        return copy;
    char *cut = memrchr(copy.text, ',', COMFORTABLE_LENGTH);
    cut = cut ? cut + strlen(", ") : arguments + 1;
    snprintf(cut, (size_t)(copy.text + sizeof copy.text - cut), OMITTED ">");
    return copy;
}
