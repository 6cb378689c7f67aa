package template

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
)

// An executor is the state of one call of [Set.Execute].
type executor struct {
	*Set
	output strings.Builder
	// variables is a stack, with the innermost scope last.
	variables []variable
}

type variable struct {
	name  string
	value reflect.Value
}

func (e *executor) executeTemplate(name string, data reflect.Value) {
	tree := e.trees[name]
	if tree == nil {
		panic(fmt.Sprintf("template: %q is not defined", name))
	}
	e.executeList(tree.Root, data, variable{"$", data})
}

// executeList executes list, which may be nil, in a new scope that starts with these variables.
func (e *executor) executeList(list *parse.ListNode, dot reflect.Value, variables ...variable) {
	if list == nil {
		return
	}
	outerCount := len(e.variables)
	e.variables = append(e.variables, variables...)
	for _, node := range list.Nodes {
		e.executeNode(node, dot)
	}
	e.variables = e.variables[:outerCount]
}

func (e *executor) executeNode(node parse.Node, dot reflect.Value) {
	switch node := node.(type) {
	case *parse.TextNode:
		e.output.Write(node.Text)
	case *parse.ActionNode:
		switch value := e.evaluate(node.Pipe, dot); {
		case len(node.Pipe.Decl) == 0:
			fmt.Fprint(&e.output, value.Interface())
		case node.Pipe.IsAssign:
			e.findVariable(node.Pipe.Decl[0].Ident[0]).value = value
		default:
			e.variables = append(e.variables, variable{node.Pipe.Decl[0].Ident[0], value})
		}
	case *parse.IfNode:
		e.executeBranch(&node.BranchNode, dot)
	case *parse.WithNode:
		e.executeBranch(&node.BranchNode, dot)
	case *parse.RangeNode:
		e.executeRange(node, dot)
	case *parse.TemplateNode:
		e.executeTemplate(node.Name, e.evaluate(node.Pipe, dot))
	default:
		panic(fmt.Sprintf("template: the action %v is not supported", node))
	}
}

func (e *executor) executeBranch(node *parse.BranchNode, dot reflect.Value) {
	switch value := e.evaluate(node.Pipe, dot); {
	case value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0:
		e.executeList(node.ElseList, dot)
	case node.NodeType == parse.NodeWith:
		e.executeList(node.List, value)
	default:
		e.executeList(node.List, dot)
	}
}

func (e *executor) executeRange(node *parse.RangeNode, dot reflect.Value) {
	var count int
	sequence, getElement := e.evaluate(node.Pipe, dot), func(index int) reflect.Value { return reflect.ValueOf(index) }
	if sequence.CanInt() {
		count = int(sequence.Int())
	} else {
		count, getElement = sequence.Len(), sequence.Index
	}
	if count <= 0 {
		e.executeList(node.ElseList, dot)
	}
	for index := range count {
		element := getElement(index)
		// Two variables are the index and the element, and one is the element.
		variables := []variable{{value: reflect.ValueOf(index)}, {value: element}}[2-len(node.Pipe.Decl):]
		for i, declared := range node.Pipe.Decl {
			variables[i].name = declared.Ident[0]
		}
		e.executeList(node.List, element, variables...)
	}
}

// findVariable returns the innermost variable with this name. The parser has checked that there is one.
func (e *executor) findVariable(name string) *variable {
	for i := range slices.Backward(e.variables) {
		if e.variables[i].name == name {
			return &e.variables[i]
		}
	}
	return nil
}

func (e *executor) evaluate(node parse.Node, dot reflect.Value) reflect.Value {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return selectFields(dot, node.Ident)
	case *parse.VariableNode:
		return selectFields(e.findVariable(node.Ident[0]).value, node.Ident[1:])
	case *parse.StringNode:
		return reflect.ValueOf(node.Text)
	case *parse.NumberNode:
		if node.IsInt {
			return reflect.ValueOf(int(node.Int64))
		}
	case *parse.PipeNode:
		operands := node.Cmds[0].Args
		if function, isCall := operands[0].(*parse.IdentifierNode); isCall && len(node.Cmds) == 1 {
			var arguments []reflect.Value
			for _, operand := range operands[1:] {
				arguments = append(arguments, e.evaluate(operand, dot))
			}
			return reflect.ValueOf(reflect.ValueOf(e.functions[function.Ident]).Call(arguments)[0].Interface())
		}
		if len(operands) == 1 && len(node.Cmds) == 1 {
			return e.evaluate(operands[0], dot)
		}
	}
	panic(fmt.Sprintf("template: the expression %v is not supported", node))
}

func selectFields(value reflect.Value, names []string) reflect.Value {
	for _, name := range names {
		parent := reflect.Indirect(value)
		if value = parent.FieldByName(name); !value.IsValid() {
			panic(fmt.Sprintf("template: %v has no field %s; pass a method in Functions", parent.Type(), name))
		}
	}
	return value
}
