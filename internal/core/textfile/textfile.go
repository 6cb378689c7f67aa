package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxSize is the largest file that Read accepts, in bytes.
const MaxSize = 4 << 20

// Locate normalizes a path, which may have "./" or backslashes, to the name of an existing entry of fsys.
func Locate(fsys fs.FS, rawPath string) (string, error) {
	name := path.Clean(strings.ReplaceAll(rawPath, `\`, "/"))
	switch {
	case fsys == nil:
		return "", fmt.Errorf("%s: the file system is nil", rawPath)
	case !fs.ValidPath(name):
		return "", fmt.Errorf("%s: a path must be relative, and stay inside the asset root", rawPath)
	}
	if _, err := fs.Stat(fsys, name); !errors.Is(err, fs.ErrNotExist) {
		return name, nil // Reading it will report any other error.
	}
	// The names in an embed.FS start with the directory that was embedded, which is easily forgotten.
	directories, _ := fs.ReadDir(fsys, ".")
	for _, directory := range directories {
		within := path.Join(directory.Name(), name)
		if _, err := fs.Stat(fsys, within); err == nil {
			return "", fmt.Errorf("%s: %w; did you mean %q?", name, fs.ErrNotExist, within)
		}
	}
	return "", NewNotExistError(fsys, name)
}

// Read returns a UTF-8 file's text with no byte order mark and with "\n" ending its lines.
func Read(fsys fs.FS, name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("%s: a path must stay inside the asset root", name)
	}
	file, err := fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", NewNotExistError(fsys, name)
	} else if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxSize:
		return "", fmt.Errorf("%s: the size is over the limit of %d MiB", name, MaxSize>>20)
	case !utf8.Valid(data) || slices.Contains(data, 0):
		return "", fmt.Errorf("%s: not UTF-8 text; save it as UTF-8", name)
	}
	return lineEnds.Replace(strings.TrimPrefix(string(data), "\ufeff")), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewNotExistError returns an error that wraps fs.ErrNotExist and suggests the nearest name in the file's directory.
func NewNotExistError(fsys fs.FS, name string) error {
	entries, _ := fs.ReadDir(fsys, path.Dir(name)) // a directory that cannot be listed only loses the hint
	var stems []string
	ext := path.Ext(name)
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), ext); ok {
			stems = append(stems, stem)
		}
	}
	if near := FindClosestName(strings.TrimSuffix(path.Base(name), ext), stems); near != "" {
		return fmt.Errorf("%s: %w; did you mean %q?", name, fs.ErrNotExist, near+ext)
	}
	return fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

// NewUnknownNameError returns the error for a name that is not among the known ones of its kind.
func NewUnknownNameError(kind, name string, known []string) error {
	return fmt.Errorf("unknown %s %q%s", kind, name, FormatSuggestion(name, known))
}

// FormatSuggestion formats the suffix of an unknown-name error: it suggests the closest known name and lists them all.
func FormatSuggestion(name string, known []string) string {
	if len(known) == 0 {
		return " (there are none)"
	}
	list := " (there are: " + strings.Join(known, ", ") + ")"
	if near := FindClosestName(name, known); near != "" {
		return fmt.Sprintf("; did you mean %q?%s", near, list)
	}
	return list
}

// GetSortedKeys returns a map's keys in order.
func GetSortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

// FindClosestName returns the known name with the smallest edit distance, or "" if none is close.
func FindClosestName(name string, known []string) string {
	const maxNameLength = 100
	best, minDistance := "", len(name)/3+2
	for _, candidate := range known {
		if len(name) > maxNameLength || len(candidate) > maxNameLength {
			continue
		}
		if d := computeEditDistance(strings.ToLower(name), strings.ToLower(candidate)); d < minDistance && d < len(candidate) {
			best, minDistance = candidate, d
		}
	}
	return best
}

// computeEditDistance is the Levenshtein distance between two strings' bytes.
func computeEditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
