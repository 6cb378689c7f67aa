package loaders

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"unsafe"

	"github.com/sinew/sinew/loaders/internal/meshopt"
)

// readURI returns the bytes in a data URI, or those of a file in the reader's file system.
func (r *gltfReader) readURI(text []byte) ([]byte, error) {
	if isDataURI(text) {
		return decodeDataURI(text)
	}
	uri := string(text)
	// Exporters also write unescaped paths, with bare percent signs or backslashes.
	relative, err := url.PathUnescape(uri)
	if err != nil {
		relative = uri
	}
	relative = strings.ReplaceAll(relative, `\`, "/")
	first, _, _ := strings.Cut(relative, "/")
	name := path.Join(r.directory, relative)
	var data []byte
	switch {
	case first == "" || strings.HasSuffix(first, ":"):
		err = errors.New("expected a relative path or a data URI")
	case !fs.ValidPath(name):
		err = errors.New("the path is outside the directory that the model may read")
	case r.files[name] != nil:
		data = r.files[name]
	default:
		if data, err = r.readFile(name, nil); bytes.HasPrefix(data, []byte(lfsSignature)) {
			err = errors.New(lfsDescription)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%.200q: %w", uri, err)
	}
	r.files[name] = data
	return data, nil
}

func isDataURI(uri []byte) bool { return bytes.HasPrefix(uri, []byte("data:")) }

// decodeDataURI overwrites the URI with its contents, which are shorter.
func decodeDataURI(uri []byte) ([]byte, error) {
	kind, payload, _ := bytes.Cut(uri, []byte(","))
	if !bytes.HasSuffix(kind, []byte(";base64")) {
		return nil, errors.New("the data URI lacks \";base64\"")
	}
	if bytes.IndexByte(payload, '\n') >= 0 {
		payload = slices.DeleteFunc(payload, func(c byte) bool { return c == '\r' || c == '\n' })
	}
	payload = bytes.TrimRight(payload, "=")
	// Aligned floats are used without a copy.
	data := uri[-uintptr(unsafe.Pointer(&uri[0]))%4:][:0]
	var decoded [3 << 10]byte
	for text := range slices.Chunk(payload, 4<<10) {
		n, err := base64.RawStdEncoding.Decode(decoded[:], text)
		if err != nil {
			return nil, errors.New("the data URI is not valid base64")
		}
		data = append(data, decoded[:n]...)
	}
	return data, nil
}

func (r *gltfReader) getBufferRange(index, offset, length int) ([]byte, error) {
	buffer, err := getElement(r.doc.Buffers, "buffers", index)
	if err != nil {
		return nil, err
	}
	if r.buffers[index] == nil {
		if r.buffers[index], err = r.readBuffer(buffer, index); err != nil {
			return nil, wrapElementError("buffers", index, err)
		}
	}
	data := r.buffers[index]
	if offset < 0 || length < 0 || length > len(data)-offset {
		return nil, fmt.Errorf("byteLength %d at byteOffset %d does not fit in the %d bytes of buffers[%d]", length, offset, len(data), index)
	}
	return data[offset : offset+length : offset+length], nil
}

func (r *gltfReader) readBuffer(buffer *gltfBuffer, index int) (data []byte, err error) {
	switch {
	case len(buffer.URI) > 0:
		if data, err = r.readURI(buffer.URI); err != nil {
			return nil, err
		}
	case index == 0 && r.binary != nil:
		data = r.binary
	default:
		return nil, errors.New("uri is missing, and the buffer is not the BIN chunk of a GLB")
	}
	if len(data) < buffer.ByteLength {
		return nil, fmt.Errorf("the data is truncated: its length is %d, expected byteLength %d", len(data), buffer.ByteLength)
	}
	return data, nil
}

// readBufferView returns a buffer view's decompressed bytes and its stride, which is 0 if the elements are tightly packed.
func (r *gltfReader) readBufferView(index int) (data []byte, stride int, err error) {
	view, err := getElement(r.doc.BufferViews, "bufferViews", index)
	if err != nil {
		return nil, 0, err
	}
	if r.views[index] == nil {
		if stream := cmp.Or(view.Extensions.KHR, view.Extensions.EXT); stream != nil {
			r.views[index], err = r.decompress(stream)
		} else {
			r.views[index], err = r.getBufferRange(view.Buffer, view.ByteOffset, view.ByteLength)
		}
	}
	return r.views[index], view.ByteStride, wrapElementError("bufferViews", index, err)
}

func (r *gltfReader) decompress(stream *gltfMeshopt) ([]byte, error) {
	compressed, err := r.getBufferRange(stream.Buffer, stream.ByteOffset, stream.ByteLength)
	if err != nil {
		return nil, err
	}
	if err := r.reserveMemory(int64(stream.Count), int64(stream.ByteStride)); err != nil {
		return nil, err
	}
	data, err := meshopt.Stream{Data: compressed, Count: stream.Count, Stride: stream.ByteStride, Mode: stream.Mode, Filter: stream.Filter}.Decode()
	if err != nil {
		return nil, fmt.Errorf("meshopt: %w", err)
	}
	r.dataBytes += int64(len(data))
	return data, nil
}
