package asset

// Graph is a procgen node and, through its inputs, every node upstream of it. It only describes the work:
// package procgen builds graphs, validates them and runs them. Do not change a Graph once it is in use; create another.
type Graph struct {
	// Op is the id of the node's operation, such as "points.sphere".
	Op string
	// Inputs contains the op's inputs by name. An input that takes a node is a *Graph.
	Inputs map[string]any
	// Origin is the file and line that created the node, for error messages.
	Origin string
}
