package asset_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
)

// getFailure returns the text of call's error or panic.
func getFailure(call func() error) (message string) {
	defer func() {
		if cause := recover(); cause != nil {
			message = fmt.Sprint(cause)
		}
	}()
	return fmt.Sprint(call())
}

func TestNilArgumentIsNamed(t *testing.T) {
	box := asset.Box(1, 1, 1)
	var missing *asset.Model
	for i, c := range []struct {
		expected string
		call     func() error
	}{
		{"img is nil", func() error { asset.NewTexture(nil); return nil }},
		{"img is nil", func() error { asset.NewTexture((*image.NRGBA)(nil)); return nil }},
		{"m is nil", func() error { box.Bounds.Transformed(nil); return nil }},
		{"part is nil", func() error { box.Rest.PartMatrix(nil); return nil }},
		{"source is nil", func() error { _, err := asset.NewModel(nil); return err }},
		{"other is nil", func() error { _, _, err := box.WithClips(nil); return err }},
		{"nil geometry", func() error { _, err := asset.FromGeometry(nil); return err }},
		{"model is nil", func() error { _, err := missing.Clip("Run"); return err }},
		{"model is nil", func() error { _, err := missing.PartsNamed("Head"); return err }},
	} {
		if message := getFailure(c.call); !strings.Contains(message, c.expected) {
			t.Errorf("case %d fails with %q, expected %q in it", i, message, c.expected)
		}
	}
}
