package wgsl

import (
	"fmt"
	"slices"
)

// A WorkgroupField is a scalar, vector, matrix or atomic in workgroup memory.
type WorkgroupField struct {
	// Path is its access expression, in which zero_N indexes an array of length Lengths[N].
	Path    string
	Lengths []string
	Type    string
	Atomic  bool
	// bytes is a lower bound on its total size over those arrays.
	bytes float64
}

// maxTypeVisits bounds the type traversal, since an invalid type may be recursive.
const maxTypeVisits = 1000

func (c *tokenStream) findWorkgroupFields() []WorkgroupField {
	var fields []WorkgroupField
	visitCount := 0
	var visit func(field WorkgroupField, typeIndex int)
	visit = func(field WorkgroupField, typeIndex int) {
		name, end := c.getToken(typeIndex), c.skipType(typeIndex)
		if visitCount++; visitCount > maxTypeVisits || typeIndex >= len(c.tokens) {
			return
		}
		switch structIndex, alias := c.findSequence(0, "struct", name, "{"), c.findSequence(0, "alias", name, "="); {
		case name == "array" && c.getToken(c.skipType(typeIndex+2)) == ",":
			length := span{c.skipType(typeIndex+2) + 1, end - 1}
			if count, known := c.evaluateConstant(length, new(int)); known {
				field.bytes *= float64(count)
			}
			field.Path += fmt.Sprintf("[zero_%d]", len(field.Lengths))
			field.Lengths = append(slices.Clip(field.Lengths), c.getSource(length.from, length.to))
			visit(field, typeIndex+2)
		case structIndex >= 0:
			for _, i := c.parseAttributes(structIndex + 3); c.getToken(i+1) == ":"; _, i = c.parseAttributes(c.skipType(i+2) + 1) {
				visit(WorkgroupField{Path: field.Path + "." + c.getToken(i), Lengths: field.Lengths, bytes: field.bytes}, i+2)
			}
		case alias >= 0:
			visit(field, alias+3)
		default:
			field.Type, field.Atomic = c.getSource(typeIndex, end), name == "atomic"
			field.bytes *= float64(countComponents(name))
			fields = append(fields, field)
		}
	}
	for i := 0; ; i++ {
		if i = c.findSequence(i, "var", "<", "workgroup", ">"); i < 0 {
			return fields
		}
		visit(WorkgroupField{Path: c.getToken(i + 4), bytes: 4}, i+6)
	}
}

func countComponents(name string) int {
	var columns, rows int
	if n, _ := fmt.Sscanf(name, "mat%dx%d", &columns, &rows); n == 2 {
		return columns * rows
	}
	if n, _ := fmt.Sscanf(name, "vec%d", &rows); n == 1 {
		return rows
	}
	return 1
}
