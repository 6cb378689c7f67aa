package loaders

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/sinew/sinew/loaders/internal/jsondecode"
)

// parse reads a .glb or .gltf file's document, whatever the file's name.
func (r *gltfReader) parse(data []byte, name string) (err error) {
	text := data
	if bytes.HasPrefix(data, []byte("glTF")) {
		if text, r.binary, err = splitGLB(data); err != nil {
			return err
		}
	}
	// Some exporters write a byte order mark, or pad with zeros.
	text = bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00")
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return fmt.Errorf("%w: %s", ErrNotGLTF, describeFile(text, name))
	}
	if err := jsondecode.Unmarshal(text, &r.doc, r.reserveMemory); err != nil {
		// glTF 1.0 has objects where 2.0 has arrays, so it fails here.
		if gltf1Version.Match(text) {
			return errGLTF1
		}
		return err
	}
	return r.doc.Asset.validate()
}

// gltf1Version allows a version without quotes, as early exporters wrote it.
var gltf1Version = regexp.MustCompile(`"asset"\s*:\s*\{([^{}]|\{[^{}]*\})*"version"\s*:\s*"?[01][.",}\s]`)

var errGLTF1 = fmt.Errorf("%w: it is glTF 1.0; convert it with `npx gltf-pipeline -i IN -o OUT.glb`", ErrNotGLTF)

func (a gltfAsset) validate() error {
	switch major, _, _ := strings.Cut(a.Version, "."); {
	case major == "1":
		return errGLTF1
	case a.Version == "":
		return fmt.Errorf("%w: the JSON has no asset.version", ErrNotGLTF)
	case major != "2":
		return fmt.Errorf("%w: asset.version is %q, expected 2.x", ErrNotGLTF, a.Version)
	case a.MinVersion != "" && a.MinVersion != "2.0":
		return fmt.Errorf("%w: asset.minVersion is %q, expected \"2.0\"", ErrNotGLTF, a.MinVersion)
	}
	return nil
}

// splitGLB returns a binary file's JSON and BIN chunks.
func splitGLB(data []byte) (text, bin []byte, err error) {
	const fileHeader, chunkHeader = 12, 8
	if len(data) < fileHeader {
		return nil, nil, errors.New("GLB header: the file is truncated")
	}
	switch version, length := binary.LittleEndian.Uint32(data[4:]), binary.LittleEndian.Uint32(data[8:]); {
	case version == 1:
		return nil, nil, errGLTF1
	case version != 2:
		return nil, nil, fmt.Errorf("%w: the GLB version is %d, expected 2", ErrNotGLTF, version)
	case int64(length) > int64(len(data)):
		return nil, nil, fmt.Errorf("GLB header: the file is truncated: its length is %d, expected %d", len(data), length)
	case length >= fileHeader:
		data = data[:length]
	}
	for index, rest := 0, data[fileHeader:]; len(rest) >= chunkHeader && bin == nil; index++ {
		length, kind := binary.LittleEndian.Uint32(rest), string(rest[4:chunkHeader])
		if rest = rest[chunkHeader:]; int64(length) > int64(len(rest)) {
			return nil, nil, fmt.Errorf("GLB chunk %d: the chunk is truncated: its length is %d, expected %d", index, len(rest), length)
		}
		if index == 0 && kind == "JSON" {
			text = rest[:length]
		} else if kind == "BIN\x00" {
			bin = rest[:length]
		}
		rest = rest[length:]
	}
	if text == nil {
		return nil, nil, errors.New("GLB chunk 0 is missing or of another type, expected JSON")
	}
	return text, bin, nil
}

const (
	lfsSignature   = "version https://git-lfs"
	lfsDescription = "it is a Git LFS pointer; fetch the real file with `git lfs pull`"
)

// describeFile identifies the format of a file that is not glTF, for an error message.
func describeFile(data []byte, name string) string {
	const export = "; export it as glTF 2.0, for example from Blender"
	start := string(bytes.TrimLeft(data[:min(len(data), 64)], " \t\r\n"))
	for _, format := range [][2]string{
		{lfsSignature, lfsDescription},
		{"Kaydara FBX", "it is an FBX file" + export},
		{"; FBX", "it is an FBX file" + export},
		{"BLENDER", "it is a Blender file" + export},
		{"PK\x03\x04", "it is a ZIP archive; unpack it first"},
		{"\x1f\x8b", "it is compressed with gzip; unpack it first"},
		{"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
		{"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
		{"<", "it is HTML or XML, as when a download saves the web page in place of the file"},
	} {
		if strings.HasPrefix(start, format[0]) {
			return format[1]
		}
	}
	if len(data) == 0 {
		return "it is empty"
	}
	switch extension := strings.ToUpper(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "OBJ", "STL", "PLY", "FBX", "BLEND", "3DS", "USD", "USDA", "USDC":
		return "by its name it is in the " + extension + " format" + export
	}
	return fmt.Sprintf("it starts with %q, which is neither GLB nor JSON", data[:min(len(data), 12)])
}
