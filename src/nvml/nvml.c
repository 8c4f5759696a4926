// NVML, from the description that the runtime API gives. It makes no call of that API, so it sets
// no last error, and works after a kernel's fault and whatever CUDA_VISIBLE_DEVICES says.
#include <nvml.h>

#include "cudart/api.h"
#include "sim/memory/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// The first driver for CUDA 13.0 on Linux.
#define DRIVER_VERSION "580.65.06"

static struct nvmlDevice_st {
    char unused;
} devices[CUSIM_MAX_DEVICES];

static _Atomic unsigned initializations;

static nvmlReturn_t check(bool arguments_are_valid) {
    if (!initializations)
        return NVML_ERROR_UNINITIALIZED;
    return arguments_are_valid ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

static uintptr_t number_of(nvmlDevice_t device) {
    return ((uintptr_t)device - (uintptr_t)devices) / sizeof *devices;
}

static nvmlReturn_t check_device(nvmlDevice_t device, bool arguments_are_valid) {
    return check(number_of(device) < device_options()->devices && arguments_are_valid);
}

// These three answer unless there is an error already.
static nvmlReturn_t answer(nvmlReturn_t error, unsigned *out, unsigned value) {
    if (!error)
        *out = value;
    return error;
}

static nvmlReturn_t answer_text(nvmlReturn_t error, char *out, unsigned size, const char *text) {
    if (error)
        return error;
    if (strlen(text) >= size)
        return NVML_ERROR_INSUFFICIENT_SIZE;
    memcpy(out, text, strlen(text) + 1);
    return NVML_SUCCESS;
}

static nvmlReturn_t answer_device(nvmlReturn_t error, nvmlDevice_t *out, int number) {
    if (error || number < 0)
        return error ? error : NVML_ERROR_NOT_FOUND;
    *out = &devices[number];
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result) {
    switch (result) {
    case NVML_SUCCESS:
        return "Success";
    case NVML_ERROR_UNINITIALIZED:
        return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT:
        return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED:
        return "Not Supported";
    case NVML_ERROR_NOT_FOUND:
        return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE:
        return "Insufficient Size";
    case NVML_ERROR_ARGUMENT_VERSION_MISMATCH:
        return "Argument Version Mismatch";
    default: // no call here returns it
        return "Unknown Error";
    }
}

nvmlReturn_t nvmlInit(void) {
    initializations++;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInitWithFlags(unsigned flags) {
    (void)flags; // they concern GPUs that are absent or cannot be attached
    return nvmlInit();
}

nvmlReturn_t nvmlShutdown(void) {
    unsigned count = initializations;
    while (count && !atomic_compare_exchange_weak(&initializations, &count, count - 1)) {
    }
    return count ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

// ---- Versions. Only the driver's needs nvmlInit. ----

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned size) {
    return answer_text(check(text), text, size, DRIVER_VERSION);
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char *text, unsigned size) {
    return answer_text(text ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT, text, size,
                       NVML_API_VERSION_STR "." DRIVER_VERSION);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *version) {
    return answer(version ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT, (unsigned *)version,
                  CUDART_VERSION);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int *version) {
    return nvmlSystemGetCudaDriverVersion(version);
}

// ---- Finding and naming devices ----

nvmlReturn_t nvmlDeviceGetCount(unsigned *count) {
    return answer(check(count), count, device_options()->devices);
}

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t *device) {
    return answer_device(check(device && index < device_options()->devices), device, (int)index);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char *id, nvmlDevice_t *device) {
    return answer_device(check(device && id && strchr(id, ':')), device,
                         id ? device_on_bus(id) : -1);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device) {
    int number = (int)device_options()->devices - 1;
    while (uuid && number >= 0 && strcasecmp(uuid, device_uuid((unsigned)number).text) != 0)
        number--;
    return answer_device(check(device && uuid), device, number);
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned *index) {
    return answer(check_device(device, index), index, (unsigned)number_of(device));
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *text, unsigned size) {
    return answer_text(check_device(device, text), text, size, device_describe().name);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned size) {
    return answer_text(check_device(device, text), text, size,
                       device_uuid((unsigned)number_of(device)).text);
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t *pci) {
    nvmlReturn_t error = check_device(device, pci);
    if (error)
        return error;
    *pci = (nvmlPciInfo_t){.bus = (unsigned char)number_of(device)};
    snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, "0000:%02X:00.0", pci->bus);
    snprintf(pci->busId, sizeof pci->busId, "00000000:%02X:00.0", pci->bus);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor) {
    nvmlReturn_t error = check_device(device, major && minor);
    if (!error) {
        *major = device_describe().major;
        *minor = device_describe().minor;
    }
    return error;
}

// ---- Memory and clocks ----

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
    nvmlReturn_t error = check_device(device, memory);
    if (!error) {
        const Device *visible = device_installed_as((unsigned)number_of(device));
        size_t total = device_memory_capacity();
        size_t used = visible ? memory_in_use(visible) : 0;
        size_t available = used < total ? total - used : 0;
        *memory = (nvmlMemory_t){.total = total, .free = available, .used = total - available};
    }
    return error;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory) {
    nvmlMemory_t first;
    nvmlReturn_t error = nvmlDeviceGetMemoryInfo(device, memory ? &first : NULL);
    if (error || memory->version != nvmlMemory_v2)
        return error ? error : NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    *memory = (nvmlMemory_v2_t){
        .version = nvmlMemory_v2, .total = first.total, .free = first.free, .used = first.used};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned *bits) {
    return answer(check_device(device, bits), bits, (unsigned)device_describe().memoryBusWidth);
}

// The clocks never change.
nvmlReturn_t nvmlDeviceGetClock(nvmlDevice_t device, nvmlClockType_t type, nvmlClockId_t id,
                                unsigned *megahertz) {
    nvmlReturn_t error = check_device(device, megahertz && (unsigned)type < NVML_CLOCK_COUNT &&
                                                  (unsigned)id < NVML_CLOCK_ID_COUNT);
    if (!error && type == NVML_CLOCK_VIDEO)
        return NVML_ERROR_NOT_SUPPORTED;
    struct cudaDeviceProp properties = device_describe();
    int kilohertz = type == NVML_CLOCK_MEM ? properties.memoryClockRate : properties.clockRate;
    return answer(error, megahertz, (unsigned)kilohertz / 1000);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type,
                                    unsigned *megahertz) {
    return nvmlDeviceGetClock(device, type, NVML_CLOCK_ID_CURRENT, megahertz);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type,
                                       unsigned *megahertz) {
    return nvmlDeviceGetClockInfo(device, type, megahertz);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *reasons) {
    nvmlReturn_t error = check_device(device, reasons);
    if (!error)
        *reasons = nvmlClocksThrottleReasonNone;
    return error;
}

// ---- Sensors. A reading that was made up would end in someone's figures. ----

static nvmlReturn_t lack_sensor(nvmlDevice_t device, bool arguments_are_valid) {
    nvmlReturn_t error = check_device(device, arguments_are_valid);
    return error ? error : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetFanSpeed(nvmlDevice_t device, unsigned *percent) {
    return lack_sensor(device, percent);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *milliwatts) {
    return lack_sensor(device, milliwatts);
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t device, unsigned *milliwatts) {
    return lack_sensor(device, milliwatts);
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *milliwatts) {
    return lack_sensor(device, milliwatts);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long *energy) {
    return lack_sensor(device, energy);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *rates) {
    return lack_sensor(device, rates);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned *celsius) {
    return lack_sensor(device, celsius && sensor == NVML_TEMPERATURE_GPU);
}

nvmlReturn_t nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device,
                                               nvmlTemperatureThresholds_t threshold,
                                               unsigned *celsius) {
    (void)threshold;
    return lack_sensor(device, celsius);
}

nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, nvmlSamplingType_t type,
                                  unsigned long long since, nvmlValueType_t *value_type,
                                  unsigned *count, nvmlSample_t *samples) {
    (void)type, (void)since, (void)value_type, (void)samples;
    return lack_sensor(device, count);
}
