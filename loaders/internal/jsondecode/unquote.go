package jsondecode

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unquote returns the value of a string, given the text from after its opening quote up to and including its closing one.
// Invalid UTF-8 and unpaired surrogates become U+FFFD, as with encoding/json, which would enlarge a game's download.
func unquote(text []byte) ([]byte, error) {
	const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	value := make([]byte, 0, len(text))
	for len(text) > 0 && text[0] != '"' {
		char, size := utf8.DecodeRune(text)
		if char < ' ' {
			return nil, fmt.Errorf("a string contains the control character %q, expected an escape sequence", char)
		}
		if char == '\\' {
			if index := strings.IndexByte(escapeLetters, text[1]); index >= 0 {
				char, size = rune(escapedBytes[index]), 2
			} else if char, size = decodeUnicodeEscape(text); size == 0 {
				return nil, fmt.Errorf("a string contains an invalid escape sequence at %#.6q", text)
			} else if low, lowSize := decodeUnicodeEscape(text[size:]); utf16.DecodeRune(char, low) != utf8.RuneError {
				char, size = utf16.DecodeRune(char, low), size+lowSize
			}
		}
		value, text = utf8.AppendRune(value, char), text[size:]
	}
	return value, nil
}

// decodeUnicodeEscape returns the UTF-16 code unit of a \uXXXX at the start of text, and its size, which is 0 if there is none.
func decodeUnicodeEscape(text []byte) (unit rune, size int) {
	const escapeSize = len(`\u0000`)
	if len(text) < escapeSize || !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0, 0
	}
	number, err := strconv.ParseUint(string(text[2:escapeSize]), 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(number), escapeSize
}
