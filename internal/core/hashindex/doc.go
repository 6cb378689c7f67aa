// Package hashindex finds duplicate keys in a frame's list. A Go map takes several times as long, on the frame's serial path.
//
//   - Start a list: [Table.Reset].
//   - Insert a key, and get its first index: [Table.Insert].
//   - Look one up: [Table.Find].
package hashindex
