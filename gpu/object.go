package gpu

import (
	"cmp"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// object is this package's one reference to an object of the back end.
type object struct {
	dev       *Device
	handle    driver.Handle // zero once released
	kind      driver.Kind
	label     string
	byteSize  int  // of a buffer
	transient bool // belongs to one frame of a surface, and is not counted
}

// create creates o from desc, unless the device has failed or err, from building desc, is set.
func (o *object) create(err error, parent driver.Handle, desc driver.Descriptor) error {
	if err = cmp.Or(o.dev.terminalError, err); err != nil {
		return err
	}
	desc.GetHeader().Label = driver.NewString(o.label)
	handle, err := o.dev.backend.Create(o.kind, parent, desc)
	if err == nil {
		o.register(handle)
	}
	return o.dev.checkError(err)
}

// lockForCompilation locks the device for compile, or for a call that releases what a compilation may be using.
func (d *Device) lockForCompilation() (unlock func()) {
	d.compileMu.Lock()
	d.mu.Lock()
	return func() {
		d.mu.Unlock()
		d.compileMu.Unlock()
	}
}

// compile is create, after lockForCompilation, for the kinds that can take seconds. It creates all of objects, which
// have one kind, or none. Other goroutines can use the device meanwhile.
func (d *Device) compile(err error, objects []*object, descs ...driver.Descriptor) error {
	if err = cmp.Or(d.terminalError, err); err != nil || len(objects) == 0 {
		return err
	}
	for i, o := range objects {
		descs[i].GetHeader().Label = driver.NewString(o.label)
	}
	d.mu.Unlock()
	handles, err := d.backend.Compile(objects[0].kind, descs)
	d.mu.Lock()
	for i, handle := range handles {
		objects[i].register(handle)
	}
	return d.checkError(err)
}

// nilOnError returns a new resource, or nil with an error.
func nilOnError[T any](resource *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return resource, nil
}

func (o *object) register(handle driver.Handle) {
	c := &o.dev.counters
	o.handle, o.dev.liveObjects[o] = handle, struct{}{}
	if !o.transient {
		c.created[o.kind]++
		c.live[o.kind]++
		c.bufferBytes += o.byteSize
	}
}

// unregister removes a live object from the device, and returns the handle that it had.
func (o *object) unregister() (handle driver.Handle) {
	delete(o.dev.liveObjects, o)
	if c := &o.dev.counters; !o.transient {
		c.live[o.kind]--
		c.bufferBytes -= o.byteSize
	}
	handle, o.handle = o.handle, 0
	return handle
}

// releaseLocked releases the object with the device's lock held.
func (o *object) releaseLocked() {
	if d := o.dev; o.handle != 0 {
		d.uncapturedError = cmp.Or(d.uncapturedError, d.backend.Release(o.kind, o.unregister()))
	}
}

func (o *object) getObject() *object { return o }

// resource is a pointer to a type that embeds object.
type resource interface {
	comparable
	getObject() *object
}

func release[R resource](r R) {
	var none R
	if r != none && r.getObject().dev != nil {
		defer r.getObject().dev.lock().Unlock()
		r.getObject().releaseLocked()
	}
}

// resolveHandle returns r's handle, or else returns zero and sets *err if it is nil. wgpu-native aborts on a null or
// stale handle, and would mistake another device's for its own.
func (d *Device) resolveHandle[R resource](err *error, r R) driver.Handle {
	var none R
	var invalid error
	switch {
	case d.terminalError != nil:
		invalid = d.terminalError
	case r == none:
		invalid = errorf("%T is nil", r)
	case r.getObject().dev != d:
		invalid = errorf("%T %q belongs to another device", r, r.getObject().label)
	case r.getObject().handle == 0:
		invalid = errorf("%T %q: %w", r, r.getObject().label, ErrReleased)
	default:
		return r.getObject().handle
	}
	*err = cmp.Or(*err, invalid)
	return 0
}

// convertArray converts each of items for a descriptor. convert sets *err if an item is invalid.
func convertArray[T, C any](err *error, items []T, convert func(T, *error) C) driver.Array[C] {
	converted := make([]C, len(items))
	for i, item := range items {
		converted[i] = convert(item, err)
	}
	return driver.NewArray(converted)
}
