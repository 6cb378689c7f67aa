package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A fileWatcher loads an asset again whenever a file that it has tried to read is saved.
type fileWatcher[T any] struct {
	*fsnotify.Watcher
	files sync.Map
	// loads contains the latest unconsumed result.
	loads chan loadResult[T]
}

type loadResult[T any] struct {
	asset T
	err   error
}

// watchFiles calls loadFrom, which must read its files from the directories that open returns, now and after each change.
func watchFiles[T any](loadFrom func(open func(dir string) fs.FS) (T, error)) (_ *fileWatcher[T], loaded T, err error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, loaded, err
	}
	watcher := &fileWatcher[T]{Watcher: notify, loads: make(chan loadResult[T], 1)}
	load := func() (T, error) {
		return loadFrom(func(dir string) fs.FS { return watchedDir[T]{watcher, dir} })
	}
	if loaded, err = load(); err != nil {
		_ = watcher.Close()
		return nil, loaded, err
	}
	go watcher.watch(load)
	return watcher, loaded, nil
}

// reload passes a newly saved asset to apply, and reports whether that succeeded. If there is one, it sets reloadErr.
func (w *fileWatcher[T]) reload(reloadErr *error, apply func(T) error) (reloaded bool) {
	select {
	case load := <-w.loads:
		if *reloadErr = load.err; load.err == nil {
			*reloadErr = apply(load.asset)
		}
	default:
		return false
	}
	if *reloadErr != nil {
		fmt.Fprintln(os.Stderr, "sinew:", *reloadErr)
		return false
	}
	fmt.Fprintln(os.Stderr, "sinew: reloaded")
	return true
}

// formatReloadError returns the lines that a caption gains for err, which may be nil.
func formatReloadError(err error) string {
	if err == nil {
		return ""
	}
	text := "\n\nShowing the last version that worked:"
	for line := range strings.Lines(err.Error()) {
		for part := range slices.Chunk([]rune(strings.TrimSpace(line)), 100) {
			text += "\n" + string(part)
		}
	}
	return text
}

func (w *fileWatcher[T]) watch(load func() (T, error)) {
	const debounceDelay = 100 * time.Millisecond // an editor saves in several steps
	var debounce <-chan time.Time
	for {
		select {
		case event, open := <-w.Events:
			if !open {
				return
			}
			if _, read := w.files.Load(filepath.Clean(event.Name)); read && event.Op != fsnotify.Chmod {
				debounce = time.After(debounceDelay)
			}
		case <-w.Errors: //nolint:errcheck // events were lost, and any of them may have mattered
			debounce = time.After(debounceDelay)
		case <-debounce:
			loaded, err := load()
			select {
			case <-w.loads:
			default:
			}
			w.loads <- loadResult[T]{loaded, err}
		}
	}
}

// A watchedDir is a directory that registers each opened file with a watcher.
type watchedDir[T any] struct {
	watcher *fileWatcher[T]
	dir     string
}

func (d watchedDir[T]) Open(name string) (fs.File, error) {
	path := filepath.Join(d.dir, filepath.FromSlash(name))
	d.watcher.files.Store(path, true)
	// The directory is watched, since many editors replace the file. If it is missing, opening the file reports that.
	_ = d.watcher.Add(filepath.Dir(path))
	return os.DirFS(d.dir).Open(name)
}
