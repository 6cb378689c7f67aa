// Package resize changes the length of slices that frames reuse: [Zeroed] if their elements must be preserved, else [Uninitialized].
package resize
