// Package website builds Go programs into static web sites, for sinew web and the browser tests.
//
//   - Build a game, or a gallery of several: [Build].
//   - Copy only the JavaScript that runs one: [WriteRuntime].
package website
