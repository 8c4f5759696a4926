// Texture and surface objects. A handle is a small number, as on a GPU, which kernels look up
// without a lock. Programs destroy an object while work that uses it is still queued, so it goes on
// working until long after.
#ifndef CUSIM_SIM_MEMORY_TEXTURE_H
#define CUSIM_SIM_MEMORY_TEXTURE_H

#include "sim/device/device.h"
#include "texture_types.h"

enum { MOST_LEVELS = 16, CUBE_FACES = 6, TEXTURE_INDEX_BITS = 20, TEXTURE_CHUNK = 256 };

typedef struct TexelFormat {
    enum cudaChannelFormatKind kind; // signed, unsigned or float
    unsigned channels, channel_bytes;
    bool is_normalized; // an integer is read as a float
} TexelFormat;

// Where the texels lie. Only the first level has gaps between its rows.
typedef struct Texels {
    char *start; // as the program knows it
    TexelFormat format;
    uint32_t size[3];             // of the first level; 1 on an axis that it lacks
    uint32_t first_layer, layers; // the faces of a cube count as layers
    bool is_layered, is_cube, is_linear;
    size_t row_pitch, bytes;
    uint32_t levels; // 0 unless it is mipmapped
    size_t level_offsets[MOST_LEVELS];
} Texels;

typedef struct Texture {
    uint64_t handle;
    Device *device; // null once it has been reset
    bool is_surface, is_destroyed;
    Texels texels;
    struct cudaTextureDesc settings;
    // What the settings come to; see sampler_prepare.
    enum cudaTextureAddressMode modes[3];
    uint32_t border[4], srgb_channels;

    struct cudaResourceDesc resource;
    struct cudaResourceViewDesc view;
    bool has_view;
    void *note; // the checker's
    struct Texture *next_retired;
} Texture;

// Gives a copy of `model` a handle.
Status texture_create(const Texture *model, uint64_t *handle);

// These two give STATUS_INVALID_VALUE unless it is a live object of that kind.
Status texture_describe(uint64_t handle, bool is_surface, Texture *copy);
Status texture_destroy(uint64_t handle, bool is_surface);

// If very many are destroyed, calls `wait`, which is to wait for all the device's work, and then
// lets their records be used again.
void textures_reclaim(Device *device, Status (*wait)(Device *device));

void textures_reset(const Device *device);

extern Texture *texture_chunks[(1 << TEXTURE_INDEX_BITS) / TEXTURE_CHUNK];

// It may be a destroyed one.
static inline Texture *texture_find(uint64_t handle) {
    size_t index = handle % (1 << TEXTURE_INDEX_BITS);
    Texture *chunk = __atomic_load_n(&texture_chunks[index / TEXTURE_CHUNK], __ATOMIC_ACQUIRE);
    Texture *texture = chunk ? &chunk[index % TEXTURE_CHUNK] : NULL;
    return texture && texture->handle == handle && texture->device ? texture : NULL;
}

static inline size_t texel_bytes(TexelFormat format) {
    return (size_t)format.channels * format.channel_bytes;
}

static inline bool format_reads_as_real(TexelFormat format) {
    return format.is_normalized || format.kind == cudaChannelFormatKindFloat;
}

static inline uint32_t size_at_level(size_t size, uint32_t level) {
    return size >> level ? (uint32_t)(size >> level) : 1;
}

#endif
