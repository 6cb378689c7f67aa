//go:build !js && !(cgo && (linux || windows || darwin))

package window

import (
	"errors"
	"strings"
	"testing"
)

func TestOpenWithoutCgoNamesTheCause(t *testing.T) {
	if _, err := Open(Options{}); !errors.Is(err, ErrNoDisplay) || !strings.Contains(err.Error(), "CGO_ENABLED=1") {
		t.Errorf("got %v, expected ErrNoDisplay", err)
	}
}
