package main

import (
	"image/color"

	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/gofont/gosmallcaps"
	"golang.org/x/image/font/opentype"

	"github.com/sinew/sinew"
)

func newFontStrip() (strip, error) {
	s := strip{name: "fonts"}
	for _, file := range []struct {
		label string
		data  []byte
	}{{"default", goregular.TTF}, {"Go Smallcaps", gosmallcaps.TTF}, {"Go Mono", gomono.TTF}} {
		font, err := opentype.Parse(file.data)
		if err != nil {
			return s, err
		}
		s.tiles = append(s.tiles, tile{label: file.label, subject: figure, annotate: func(engine *sinew.Engine) {
			engine.Overlay().Rect(0, 130, 210, 80, color.NRGBA{A: 225})
			text := engine.Overlay().WithFont(font)
			text.Text(10, 134, 34, color.White, "Level 12")
			text.Text(10, 180, 18, color.White, "Find the sword")
		}})
	}
	return s, nil
}
