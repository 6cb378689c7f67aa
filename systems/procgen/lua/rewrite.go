package lua

import (
	"fmt"
	"strconv"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// A rewriter replaces the forms that gopher-lua compiles wrongly with equivalent ones that it compiles correctly.
// The comment at each replacement names the defect, and testdata/semantics.txt has a case for it.
type rewriter struct {
	constants *constantPool
	// breakCount and functionCount are running totals, from which a loop learns what its body contains.
	breakCount, functionCount int
	// err is the first error in the script, with its line but not its file.
	err error
}

// copyPosition copies the lines of source to node, for error messages.
func copyPosition[T ast.PositionHolder](node T, source ast.PositionHolder) T {
	node.SetLine(source.Line())
	node.SetLastLine(source.LastLine())
	return node
}

// declareTemporary adds a name that is not a valid identifier to declaration, and returns a reference to it.
func declareTemporary(declaration *ast.LocalAssignStmt) ast.Expr {
	name := fmt.Sprintf("(temporary %d)", len(declaration.Names))
	declaration.Names = append(declaration.Names, name)
	return copyPosition(&ast.IdentExpr{Value: name}, declaration)
}

// isMultiValued reports whether expression yields any number of values at the end of a list.
func isMultiValued(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// truncateToOneValue has the effect of parentheses around expression.
func truncateToOneValue(expression ast.Expr) ast.Expr {
	switch e := expression.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return expression
}

func (r *rewriter) rewriteBlock(block []ast.Stmt) []ast.Stmt {
	for i, statement := range block {
		block[i] = r.rewriteStatement(statement)
	}
	return block
}

func (r *rewriter) rewriteStatement(statement ast.Stmt) ast.Stmt {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		r.rewriteList(s.Lhs)
		r.rewriteList(s.Rhs)
		return splitAssignment(s)
	case *ast.LocalAssignStmt:
		r.rewriteList(s.Exprs)
		// "local f = function" is compiled as "local function f", whose body sees the new f, unless a second value
		// follows. The parser sets the last line of "local function" alone.
		if len(s.Names) == 1 && len(s.Exprs) == 1 && s.LastLine() == 0 {
			if _, isFunction := s.Exprs[0].(*ast.FunctionExpr); isFunction {
				s.Exprs = append(s.Exprs, copyPosition(&ast.NilExpr{}, s))
			}
		}
	case *ast.FuncCallStmt:
		r.rewriteExpression(s.Expr)
	case *ast.FuncDefStmt:
		r.rewriteExpression(s.Func)
	case *ast.ReturnStmt:
		r.rewriteList(s.Exprs)
	case *ast.DoBlockStmt:
		r.rewriteBlock(s.Stmts)
	case *ast.IfStmt:
		s.Condition, s.Then, s.Else = r.rewriteExpression(s.Condition), r.rewriteBlock(s.Then), r.rewriteBlock(s.Else)
	case *ast.WhileStmt:
		s.Condition, s.Stmts = r.rewriteExpression(s.Condition), r.rewriteLoopBody(s, s.Stmts)
	case *ast.RepeatStmt:
		s.Stmts, s.Condition = r.rewriteLoopBody(s, s.Stmts), r.rewriteExpression(s.Condition)
	case *ast.NumberForStmt:
		s.Init, s.Limit, s.Step = r.rewriteLoopBound(s.Init), r.rewriteLoopBound(s.Limit), r.rewriteLoopBound(s.Step)
		s.Stmts = r.rewriteLoopBody(s, s.Stmts)
	case *ast.GenericForStmt:
		r.rewriteList(s.Exprs)
		s.Stmts = r.rewriteLoopBody(s, s.Stmts)
		return splitIterator(s)
	case *ast.BreakStmt:
		r.breakCount++
	}
	return statement
}

// splitAssignment evaluates every operand into a temporary, and then assigns from right to left, as Lua 5.1 does.
// gopher-lua evaluates into a local target's own register, while later operands still need its old value.
func splitAssignment(s *ast.AssignStmt) ast.Stmt {
	if len(s.Lhs) == 1 && len(s.Rhs) == 1 {
		_, isVariable := s.Lhs[0].(*ast.IdentExpr)
		switch s.Rhs[0].(type) {
		case *ast.LogicalOpExpr, *ast.FuncCallExpr, *ast.Comma3Expr:
			if !isVariable {
				return s
			}
		default: // The last instruction alone writes the target.
			return s
		}
	}
	declaration := copyPosition(&ast.LocalAssignStmt{}, s)
	for _, target := range s.Lhs {
		if field, isField := target.(*ast.AttrGetExpr); isField {
			declaration.Exprs, field.Object = append(declaration.Exprs, field.Object), declareTemporary(declaration)
			if _, isConstant := field.Key.(ast.ConstExpr); !isConstant {
				declaration.Exprs, field.Key = append(declaration.Exprs, field.Key), declareTemporary(declaration)
			}
		}
	}
	declaration.Exprs = append(declaration.Exprs, s.Rhs...)
	block := make([]ast.Stmt, 1+len(s.Lhs))
	block[0] = declaration
	for i, target := range s.Lhs {
		block[len(s.Lhs)-i] = copyPosition(&ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{declareTemporary(declaration)}}, s)
	}
	return copyPosition(&ast.DoBlockStmt{Stmts: block}, s)
}

// splitIterator adjusts a generic for's list to three values. gopher-lua adjusts it to the number of loop variables.
func splitIterator(s *ast.GenericForStmt) ast.Stmt {
	if len(s.Exprs) == 1 && isMultiValued(s.Exprs[0]) {
		return s
	}
	declaration := copyPosition(&ast.LocalAssignStmt{Exprs: s.Exprs}, s)
	s.Exprs = []ast.Expr{declareTemporary(declaration), declareTemporary(declaration), declareTemporary(declaration)}
	return copyPosition(&ast.DoBlockStmt{Stmts: []ast.Stmt{declaration, s}}, s)
}

// rewriteLoopBound converts a numeric string, which gopher-lua rejects. bound is nil for an omitted step.
func (r *rewriter) rewriteLoopBound(bound ast.Expr) ast.Expr {
	if _, isNumber := bound.(*ast.NumberExpr); isNumber || bound == nil {
		return r.rewriteExpression(bound)
	}
	return r.constants.buildCall(bound, "for", coerceLoopBound, truncateToOneValue(r.rewriteExpression(bound)))
}

// rewriteLoopBody makes break close the upvalues of nested blocks. gopher-lua closes them only if a closure refers to
// a local of the loop's own block, so the body starts with "local t; if false then return function() return t end end".
func (r *rewriter) rewriteLoopBody(loop ast.Stmt, body []ast.Stmt) []ast.Stmt {
	breakCount, functionCount := r.breakCount, r.functionCount
	if r.rewriteBlock(body); r.breakCount == breakCount || r.functionCount == functionCount {
		return body
	}
	declaration := copyPosition(&ast.LocalAssignStmt{}, loop)
	closure := &ast.FunctionExpr{ParList: &ast.ParList{}, Stmts: []ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{declareTemporary(declaration)}}}}
	unreachable := &ast.IfStmt{Condition: copyPosition(&ast.FalseExpr{}, loop), Then: []ast.Stmt{&ast.ReturnStmt{Exprs: []ast.Expr{closure}}}}
	return append([]ast.Stmt{declaration, copyPosition(unreachable, loop)}, body...)
}

func (r *rewriter) rewriteList(list []ast.Expr) {
	for i, expression := range list {
		list[i] = r.rewriteExpression(expression)
	}
}

func (r *rewriter) rewriteExpression(expression ast.Expr) ast.Expr {
	switch e := expression.(type) {
	case *ast.NumberExpr:
		// gopher-lua reads 0010 as octal, and 1e999 or a malformed number as NaN.
		value, isValid := parseNumber(e.Value)
		if !isValid && r.err == nil {
			r.err = fmt.Errorf("%d: malformed number near %q", e.Line(), e.Value)
		}
		return r.buildNumber(e, value)
	case *ast.StringExpr:
		return r.constants.intern(e, glua.LString(e.Value))
	case *ast.AttrGetExpr:
		e.Object, e.Key = r.rewriteExpression(e.Object), r.rewriteExpression(e.Key)
	case *ast.TableExpr:
		return r.rewriteConstructor(e)
	case *ast.FuncCallExpr:
		e.Func, e.Receiver = r.rewriteExpression(e.Func), r.rewriteExpression(e.Receiver)
		r.rewriteList(e.Args)
	case *ast.FunctionExpr:
		r.functionCount++
		r.rewriteBlock(e.Stmts)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.rewriteExpression(e.Lhs), r.rewriteExpression(e.Rhs)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.rewriteExpression(e.Lhs), r.rewriteExpression(e.Rhs)
	case *ast.ArithmeticOpExpr:
		e.Lhs, e.Rhs = r.rewriteExpression(e.Lhs), r.rewriteExpression(e.Rhs)
		if e.Operator == "%" { // gopher-lua uses fmod, for which 1 % 0.1 is nearly 0.1 and not 0.
			return r.constants.buildCall(e, "%", arithmeticOperators["__mod"], e.Lhs, truncateToOneValue(e.Rhs))
		}
	case *ast.StringConcatOpExpr:
		return r.rewriteConcatenation(e)
	case *ast.UnaryMinusOpExpr:
		e.Expr = r.rewriteExpression(e.Expr)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.rewriteExpression(e.Expr)
	case *ast.UnaryLenOpExpr:
		e.Expr = r.rewriteExpression(e.Expr)
	}
	return expression
}

func (r *rewriter) buildNumber(source ast.Expr, value float64) ast.Expr {
	return r.constants.intern(copyPosition(&ast.NumberExpr{Value: strconv.FormatFloat(value, 'g', -1, 64)}, source), glua.LNumber(value))
}

// rewriteConcatenation converts a chain of ".." to one call, since gopher-lua formats numbers as Go does.
func (r *rewriter) rewriteConcatenation(chain *ast.StringConcatOpExpr) ast.Expr {
	operands := []ast.Expr{chain}
	for link, isLink := chain, true; isLink; link, isLink = link.Rhs.(*ast.StringConcatOpExpr) {
		operands = append(operands[:len(operands)-1], link.Lhs, truncateToOneValue(link.Rhs))
	}
	r.rewriteList(operands)
	return r.constants.buildCall(chain, "..", concatenate, operands...)
}
