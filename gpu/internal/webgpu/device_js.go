package webgpu

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"syscall/js"

	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/browser"
)

// device implements driver.Device, which documents its methods.
type device struct {
	host            js.Value // the methods of gpu.js
	handle          float64  // zero once closed
	info            driver.Adapter
	limits          driver.Limits
	submissionCount uint64
	pendingMaps     []*driver.Mapping
	// mappedCopies contains the memory that is lent for each mapped buffer, since Go cannot address the browser's.
	mappedCopies map[driver.Handle][]byte
	// pendingError is an asynchronous error that no call has returned yet. lostError is never cleared.
	pendingError, lostError error
	surfaceConfig           driver.SurfaceConfiguration // on the heap, for JavaScript to read
}

// Open requests an adapter and a device from the browser.
func Open(options driver.Options) (driver.Device, error) {
	d := &device{host: browser.GetHost().Get("gpu"), mappedCopies: map[driver.Handle][]byte{}}
	var limitNames, kinds, commands []any
	for field := range reflect.TypeFor[driver.Limits]().Fields() {
		limitNames = append(limitNames, strings.ToLower(field.Name[:1])+field.Name[1:])
	}
	for _, kind := range driver.Kinds {
		kinds = append(kinds, kind[0])
	}
	for _, command := range driver.Commands {
		commands = append(commands, command)
	}
	opened, ok := browser.Await(d.host.Call("open", map[string]any{
		"powerPreference": driver.Select(options.LowPower, "low-power", "high-performance"), "forceFallbackAdapter": options.Software,
		"defaultLimits": options.DefaultLimits, "limitNames": limitNames, "kinds": kinds, "commands": commands,
	}))
	if !ok {
		return nil, fmt.Errorf("%w: %s", driver.ErrNoAdapter, opened.Get("message").String())
	}
	d.handle, d.info = opened.Get("handle").Float(), describeAdapter(opened.Get("info"), opened.Get("features"))
	for i, name := range limitNames {
		reflect.ValueOf(&d.limits).Elem().Field(i).SetInt(int64(opened.Get("limits").Get(name.(string)).Float()))
	}
	return d, nil
}

func describeAdapter(info, features js.Value) driver.Adapter {
	vendor := info.Get("vendor").String()
	hasFeature := func(name string) bool { return features.Call("has", name).Bool() }
	return driver.Adapter{
		Name:   cmp.Or(strings.TrimSpace(vendor+" "+info.Get("architecture").String()), "unknown"),
		Driver: info.Get("description").String(), Backend: "WebGPU", Software: info.Get("isFallbackAdapter").Truthy(),
		// A browser does not say whether a GPU is discrete, and only this vendor's nearly always are.
		Discrete:   vendor == "nvidia",
		Timestamps: hasFeature("timestamp-query"),
		BC:         hasFeature("texture-compression-bc"), ETC2: hasFeature("texture-compression-etc2"), ASTC: hasFeature("texture-compression-astc"),
	}
}

func (d *device) Adapter() driver.Adapter  { return d.info }
func (d *device) Limits() driver.Limits    { return d.limits }
func (d *device) TimestampPeriod() float32 { return 1 }

// checkResult returns the exception that an import's result stands for, if any, or else the loss of the device if that is known.
func (d *device) checkResult(result int32) error {
	if result < 0 && d.LostError() == nil {
		return errors.New("gpu: " + d.host.Call("getLastException").String())
	}
	return d.lostError
}

// joinLines converts a browser's message, in which each cause has a line, into one line.
func joinLines(message js.Value) string { return strings.Join(strings.Fields(message.String()), " ") }

// collectFailure fetches the error or the loss that the browser has reported since the last call.
func (d *device) collectFailure() {
	if d.handle == 0 || d.lostError != nil || hasFailure(d.handle) <= 0 {
		return
	}
	failure := d.host.Call("takeFailure", d.handle)
	switch message := joinLines(failure.Get("message")); failure.Get("type").String() {
	case "lost":
		d.lostError = fmt.Errorf("%w: %s", driver.ErrDeviceLost, message)
	case "memory":
		d.pendingError = cmp.Or(d.pendingError, fmt.Errorf("%w: %s", driver.ErrOutOfMemory, message))
	default:
		d.pendingError = cmp.Or(d.pendingError, errors.New("gpu: "+message))
	}
}

// takeError returns the device's loss, or else returns and clears the pending error.
func (d *device) takeError() error {
	d.collectFailure()
	err := cmp.Or(d.lostError, d.pendingError)
	d.pendingError = nil
	return err
}

func (d *device) LostError() error {
	d.collectFailure()
	return d.lostError
}

func (d *device) Create(kind driver.Kind, parent driver.Handle, desc driver.Descriptor) (driver.Handle, error) {
	handle := create(d.handle, float64(kind), float64(parent), browser.GetAddress(desc.GetHeader()))
	runtime.KeepAlive(desc)
	if handle < 0 {
		return 0, d.checkResult(handle)
	}
	return driver.Handle(handle), nil
}

func (d *device) Compile(kind driver.Kind, descs []driver.Descriptor) ([]driver.Handle, error) {
	addresses := make([]any, len(descs))
	for i, desc := range descs {
		addresses[i] = browser.GetAddress(desc.GetHeader())
	}
	result, ok := browser.Await(d.host.Call("compile", d.handle, int(kind), addresses))
	runtime.KeepAlive(descs)
	switch {
	case ok:
		handles := make([]driver.Handle, len(descs))
		for i := range handles {
			handles[i] = driver.Handle(result.Index(i).Int())
		}
		return handles, nil
	case d.LostError() != nil:
		return nil, d.lostError
	case result.Get("report").Truthy():
		message, _, _ := strings.Cut(result.Get("message").String(), "\n")
		return nil, &driver.ShaderError{Line: result.Get("line").Int(), Column: result.Get("column").Int(), Message: message, Report: result.Get("report").String()}
	}
	// An invalid layout has an error of its own, which is the cause of this one.
	return nil, errors.Join(d.takeError(), errors.New("gpu: "+joinLines(result.Get("message"))))
}

func (d *device) Release(kind driver.Kind, handle driver.Handle) error {
	if kind == driver.KindBuffer {
		d.removePendingMap(handle)
		delete(d.mappedCopies, handle)
	}
	if result := release(float64(handle)); result < 0 {
		return d.checkResult(result)
	}
	return nil
}

func (d *device) Close() {
	d.collectFailure()
	d.host.Call("close", d.handle)
	d.handle = 0
}
