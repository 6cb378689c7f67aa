// Package browsertest runs WebAssembly builds in headless Chromium. It is a module of its own, so that games do not
// depend on chromedp. `make test-browser` runs its tests.
//
//   - Start the browser: [StartChromium].
//   - Run a program or a test binary as a process would run: [Execute], or from a shell .ci/chromium.
package browsertest
