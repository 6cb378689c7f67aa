// Package window opens a window and reads the keyboard, mouse and gamepads.
//
//	win, err := window.Open(window.Options{Title: "My game"})
//	if err != nil {
//		return err
//	}
//	defer win.Close()
//	for win.Next() {
//		if win.Pressed(window.KeyEscape) {
//			break
//		}
//		update(win.Delta())
//	}
//
// From task to call:
//
//   - Draw: a [Window] is a gpu.Window, for the engine or for gpu.Device.NewSurface.
//   - Keys and mouse buttons: [Window.Held], [Window.Pressed], [Window.Released].
//   - Mouse: [Window.Mouse], [Window.MouseDelta], [Window.Wheel], [Window.SetCaptured].
//   - Gamepads: [Window.Gamepad].
//   - Touch: [Window.Touches].
//   - Size: [Window.FramebufferSize], [Window.Scale], [Window.SetSize], [Window.SetFullscreen].
//
// Use windows only from the goroutine that opened the first; on macOS that must be the one that runs main. Linux
// builds use X11, or Wayland with -tags wayland. With GOOS=js the window is a page's canvas. Otherwise, without cgo,
// the package compiles and [Open] returns [ErrNoDisplay].
package window
