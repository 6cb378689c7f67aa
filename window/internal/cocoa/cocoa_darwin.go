package cocoa

import (
	"errors"
	"fmt"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

const frameworks = "/System/Library/Frameworks/"

func sendMessage(to objc.ID, selector string, args ...any) objc.ID {
	return to.Send(objc.RegisterName(selector), args...)
}

func getClass(name string) objc.ID { return objc.ID(objc.GetClass(name)) }

// Start loads the framework that has CAMetalLayer, and checks that this is the thread that may use windows.
func Start() error {
	if _, err := purego.Dlopen(frameworks+"QuartzCore.framework/QuartzCore", purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
		return fmt.Errorf("window: %w", err)
	}
	if !objc.Send[bool](getClass("NSThread"), objc.RegisterName("isMainThread")) {
		return errors.New("window: on macOS, call Open from the goroutine that runs main")
	}
	return nil
}

// AddMetalLayer gives an NSWindow's content a CAMetalLayer, which lasts as long as the window, and returns it.
func AddMetalLayer(window uintptr) uintptr {
	view, layer := sendMessage(objc.ID(window), "contentView"), sendMessage(getClass("CAMetalLayer"), "new")
	sendMessage(view, "setLayer:", layer) // In this order, or the view makes a layer of its own.
	sendMessage(view, "setWantsLayer:", true)
	sendMessage(layer, "release")
	return uintptr(layer)
}

// SetLayerScale tells a layer how many pixels there are in a point.
func SetLayerScale(layer uintptr, scale float64) {
	sendMessage(objc.ID(layer), "setContentsScale:", scale)
}
