package lua

import (
	"crypto/rand"
	"strconv"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

const (
	// maxInlineConstants is the number of distinct numbers and strings that a script keeps in its bytecode.
	maxInlineConstants = 256
	// poolPageSize is the size of each table of the pool. Three levels contain more constants than a script of 4 MiB can.
	poolPageSize = 128
)

// A constantPool contains the values that a rewritten script refers to. It keeps compilation linear: gopher-lua searches all
// of a function's constants for each new one, so those past maxInlineConstants become pool[i][j][k].
//
// The syntax tree refers to the pool and to Go functions by placeholder strings, which link replaces in the bytecode. They use
// no variable, so a script can neither read nor change them.
type constantPool struct {
	state       *glua.LState
	prefix      string // of each placeholder; random, so that no string in a script has it
	linked      map[glua.LValue]glua.LValue
	inline      map[glua.LValue]bool
	pages       *glua.LTable
	pooledCount int
	literals    []ast.Expr
}

func newConstantPool(state *glua.LState) *constantPool {
	pool := &constantPool{state: state, prefix: rand.Text(), inline: map[glua.LValue]bool{}, pages: state.NewTable()}
	pool.linked = map[glua.LValue]glua.LValue{glua.LString(pool.prefix): pool.pages}
	return pool
}

// intern returns an expression for value: literal itself, or a lookup in the pool.
func (p *constantPool) intern(literal ast.Expr, value glua.LValue) ast.Expr {
	if p.inline[value] || len(p.inline) < maxInlineConstants {
		p.inline[value] = true
		return literal
	}
	var lookup ast.Expr = copyPosition(&ast.StringExpr{Value: p.prefix}, literal)
	page := p.pages
	for _, stride := range [...]int{poolPageSize * poolPageSize, poolPageSize, 1} {
		index := p.pooledCount/stride%poolPageSize + 1
		lookup = copyPosition(&ast.AttrGetExpr{Object: lookup, Key: copyPosition(&ast.NumberExpr{Value: strconv.Itoa(index)}, literal)}, literal)
		if stride == 1 {
			page.RawSetInt(index, value)
			break
		}
		if p.pooledCount%stride == 0 {
			page.RawSetInt(index, p.state.CreateTable(poolPageSize, 0))
		}
		page = page.RawGetInt(index).(*glua.LTable)
	}
	p.pooledCount++
	return lookup
}

// buildCall returns a call of function that yields one value, at the line of source. name must identify function.
func (p *constantPool) buildCall(source ast.Expr, name string, function glua.LGFunction, arguments ...ast.Expr) ast.Expr {
	placeholder := glua.LString(p.prefix + name)
	if p.linked[placeholder] == nil {
		p.linked[placeholder] = p.state.NewFunction(function)
	}
	return copyPosition(&ast.FuncCallExpr{Func: copyPosition(&ast.StringExpr{Value: string(placeholder)}, source), Args: arguments, AdjustRet: true}, source)
}

// addLiteral returns the argument for which evaluateLiteral builds literal.
func (p *constantPool) addLiteral(literal ast.Expr) float64 {
	p.literals = append(p.literals, literal)
	return float64(len(p.literals) - 1)
}

func (p *constantPool) evaluateLiteral(state *glua.LState) int {
	return returnValues(state, buildLiteral(state, p.literals[state.CheckInt(1)]))
}

func (p *constantPool) link(function *glua.FunctionProto) {
	for i, constant := range function.Constants {
		if value := p.linked[constant]; value != nil {
			function.Constants[i] = value
		}
	}
	for _, nested := range function.FunctionPrototypes {
		p.link(nested)
	}
}
