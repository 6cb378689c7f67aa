package procgen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

// MaxPoints is the maximum point count of a domain. The adapter's buffer size limit may be lower.
const MaxPoints = 1 << 24

// Inputs contains an op's inputs, or a node's uniforms, bindings or columns, by name. A scalar is any Go number, and a vector
// is an array or slice of them, such as an mgl32.Vec3.
type Inputs = map[string]any

// Op returns a node of a graph. Errors are reported, with the caller's file and line, when the graph is checked or run.
func Op(id string, inputs Inputs) *asset.Graph {
	_, file, line, _ := runtime.Caller(1)
	return &asset.Graph{Op: id, Inputs: inputs, Origin: fmt.Sprintf("%s:%d", filepath.Base(file), line)}
}

// NodeInfo describes an op.
type NodeInfo struct {
	// ID is "op.", the pack or family, and the name: "op.sim.shader". The "op." prefix is optional in arguments.
	ID      string
	Pack    string
	Summary string
	Inputs  []InputInfo
	// Output is "domain", "value" (for a uniform), "column" (for bind) or "graph" (for the last node alone).
	Output string
}

// InputInfo describes an input of an op.
type InputInfo struct {
	Name string
	// Type is one of those that docs/ops.md explains.
	Type     string
	Required bool
	// Default is nil if there is none.
	Default any
	// Choices lists the values of an input whose Type is "choice".
	Choices []string
	Doc     string
}

// FormatType returns the input's type, or its choices.
func (i InputInfo) FormatType() string { return cmp.Or(strings.Join(i.Choices, ", "), i.Type) }

// FormatDefault returns the input's default value, "required" or "none".
func (i InputInfo) FormatDefault() string {
	switch {
	case i.Required:
		return "required"
	case i.Default == nil:
		return "none"
	case i.Default == defaultStep:
		return "1/60"
	}
	return fmt.Sprint(i.Default)
}

// SearchNodes returns the ops of pack, or of all packs if it is empty, whose descriptions contain every word of query.
func SearchNodes(query, pack string) ([]NodeInfo, error) {
	var found []NodeInfo
	var packs []string
	for i := range registry {
		info := registry[i].getInfo()
		packs = append(packs, info.Pack)
		text := info.ID + " " + info.Pack + " " + info.Summary
		for _, input := range info.Inputs {
			text += " " + input.Name
		}
		isMissing := func(word string) bool { return !strings.Contains(strings.ToLower(text), word) }
		if (pack == "" || pack == info.Pack) && !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), isMissing) {
			found = append(found, info)
		}
	}
	if pack != "" && !slices.Contains(packs, pack) {
		return nil, textfile.NewUnknownNameError("pack", pack, slices.Compact(packs))
	}
	return found, nil
}

// DescribeNode describes the op with an id such as "op.sim.shader".
func DescribeNode(id string) (NodeInfo, error) {
	op, err := findOp(id)
	if err != nil {
		return NodeInfo{}, err
	}
	return op.getInfo(), nil
}

type op struct {
	id, pack, summary, output string
	inputs                    []InputInfo
	// plan completes a node, which has inherited its domain, from individually validated inputs.
	plan func(*node, arguments) error
}

func (o *op) getInfo() NodeInfo {
	inputs := slices.Clone(o.inputs)
	for i := range inputs {
		inputs[i].Choices = slices.Clone(inputs[i].Choices)
	}
	return NodeInfo{ID: "op." + o.id, Pack: o.pack, Summary: o.summary, Inputs: inputs, Output: o.output}
}

func findOp(id string) (*op, error) {
	id = strings.TrimPrefix(id, "op.")
	for i := range registry {
		if registry[i].id == id {
			return &registry[i], nil
		}
	}
	return nil, textfile.NewUnknownNameError("op", id, collectNames(registry, func(o op) string { return o.id }))
}
