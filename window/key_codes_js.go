package window

import "strings"

// keyCodeRanges contains the KeyboardEvent.code of each key, in runs of consecutive values under the first of each.
var keyCodeRanges = map[Key]string{
	KeySpace: "Space", KeyApostrophe: "Quote", KeyComma: "Comma Minus Period Slash", KeySemicolon: "Semicolon", KeyEqual: "Equal",
	KeyLeftBracket: "BracketLeft Backslash BracketRight", KeyGraveAccent: "Backquote",
	Key0:        "Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9",
	KeyA:        "KeyA KeyB KeyC KeyD KeyE KeyF KeyG KeyH KeyI KeyJ KeyK KeyL KeyM KeyN KeyO KeyP KeyQ KeyR KeyS KeyT KeyU KeyV KeyW KeyX KeyY KeyZ",
	KeyEscape:   "Escape Enter Tab Backspace Insert Delete ArrowRight ArrowLeft ArrowDown ArrowUp PageUp PageDown Home End",
	KeyCapsLock: "CapsLock ScrollLock NumLock PrintScreen Pause",
	KeyF1:       "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12",
	KeyPad0: `Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
		NumpadDecimal NumpadDivide NumpadMultiply NumpadSubtract NumpadAdd NumpadEnter NumpadEqual`,
	KeyLeftShift: "ShiftLeft ControlLeft AltLeft MetaLeft ShiftRight ControlRight AltRight MetaRight ContextMenu",
}

// listKeyCodes returns the Key of each KeyboardEvent.code, in the types that syscall/js converts.
func listKeyCodes() map[string]any {
	keys := map[string]any{}
	for first, codes := range keyCodeRanges {
		for i, code := range strings.Fields(codes) {
			keys[code] = int(first) + i
		}
	}
	return keys
}
