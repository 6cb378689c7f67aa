package asset

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sinew/sinew/internal/core/textfile"
)

// stripNamePrefix removes an exporter's prefix from a name, as in Blender's "Armature|Walk" and Mixamo's "mixamorig:Hips".
func stripNamePrefix(name string) string { return name[strings.LastIndexAny(name, ":|")+1:] }

// indexUnprefixedNames indexes the prefixed names by their unprefixed form, where that is unique.
func indexUnprefixedNames[T any](byName map[string]T) map[string]T {
	found, count := map[string]T{}, map[string]int{}
	for name, value := range byName {
		if short := stripNamePrefix(name); short != name && short != "" {
			if count[short]++; count[short] == 1 {
				found[short] = value
			} else {
				delete(found, short)
			}
		}
	}
	return found
}

// An unknownNameError formats its message lazily, since thousands of entities may return it every frame.
type unknownNameError struct {
	owner, kind, name string
	known             func() []string
}

func (e *unknownNameError) Error() string {
	var quoted, candidates []string
	for _, known := range e.known() {
		if known != "" {
			quoted, candidates = append(quoted, strconv.Quote(known)), append(candidates, known, stripNamePrefix(known))
		}
	}
	message := fmt.Sprintf("no %s %q", e.kind, e.name)
	if e.owner != "" {
		message = e.owner + ": " + message
	}
	if near := textfile.FindClosestName(e.name, candidates); near != "" && near != e.name {
		message += fmt.Sprintf(" (did you mean %q?)", near)
	}
	if len(quoted) == 0 {
		return fmt.Sprintf("%s: it has no named %ss", message, e.kind)
	}
	return message + ": it has " + strings.Join(quoted, ", ")
}
