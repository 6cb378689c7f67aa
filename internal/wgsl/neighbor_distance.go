package wgsl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// isDistance reports whether s is the distance from the centre to the neighbour.
func (l *cellLoop) isDistance(s span) bool {
	length, root := l.matchCall(s, "length"), l.matchCall(s, "sqrt")
	return l.isCenterAndNeighbor(l.matchCall(s, "distance")) || len(length) == 1 && l.isDifference(length[0]) || len(root) == 1 && l.isSquaredDistance(l.resolve(root[0]))
}

func (l *cellLoop) isSquaredDistance(s span) bool {
	if dot := l.matchCall(s, "dot"); len(dot) == 2 {
		return l.normalize(dot[0]) == l.normalize(dot[1]) && l.isDifference(dot[0])
	}
	sumOfSquares := fmt.Sprintf("%s.x*%[1]s.x+%[1]s.y*%[1]s.y+%[1]s.z*%[1]s.z", l.getToken(s.from))
	return l.getText(s) == sumOfSquares && l.isDifference(span{s.from, s.from + 1})
}

func (l *cellLoop) isDifference(s span) bool {
	e := l.parseExpression(l.resolve(s))
	return slices.Equal(e.operators, []string{"-"}) && l.isCenterAndNeighbor(e.operands)
}

// isCenterAndNeighbor accepts either order.
func (l *cellLoop) isCenterAndNeighbor(pair []span) bool {
	return len(pair) == 2 && (l.matchCenter(pair[0]) && l.isNeighborPosition(pair[1]) || l.matchCenter(pair[1]) && l.isNeighborPosition(pair[0]))
}

// isNeighborPosition reports whether s reads the position of the point in the loop's slot, itself or through one function.
func (l *cellLoop) isNeighborPosition(s span) bool {
	s = l.resolve(s)
	text, index := l.normalize(s), orderBinding+"["+formatDeclaration(l.slot.name)+"]"
	if f := l.functions[l.getToken(s.from)]; f != nil && text == l.getToken(s.from)+"("+index+")" {
		result := l.skipDeclarations(span{f.body.from + 1, f.body.to - 1})
		if l.getToken(result) != "return" || len(f.parameters) != 1 {
			return false
		}
		text = strings.ReplaceAll(l.normalize(span{result + 1, l.findInSpan(span{result, f.body.to}, ";")}), formatDeclaration(f.parameters[0]), index)
	}
	text = strings.NewReplacer("[3*"+index, "["+index+"*3", "+0]", "]").Replace(text)
	return slices.ContainsFunc(l.positionBindings, func(name string) bool {
		return text == fmt.Sprintf("vec3(%s[%s*3],%[1]s[%[2]s*3+1],%[1]s[%[2]s*3+2])", name, index)
	})
}

var redundantSyntax = regexp.MustCompile(`\b(vec3)(?:<f32>|f\b)|\b(\d+)u\b`)

// normalize returns the text of s without type arguments and suffixes. Each constant, each let of a called function and each
// local of the loop that keeps its value is replaced by that value, and any other declared name by the index of its declaration.
func (l *cellLoop) normalize(s span) string {
	var text strings.Builder
	for i := s.from; i < s.to; i++ {
		switch d := l.findDeclaration(i); {
		case !l.takeStep():
			return fmt.Sprint("?", l.stepCount)
		case d == nil:
			text.WriteString(l.getToken(i))
		case d.isConstant() || d.keyword == "let" && !d.scope.contains(l.whole.from) || d.isIn(l.whole) && l.keepsValue(d):
			value := l.normalize(d.initializer)
			if slices.ContainsFunc(l.parseExpression(d.initializer).operators, func(o string) bool { return o != "*" }) {
				value = "(" + value + ")"
			}
			text.WriteString(value)
		default:
			text.WriteString(formatDeclaration(d.name))
		}
	}
	return redundantSyntax.ReplaceAllString(text.String(), "$1$2")
}

// formatDeclaration returns text that stands for the declaration whose name is at index, and occurs in no WGSL.
func formatDeclaration(index int) string { return fmt.Sprintf("#%d#", index) }
