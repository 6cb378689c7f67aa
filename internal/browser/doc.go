// Package browser contains the JavaScript that runs a game in a web page, and connects packages gpu and window to it.
//
//   - Copy the JavaScript into a site: [Files].
//   - Call it through syscall/js: GetHost. What runs in every frame uses go:wasmimport instead, which is 50 times faster.
//   - Block until the browser has done something: Await, Signal and YieldIfBusy.
//
// All but Files exist only for GOOS=js.
package browser
