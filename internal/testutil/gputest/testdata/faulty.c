// A Vulkan driver that is lavapipe, except that a test can make some of its functions fail or stall. Like most real
// drivers, and unlike lavapipe, it gives a window only one swap chain at a time.
//
// The functions that it wraps take at most six integers and pointers, so it needs no Vulkan header.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

typedef uintptr_t word;
typedef int (*function)(word, word, word, word, word, word);
typedef void *(*resolver)(void *, const char *);

enum { STALL = 1, NATIVE_WINDOW_IN_USE = -1000000001, TIMELINE_SEMAPHORE_FEATURES = 1000207000 };

#define WRAPPED(X) \
	X(vkAllocateMemory) X(vkCreateComputePipelines) X(vkQueueSubmit) X(vkQueuePresentKHR) X(vkAcquireNextImageKHR) \
	X(vkWaitSemaphores) X(vkWaitSemaphoresKHR) X(vkCreateDevice) X(vkCreateSwapchainKHR) X(vkDestroySwapchainKHR) \
	X(vkGetSemaphoreCounterValue) X(vkGetSemaphoreCounterValueKHR) X(vkDeviceWaitIdle) X(vkWaitForFences) \
	X(vkGetFenceStatus) X(vkEndCommandBuffer) X(vkBeginCommandBuffer) X(vkGetSwapchainImagesKHR) X(vkDestroyDevice) \
	X(vkResetFences) X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceFeatures2KHR) \
	X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceSurfaceFormatsKHR)

#define INDEX(name) name##_index,
enum { WRAPPED(INDEX) COUNT };

static function real[COUNT];
static atomic_int fault[COUNT], stalled, swap_chains, devices, calls_until_fault, failures, timeline_semaphores_disabled, api_version;

// A structure in a chain of features, with the first of them.
struct features { int type; struct features *next; int first; };

static void clear_timeline_semaphores(struct features *features) {
	for (; features; features = features->next) {
		if (features->type == TIMELINE_SEMAPHORE_FEATURES) features->first = 0;
	}
}

static int intercept(int i, word a, word b, word c, word d, word e, word f) {
	for (; fault[i] == STALL; usleep(1000)) stalled = 1;
	int result = fault[i] != 0 && calls_until_fault-- <= 0 ? fault[i] : 0;
	// After this one the caller frees what the GPU was using, so lavapipe must really have stopped.
	if (result != 0 && i == vkDeviceWaitIdle_index) real[i](a, b, c, d, e, f);
	if (result != 0) return failures++, result;
	if (i == vkCreateSwapchainKHR_index) {
		const word old_swap_chain = ((const word *)b)[12];
		if (swap_chains > 0 && old_swap_chain == 0) return NATIVE_WINDOW_IN_USE;
		swap_chains++;
	}
	if (i == vkDestroySwapchainKHR_index && b != 0) swap_chains--;
	devices += (i == vkCreateDevice_index) - (i == vkDestroyDevice_index);
	result = real[i](a, b, c, d, e, f);
	if (timeline_semaphores_disabled && (i == vkGetPhysicalDeviceFeatures2_index || i == vkGetPhysicalDeviceFeatures2KHR_index)) {
		clear_timeline_semaphores((struct features *)b);
	}
	if (api_version && i == vkGetPhysicalDeviceProperties_index) *(uint32_t *)b = api_version;
	return result;
}

#define WRAPPER(name) \
	static int name##_wrapper(word a, word b, word c, word d, word e, word f) { return intercept(name##_index, a, b, c, d, e, f); }
WRAPPED(WRAPPER)

#define ENTRY(name) {#name, name##_wrapper},
static const struct { const char *name; function wrapper; } wrapped[] = {WRAPPED(ENTRY)};

// faulty_set makes every function whose name starts with prefix return result, or work again if that is zero.
void faulty_set(const char *prefix, int result) {
	for (int i = 0; i < COUNT; i++) {
		if (strncmp(wrapped[i].name, prefix, strlen(prefix)) == 0) fault[i] = result;
	}
}

void faulty_delay_faults(int calls) { calls_until_fault = calls, failures = 0; }
void faulty_disable_timeline_semaphores(void) { timeline_semaphores_disabled = 1; }
void faulty_report_vulkan_1_1(void) { api_version = 1 << 22 | 1 << 12; }
int faulty_has_stalled(void) { return stalled; }
int faulty_failure_count(void) { return failures; }
int faulty_device_count(void) { return devices; }

static void *get_lavapipe_symbol(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static resolver real_get_device_proc;
static void *get_device_proc(void *device, const char *name);

static void *wrap(void *found, const char *name) {
	if (found && strcmp(name, "vkGetDeviceProcAddr") == 0) {
		real_get_device_proc = (resolver)found;
		return (void *)get_device_proc;
	}
	for (int i = 0; found && i < COUNT; i++) {
		if (strcmp(wrapped[i].name, name) == 0) {
			real[i] = (function)found;
			return (void *)wrapped[i].wrapper;
		}
	}
	return found;
}

static void *get_device_proc(void *device, const char *name) { return wrap(real_get_device_proc(device, name), name); }

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
	return wrap(((resolver)get_lavapipe_symbol(__func__))(instance, name), name);
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
	return ((resolver)get_lavapipe_symbol(__func__))(instance, name);
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
	return ((int (*)(uint32_t *))get_lavapipe_symbol(__func__))(version);
}
