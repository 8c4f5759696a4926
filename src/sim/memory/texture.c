#include "sim/memory/texture.h"

#include "sim/device/listener.h"

#include <pthread.h>
#include <stdlib.h>

// How many destroyed objects make it worth waiting for the device.
enum { RETIRED_LIMIT = 1 << 14 };

Texture *texture_chunks[(1 << TEXTURE_INDEX_BITS) / TEXTURE_CHUNK];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t next_index = 1;
static Texture *spares;
static struct {
    Texture *newest;
    size_t count;
} retired[CUSIM_MAX_DEVICES];

// Its handle is one that has not been given out before. Null if there is no room.
static Texture *take_record(void) {
    Texture *texture = spares;
    if (texture) {
        spares = texture->next_retired;
        texture->handle += 1 << TEXTURE_INDEX_BITS;
        return texture;
    }
    if (next_index >> TEXTURE_INDEX_BITS)
        return NULL;
    Texture **chunk = &texture_chunks[next_index / TEXTURE_CHUNK];
    if (!*chunk)
        __atomic_store_n(chunk, calloc(TEXTURE_CHUNK, sizeof(Texture)), __ATOMIC_RELEASE);
    if (!*chunk)
        return NULL;
    texture = &(*chunk)[next_index % TEXTURE_CHUNK];
    texture->handle = next_index++;
    return texture;
}

Status texture_create(const Texture *model, uint64_t *handle) {
    pthread_mutex_lock(&lock);
    Texture *texture = take_record();
    if (texture) {
        *handle = texture->handle;
        free(texture->note);
        *texture = *model;
        texture->handle = *handle;
    }
    pthread_mutex_unlock(&lock);
    return texture ? STATUS_OK : STATUS_OUT_OF_MEMORY;
}

static Texture *find_live(uint64_t handle, bool is_surface) {
    Texture *texture = texture_find(handle);
    return texture && !texture->is_destroyed && texture->is_surface == is_surface ? texture : NULL;
}

Status texture_describe(uint64_t handle, bool is_surface, Texture *copy) {
    pthread_mutex_lock(&lock);
    const Texture *texture = find_live(handle, is_surface);
    if (texture)
        *copy = *texture;
    pthread_mutex_unlock(&lock);
    return texture ? STATUS_OK : STATUS_INVALID_VALUE;
}

static void retire(Texture *texture) {
    texture->is_destroyed = true;
    texture->next_retired = retired[texture->device->number].newest;
    retired[texture->device->number].newest = texture;
    retired[texture->device->number].count++;
}

Status texture_destroy(uint64_t handle, bool is_surface) {
    pthread_mutex_lock(&lock);
    Texture *texture = find_live(handle, is_surface);
    if (texture) {
        ANNOUNCE(texture_destroyed, &texture->note);
        retire(texture);
    }
    pthread_mutex_unlock(&lock);
    return texture ? STATUS_OK : STATUS_INVALID_VALUE;
}

void textures_reclaim(Device *device, Status (*wait)(Device *device)) {
    Texture *first = NULL;
    pthread_mutex_lock(&lock);
    if (retired[device->number].count >= RETIRED_LIMIT) {
        first = retired[device->number].newest;
        retired[device->number].newest = NULL;
        retired[device->number].count = 0;
    }
    pthread_mutex_unlock(&lock);
    if (!first || wait(device) != STATUS_OK)
        return;
    pthread_mutex_lock(&lock);
    for (Texture *texture = first, *next; texture; texture = next) {
        next = texture->next_retired;
        texture->next_retired = spares;
        spares = texture;
    }
    pthread_mutex_unlock(&lock);
}

void textures_reset(const Device *device) {
    pthread_mutex_lock(&lock);
    for (size_t index = 1; index < next_index; index++) {
        Texture *texture = &texture_chunks[index / TEXTURE_CHUNK][index % TEXTURE_CHUNK];
        if (texture->device != device)
            continue;
        if (!texture->is_destroyed)
            retire(texture);
        texture->device = NULL;
    }
    pthread_mutex_unlock(&lock);
}
