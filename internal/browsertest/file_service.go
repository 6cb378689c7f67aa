package browsertest

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"sync"
	"syscall"
)

// A fileService executes the file system calls of execute.js.
type fileService struct {
	mu    sync.Mutex
	files []*os.File // by descriptor, from firstDescriptor
}

const firstDescriptor = 3

type fileRequest struct {
	Method, Path              string
	Flags, Descriptor, Length int
	Position                  *int64
	Data                      []byte
}

var errorCodes = map[error]string{
	syscall.ENOENT: "ENOENT", syscall.EEXIST: "EEXIST", syscall.EACCES: "EACCES", syscall.EISDIR: "EISDIR", syscall.ENOTDIR: "ENOTDIR", syscall.ENOTEMPTY: "ENOTEMPTY",
}

// openFlags contains this system's value of each flag that sinew.js defines.
var openFlags = map[int]int{0x1: os.O_WRONLY, 0x2: os.O_RDWR, 0x40: os.O_CREATE, 0x80: os.O_EXCL, 0x200: os.O_TRUNC, 0x400: os.O_APPEND}

func (s *fileService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request fileRequest
	var result any
	err := json.NewDecoder(r.Body).Decode(&request)
	if err == nil {
		result, err = s.execute(request)
	}
	response := map[string]any{"result": result}
	if err != nil {
		response["code"] = "EIO"
		if errno, ok := errors.AsType[syscall.Errno](err); ok && errorCodes[errno] != "" {
			response["code"] = errorCodes[errno]
		}
	}
	_ = json.NewEncoder(w).Encode(response) // It fails only if the page has closed.
}

func (s *fileService) execute(r fileRequest) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var file *os.File // The methods of nil return an error.
	if index := r.Descriptor - firstDescriptor; index >= 0 && index < len(s.files) {
		file = s.files[index]
	}
	switch r.Method {
	case "open":
		flags := 0
		for bit, flag := range openFlags {
			if r.Flags&bit != 0 {
				flags |= flag
			}
		}
		opened, err := os.OpenFile(r.Path, flags, 0o666)
		s.files = append(s.files, opened)
		return firstDescriptor + len(s.files) - 1, err
	case "close":
		return nil, file.Close()
	case "read":
		return readFile(file, r.Length, r.Position)
	case "write":
		if r.Position != nil {
			return file.WriteAt(r.Data, *r.Position)
		}
		return file.Write(r.Data)
	case "fstat":
		return describeFile(file.Stat())
	case "stat":
		return describeFile(os.Stat(r.Path))
	case "lstat":
		return describeFile(os.Lstat(r.Path))
	case "readdir":
		entries, err := os.ReadDir(r.Path)
		names := []string{}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names, err
	case "mkdir":
		return nil, os.Mkdir(r.Path, 0o777)
	case "remove":
		return nil, os.Remove(r.Path)
	}
	return nil, errors.ErrUnsupported
}

func readFile(file *os.File, length int, position *int64) (data []byte, err error) {
	data = make([]byte, length)
	if position != nil {
		length, err = file.ReadAt(data, *position)
	} else {
		length, err = file.Read(data)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:length], err
}

func describeFile(info fs.FileInfo, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]any{"size": info.Size(), "isDirectory": info.IsDir()}, nil
}
