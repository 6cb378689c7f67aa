// A mock of Vulkan's loader, and for the way in which wgpu-native finds and calls it.
#ifdef _WIN32
#include <windows.h>
#define OWN_SYMBOL(name) GetProcAddress(GetModuleHandleA("mock_wgpu.dll"), name)
#else
#include <dlfcn.h>
#define OWN_SYMBOL(name) dlsym(dlopen(getenv("SINEW_WGPU"), RTLD_NOW), name)
#endif

typedef void *(*resolver)(void *, const char *);
typedef int (*device_creator)(void *, void *, void *, void **);
typedef int (*counter_reader)(void *, uint64_t, uint64_t *);
typedef int (*image_acquirer)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);

enum { VK_SUBOPTIMAL = 1000001003, VK_DEVICE_LOST = -4, VK_OUT_OF_DATE = -1000001004 };

static void *vk_device[1] = {vk_device}; // It starts with its dispatch key.
static int vk_is_reset;

static int create_device(void *adapter, void *info, void *allocator, void **out) {
	*out = vk_device;
	return vk_is_reset = 0;
}

static int wait_idle(void *d) { return VK_DEVICE_LOST; }

static int read_counter(void *d, uint64_t semaphore, uint64_t *value) {
	*value = 7;
	return vk_is_reset ? VK_DEVICE_LOST : 0;
}

static int acquire_image(void *d, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *index) {
	REQUIRE(!vk_is_reset && d == vk_device && chain == 0x100000001 && timeout == 2 && semaphore == 3 && fence == 0x400000004);
	*index = 5;
	return VK_SUBOPTIMAL;
}

void *vkGetInstanceProcAddr(void *owner, const char *name) {
#define RESOLVE(as, function) if (strcmp(name, as) == 0) return (void *)function
	RESOLVE("vkGetDeviceProcAddr", vkGetInstanceProcAddr);
	RESOLVE("vkCreateDevice", create_device);
	RESOLVE("vkDeviceWaitIdle", wait_idle);
	RESOLVE("vkGetSemaphoreCounterValue", read_counter);
	RESOLVE("vkAcquireNextImageKHR", acquire_image);
	return NULL;
}

static counter_reader found_read_counter;
static image_acquirer found_acquire_image;

static void open_vulkan(void) {
	void *created;
	resolver get_instance_proc = (resolver)(void *)OWN_SYMBOL("vkGetInstanceProcAddr"), get_device_proc = get_instance_proc(NULL, "vkGetDeviceProcAddr");
	REQUIRE(((device_creator)get_instance_proc(NULL, "vkCreateDevice"))(NULL, NULL, NULL, &created) == 0 && created == vk_device);
	REQUIRE(get_device_proc(created, "vkQueueSubmit") == NULL);
	found_read_counter = get_device_proc(created, "vkGetSemaphoreCounterValue");
	found_acquire_image = get_device_proc(created, "vkAcquireNextImageKHR");
}

// Like wgpu-native, this ends the process at a failure.
static void poll_vulkan(void) {
	uint64_t value;
	uint32_t index = 0;
	REQUIRE(found_read_counter(vk_device, 1, &value) == 0 && value == (vk_is_reset ? UINT64_MAX : 7));
	int result = found_acquire_image(vk_device, 0x100000001, 2, 3, 0x400000004, &index);
	REQUIRE(vk_is_reset ? result == VK_OUT_OF_DATE : result == VK_SUBOPTIMAL && index == 5);
}
