// Package testenv finds what tests need from outside the repository.
//
//   - Find a file of the reference material: [Shared].
//   - Skip a test that lacks something, or fail it in CI: [SkipOrFail].
//   - Seed a package's property tests: [Main].
//   - Tell whether the race detector is on: [Race].
package testenv
