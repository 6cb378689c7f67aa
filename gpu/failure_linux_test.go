package gpu_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/wgpulib"
)

const childEnvVar = "GPU_TEST_CHILD"

// runInChildProcess runs the test again in a process of its own, with childEnvVar set to role, and returns all that it printed.
func runInChildProcess(t *testing.T, role string, env ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), childEnvVar+"="+role, "TMPDIR="+t.TempDir(), "GOTRACEBACK=none"), env...)
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func expectErrorIs(tb testing.TB, what string, err error, targets ...error) {
	tb.Helper()
	for _, target := range targets {
		if !errors.Is(err, target) {
			tb.Errorf("%s returned %v, expected %v", what, err, target)
		}
	}
}

// A process keeps the library that it has loaded, so each of these needs a new one.
func TestInvalidLibraryErrorNamesTheCause(t *testing.T) {
	if os.Getenv(childEnvVar) != "" {
		_, err := gpu.Open(gpu.Options{})
		expectErrorIs(t, "Open", err, gpu.ErrNoLibrary)
		fmt.Println(err)
		return
	}
	version := func(code int) string {
		return gputest.CompileSharedLibrary(t, fmt.Sprintf("unsigned wgpuGetVersion(void) { return %d; }", code))
	}
	newModifiedLibrary := func(change func([]byte) []byte) string {
		path := version(wgpulib.VersionCode)
		requireNoError(t, os.WriteFile(path, change(must(os.ReadFile(path))), 0o600))
		return path
	}
	for expected, path := range map[string]string{
		"file does not exist":      filepath.Join(t.TempDir(), "absent.so"),
		"is not wgpu-native":       gputest.CompileSharedLibrary(t, "int unrelated;"),
		"version is 25.0.2.1":      version(0x19000201),
		"missing symbol wgpu":      version(wgpulib.VersionCode),
		"is truncated":             newModifiedLibrary(func(b []byte) []byte { return b[:len(b)/3] }),
		"machine type is EM_RISCV": newModifiedLibrary(func(b []byte) []byte { b[18] = 243; return b }),
		"invalid ELF header":       newModifiedLibrary(func([]byte) []byte { return []byte(strings.Repeat("<html>404</html>", 9)) }),
	} {
		output, err := runInChildProcess(t, "open", wgpulib.EnvVar+"="+path)
		if err != nil || !strings.Contains(output, expected) || !strings.Contains(output, path) || !strings.Contains(output, "sinew setup") {
			t.Errorf("got %v and %s, expected %q with the file and the remedy", err, output, expected)
		}
	}
}

func TestNoAdapter(t *testing.T) {
	gputest.Device(t)
	driver := gputest.FaultyDriver(t)
	for fault, expected := range map[gputest.Fault]error{gputest.OutOfMemory: gpu.ErrOutOfMemory, gputest.DeviceLost: gpu.ErrDeviceLost} {
		driver.SetFault("vkCreateDevice", fault)
		_, err := gpu.Open(gpu.Options{})
		expectErrorIs(t, "Open", err, expected)
		expectError(t, err, "opening llvmpipe")
	}

	gputest.SetDriverManifests(t, filepath.Join(t.TempDir(), "none.json"))
	_, err := gpu.Open(gpu.Options{})
	expectErrorIs(t, "Open", err, gpu.ErrNoAdapter)
	expectError(t, err, "install a Vulkan driver")
}

// Lavapipe's memory is the process's, so a limit on that is a GPU of a known size.
func TestExhaustingGPUMemory(t *testing.T) {
	dev := gputest.Device(t)
	if os.Getenv(childEnvVar) == "" {
		gputest.FaultyDriver(t) // With no faults: this only requires lavapipe.
		if output, err := runInChildProcess(t, "fill"); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	var pages uint64
	must(fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &pages))
	limit := pages*uint64(os.Getpagesize()) + 1<<30 + 200<<20
	requireNoError(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: limit, Max: limit}))
	var err error
	var buffers []*gpu.Buffer
	for err == nil && len(buffers) < 20 {
		var b *gpu.Buffer
		b, err = dev.NewBuffer(gpu.BufferDesc{Size: 256 << 20})
		buffers = append(buffers, b)
	}
	expectErrorIs(t, fmt.Sprint("buffer ", len(buffers)), err, gpu.ErrOutOfMemory)
	for _, b := range buffers {
		b.Release()
	}
	must(dev.NewBuffer(gpu.BufferDesc{Size: 256 << 20}))
	expectEqual(t, readWords(t, newBuffer[uint32](dev, 0, 5)), 5)
}

func TestOutOfMemoryInEachOperation(t *testing.T) {
	gputest.Device(t)
	driver, data := gputest.FaultyDriver(t), make([]byte, 64<<20)
	big := gpu.TextureDesc{Width: 4096, Height: 4096, Usage: gpu.TextureCopyDst | gpu.TextureCopySrc}
	var dev *gpu.Device
	var buffer *gpu.Buffer
	var texture *gpu.Texture
	for name, c := range map[string]struct {
		call        func() error
		losesDevice bool
	}{
		"NewBuffer":     {call: func() error { return getError(dev.NewBuffer(gpu.BufferDesc{Size: 256 << 20})) }},
		"NewTexture":    {call: func() error { return getError(dev.NewTexture(gpu.TextureDesc{Width: 8192, Height: 8192})) }},
		"Upload":        {call: func() error { return getError(dev.NewStagingRing(0).Upload(dev.NewEncoder(""), buffer, 0, len(data))) }},
		"Buffer.Read":   {call: func() error { return buffer.Read(0, data) }},
		"Texture.Read":  {call: func() error { return getError(texture.Read(gpu.Region{})) }},
		"Buffer.Write":  {call: func() error { return buffer.Write(0, data) }, losesDevice: true},
		"Texture.Write": {call: func() error { return texture.Write(gpu.Region{}, data) }, losesDevice: true},
	} {
		dev = must(gpu.Open(gpu.Options{}))
		buffer, texture = must(dev.NewBuffer(gpu.BufferDesc{Size: len(data)})), must(dev.NewTexture(big))
		small, recorded := newBuffer[uint32](dev, 0, 1), dev.NewEncoder("recorded earlier")
		recorded.ClearBuffer(small, 0, 4)
		driver.SetFault("vkAllocateMemory", gputest.OutOfMemory)
		expectErrorIs(t, name, c.call(), gpu.ErrOutOfMemory)
		driver.SetFault("vkAllocateMemory", gputest.NoFault)
		for _, err := range []error{recorded.Submit(), dev.Wait(), dev.Err()} {
			if c.losesDevice {
				expectErrorIs(t, "a call after "+name, err, gpu.ErrDeviceLost, gpu.ErrOutOfMemory)
			} else if err != nil {
				t.Errorf("a call after %s returned %v, expected nil", name, err)
			}
		}
		dev.Close()
	}
}

func newEmptyPipeline(dev *gpu.Device, entry string) error {
	shader := must(dev.NewShader("empty", "@compute @workgroup_size(1) fn main() {}"))
	return getError(dev.NewComputePipeline(gpu.ComputePipelineDesc{Shader: shader, Entry: entry}))
}

func TestCompilationDoesNotBlockOtherGoroutines(t *testing.T) {
	driver := gputest.FaultyDriver(t)
	dev := gputest.Device(t)
	driver.SetFault("vkCreateComputePipelines", gputest.Stall)
	compiled := make(chan error)
	go func() { compiled <- newEmptyPipeline(dev, "main") }()
	for !driver.HasStalled() {
		time.Sleep(time.Millisecond)
	}
	timeout := time.AfterFunc(time.Minute, func() { driver.SetFault("vk", gputest.NoFault) })
	expectEqual(t, readWords(t, newBuffer[uint32](dev, 0, 5)), 5)
	expectError(t, getError(dev.NewTexture(gpu.TextureDesc{Width: 1, Height: 1, Mips: 9})), "mip level count")
	if !timeout.Stop() {
		t.Error("the device was locked for the whole compilation")
	}
	driver.SetFault("vk", gputest.NoFault)
	requireNoError(t, <-compiled)
	expectError(t, newEmptyPipeline(dev, "missing"), "missing")
}

// This verifies docs/shipping.md: if it fails, a newer wgpu-native has stopped aborting.
func TestOutOfMemoryInBeginCommandBufferAborts(t *testing.T) {
	gputest.Device(t)
	driver := gputest.FaultyDriver(t)
	if os.Getenv(childEnvVar) != "" {
		dev := gputest.Device(t)
		enc := dev.NewEncoder("last")
		enc.ClearBuffer(newBuffer[uint32](dev, 0, 1), 0, 4)
		enc.Finish()
		driver.SetFault("vkBeginCommandBuffer", gputest.OutOfMemory)
		fmt.Println("survived:", enc.Submit())
		return
	}
	if output, err := runInChildProcess(t, "submit"); err == nil || !strings.Contains(output, "panicked at") {
		t.Errorf("got %v and %s, expected an abort", err, output)
	}
}
