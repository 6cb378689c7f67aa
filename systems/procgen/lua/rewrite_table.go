package lua

import (
	"slices"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// maxListItems is the maximum number of positional fields that gopher-lua's SETLIST instruction can address.
var maxListItems = 511 * glua.FieldsPerFlush

// rewriteConstructor avoids the table constructors for which gopher-lua loses or overwrites positional fields: one that
// ends with a keyed call, has more than maxListItems, or has a keyed or multi-valued field after a full batch of them.
func (r *rewriter) rewriteConstructor(table *ast.TableExpr) ast.Expr {
	if len(table.Fields) >= glua.FieldsPerFlush && isLiteral(table) {
		// Data needs no bytecode.
		return r.constants.buildCall(table, "literal", r.constants.evaluateLiteral, r.buildNumber(table, r.constants.addLiteral(table)))
	}
	itemCount := 0
	for _, field := range table.Fields {
		if field.Key, field.Value = r.rewriteExpression(field.Key), r.rewriteExpression(field.Value); field.Key == nil {
			itemCount++
		} else {
			truncateToOneValue(field.Value)
		}
	}
	if itemCount < glua.FieldsPerFlush {
		return table
	}
	last := table.Fields[len(table.Fields)-1]
	hasTail := isMultiValued(last.Value)
	if itemCount == len(table.Fields) && itemCount <= maxListItems && !hasTail {
		return table
	}
	if hasTail {
		table.Fields = table.Fields[:len(table.Fields)-1]
	}
	index := 0.0
	for _, field := range table.Fields {
		if field.Key == nil {
			index++
			field.Key, field.Value = r.buildNumber(field.Value, index), truncateToOneValue(field.Value)
		}
	}
	if hasTail {
		return r.constants.buildCall(table, "append", appendItems, table, r.buildNumber(table, index), last.Value)
	}
	return table
}

// appendItems(table, offset, ...) stores its further arguments from offset+1 on, and returns table.
func appendItems(state *glua.LState) int {
	table, offset := state.CheckTable(1), state.CheckInt(2)
	for i := 3; i <= state.GetTop(); i++ {
		table.RawSetInt(offset+i-2, state.Get(i))
	}
	return returnValues(state, table)
}

// isLiteral reports whether expression is a number, a string, a boolean or a table of those whose keys are strings.
func isLiteral(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.StringExpr, *ast.TrueExpr, *ast.FalseExpr:
		return true
	case *ast.NumberExpr:
		_, isValid := parseNumber(e.Value)
		return isValid
	case *ast.UnaryMinusOpExpr:
		_, isNumber := e.Expr.(*ast.NumberExpr)
		return isNumber && isLiteral(e.Expr)
	case *ast.TableExpr:
		return !slices.ContainsFunc(e.Fields, func(field *ast.Field) bool {
			_, isNamed := field.Key.(*ast.StringExpr)
			return field.Key != nil && !isNamed || !isLiteral(field.Value)
		})
	}
	return false
}

// buildLiteral returns the value, with new tables, of an expression for which isLiteral is true.
func buildLiteral(state *glua.LState, expression ast.Expr) glua.LValue {
	switch e := expression.(type) {
	case *ast.StringExpr:
		return glua.LString(e.Value)
	case *ast.NumberExpr:
		value, _ := parseNumber(e.Value)
		return glua.LNumber(value)
	case *ast.UnaryMinusOpExpr:
		return -buildLiteral(state, e.Expr).(glua.LNumber)
	case *ast.TableExpr:
		namedCount := 0
		for _, field := range e.Fields {
			if field.Key != nil {
				namedCount++
			}
		}
		table := state.CreateTable(len(e.Fields)-namedCount, namedCount)
		for _, field := range e.Fields {
			if field.Key == nil {
				table.Append(buildLiteral(state, field.Value))
			} else {
				table.RawSet(buildLiteral(state, field.Key), buildLiteral(state, field.Value))
			}
		}
		return table
	}
	_, isTrue := expression.(*ast.TrueExpr)
	return glua.LBool(isTrue)
}
