package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// A loadContext contains one call's file system, options and memory accounting.
type loadContext struct {
	settings
	fsys fs.FS

	reservedBytes int64 // bytes counted against the memory limit
	dataBytes     int64 // bytes of real data, read or decompressed
}

func newLoadContext(fsys fs.FS, options []Option) loadContext {
	l := loadContext{fsys: fsys}
	for _, option := range options {
		if option != nil {
			option(&l.settings)
		}
	}
	l.memoryLimit = cmp.Or(l.memoryLimit, defaultMemoryLimit)
	return l
}

// reserveMemory charges count × size bytes to the memory limit. Call it before allocating them.
func (l *loadContext) reserveMemory(count, size int64) error {
	if size > 0 && count > (l.memoryLimit-l.reservedBytes)/size {
		const mebibyte = 1 << 20
		return fmt.Errorf("%w: the allocation is %.1f MiB, and %.1f MiB of the limit of %.1f remain", ErrTooLarge,
			float64(count)*float64(size)/mebibyte, float64(l.memoryLimit-l.reservedBytes)/mebibyte, float64(l.memoryLimit)/mebibyte)
	}
	l.reservedBytes += count * size
	return nil
}

// readFile reads a whole file, if the memory limit allows. It reuses buffer if that has the capacity.
func (l *loadContext) readFile(name string, buffer []byte) ([]byte, error) {
	// Opening a pipe or a device might never return.
	info, err := fs.Stat(l.fsys, name)
	if err != nil {
		return nil, stripPath(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("the path is a directory or a device, expected a regular file")
	}
	if err := l.reserveMemory(info.Size(), 1); err != nil {
		return nil, err
	}
	file, err := l.fsys.Open(name)
	if err != nil {
		return nil, stripPath(err)
	}
	defer func() { _ = file.Close() }()
	if int64(cap(buffer)) < info.Size() {
		buffer = make([]byte, info.Size())
	}
	data := buffer[:info.Size():info.Size()]
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, stripPath(err)
	}
	l.dataBytes += info.Size()
	return data, nil
}

// stripPath removes the file's name from an error, since callers give it as the user wrote it.
func stripPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}
