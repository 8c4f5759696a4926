#include "sim/host/image.h"

#include "abi/image_format.h"
#include "sim/host/library.h"
#include "sim/host/module.h"
#include "sim/host/process.h"
#include "sim/report/report.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct Image {
    Library library;
    const CusimModule *const *first, *const *end;
};

#define FOR_EACH_MODULE(module, image) \
    for (const CusimModule *const *module = (image)->first; (module) < (image)->end; (module)++)

// ---- Bundling ----

static void write_part(FILE *stream, ImagePart part) {
    if (!part.size && image_format_kind(part.bytes, SIZE_MAX) == IMAGE_WRAPPER) {
        const FatBinaryWrapper *wrapper = part.bytes;
        if (wrapper->version != 2)
            write_part(stream, (ImagePart){wrapper->fat_binary, 0, part.name});
        for (size_t i = 0; wrapper->version == 2 && wrapper->linked[i]; i++)
            write_part(stream, (ImagePart){wrapper->linked[i], 0, part.name});
        return;
    }
    const char *name = part.name ? part.name : "";
    BundlePart head = {strlen(name) + 1, part.size ? part.size : image_format_size(part.bytes)};
    fwrite(&head, sizeof head, 1, stream);
    fwrite(name, head.name_size, 1, stream);
    fwrite(part.bytes, head.size, 1, stream);
}

static void *bundle(const ImagePart *parts, size_t count, size_t *size) {
    char *bytes;
    FILE *stream = report_unless_allocated(open_memstream(&bytes, size));
    BundleHeader header = {0};
    fwrite(&header, sizeof header, 1, stream);
    for (size_t i = 0; i < count; i++)
        write_part(stream, parts[i]);
    bool complete = !ferror(stream);
    fclose(stream);
    memcpy(header.magic, BUNDLE_MAGIC, sizeof header.magic);
    header.size = *size;
    return memcpy(report_unless_allocated(complete ? bytes : NULL), &header, sizeof header);
}

Status image_link(const ImagePart *parts, size_t count, void **bytes, size_t *size, char **log) {
    *bytes = bundle(parts, count, size);
    JitResult result;
    Status status = jit_compile(*bytes, *size, &result, log);
    if (status == STATUS_OK) {
        close(result.descriptor);
    } else {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

// ---- Loading ----

static Image *open_image(const JitResult *result) {
    Image *image = report_unless_allocated(malloc(sizeof *image));
    if (!library_open(&image->library, result))
        report_fatal(EXIT_UNSUPPORTED, "cannot load the code that was compiled for a module: %s",
                     dlerror());
    image->first = (const CusimModule *const *)image->library.first;
    image->end = (const CusimModule *const *)image->library.end;
    FOR_EACH_MODULE(module, image)
        module_add(*module);
    return image;
}

Status image_load_parts(const ImagePart *parts, size_t count, Image **image, char **log) {
    size_t size;
    void *bytes = bundle(parts, count, &size);
    JitResult result;
    Status status = jit_compile(bytes, size, &result, log);
    free(bytes);
    if (status != STATUS_OK)
        return status;
    *image = open_image(&result);
    return STATUS_OK;
}

bool image_unload(Image *image) {
    if (!process_prepare_to_unload())
        return false;
    FOR_EACH_MODULE(module, image)
        module_remove(*module);
    library_close(&image->library);
    free(image);
    return true;
}

// ---- Looking inside ----

const CusimKernel *image_find_kernel(const Image *image, const char *name) {
    FOR_EACH_MODULE(module, image)
        for (uint32_t i = 0; i < (*module)->kernel_count; i++)
            if (strcmp((*module)->kernels[i].host_stub, name) == 0)
                return &(*module)->kernels[i];
    return NULL;
}

const CusimVariable *image_find_variable(const Image *image, const char *name) {
    FOR_EACH_MODULE(module, image) {
        for (uint32_t i = 0; i < (*module)->variable_count; i++) {
            const CusimVariable *variable = &(*module)->variables[i];
            if (variable->host_shadow && strcmp(variable->host_shadow, name) == 0)
                return variable;
        }
    }
    return NULL;
}

size_t image_kernel_count(const Image *image) {
    size_t count = 0;
    FOR_EACH_MODULE(module, image)
        count += (*module)->kernel_count;
    return count;
}

const CusimKernel *image_kernel_at(const Image *image, size_t index) {
    FOR_EACH_MODULE(module, image) {
        if (index < (*module)->kernel_count)
            return &(*module)->kernels[index];
        index -= (*module)->kernel_count;
    }
    return NULL;
}

unsigned image_architecture(const Image *image) {
    return (*image->first)->architecture;
}
