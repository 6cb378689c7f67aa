// Package textfile reads hand-written text files, and formats the errors for misspelled names.
//
//   - Normalize a path and check that it exists: [Locate].
//   - Read the file: [Read].
//   - Report a missing file or an unknown name, and suggest the right one: [NewNotExistError], [NewUnknownNameError].
//   - Format such a message yourself: [FormatSuggestion], [FindClosestName], [GetSortedKeys].
package textfile
