package browser

import "embed"

// Files contains the JavaScript modules, in js/. The linker leaves it out of a game, but go mod vendor copies it.
//
//go:embed js/*.js
var Files embed.FS
