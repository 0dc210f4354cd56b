package formula

import (
	"fmt"
	"strconv"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
)

// A binder replaces each header in an expression with a call that reads its
// cell, and refuses every construct that it does not know.
type binder struct {
	formula    *Formula
	config     *conf.Config
	source     []rune
	blankTests map[string]*blankTests // by header
	err        error                  // the first
}

func (b *binder) refuse(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

// bind rewrites a node whose value is wanted in the given way.
func (b *binder) bind(node *ast.Node, as reading) {
	if header, ok := b.header(*node); ok {
		b.replace(node, header, as, false)
		return
	}
	switch n := (*node).(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			b.bind(&n.Node, asTruth)
		} else {
			b.bind(&n.Node, asNumber)
		}
	case *ast.BinaryNode:
		b.bindBinary(node, n, as)
	case *ast.ConditionalNode:
		b.bind(&n.Cond, asTruth)
		b.bind(&n.Exp1, as)
		b.bind(&n.Exp2, as)
	case *ast.ArrayNode:
		b.bindAll(n.Nodes, as)
	case *ast.MapNode:
		b.bindAll(n.Pairs, as)
	case *ast.PairNode:
		b.bind(&n.Key, asText)
		b.bind(&n.Value, as)
	case *ast.MemberNode:
		b.bind(&n.Node, as)
		b.bind(&n.Property, asText)
	case *ast.SliceNode:
		b.bindSlice(n)
	case *ast.BuiltinNode:
		b.bindCall(n.Name, n.Arguments)
	case *ast.CallNode:
		b.bindCall(n.Callee.String(), n.Arguments)
	default:
		b.refuse("%.60q is not allowed: an expression has no variables and no loops", n.String())
	}
}

func (b *binder) bindAll(nodes []ast.Node, as reading) {
	for i := range nodes {
		b.bind(&nodes[i], as)
	}
}

func (b *binder) bindSlice(n *ast.SliceNode) {
	b.bind(&n.Node, asText)
	for _, bound := range []*ast.Node{&n.From, &n.To} {
		if *bound != nil {
			b.bind(bound, asNumber)
		}
	}
}

func (b *binder) bindCall(name string, arguments []ast.Node) {
	called, ok := functions[name]
	if !ok {
		b.refuse("%.60q is not a function: they are %s", name, functionNames())
		return
	}
	b.bindAll(arguments, called.takes)
}

func (b *binder) bindBinary(node *ast.Node, n *ast.BinaryNode, as reading) {
	operands := max(b.gives(n.Left), b.gives(n.Right))
	switch n.Operator {
	case "&&", "and", "||", "or":
		operands = asTruth
	case "-", "*", "/", "**", "^":
		operands = asNumber
	case "%":
		operands = asExact
		defer b.replaceOperator(node, n, remainder)
	case "contains", "startsWith", "endsWith":
		operands = asText
	case "matches":
		if !b.isLiteralText(n.Right) {
			b.refuse("the pattern after matches must be written out, in quotes")
		}
		operands = asText
	case "+":
	case "<", "<=", ">", ">=":
		if operands == asNumber {
			operands = asExact
		} else {
			defer b.replaceOperator(node, n, b.formula.comparison(n.Operator))
		}
	case "==", "!=", "in":
		if n.Operator != "in" && b.mayBeTime(n.Left) && b.mayBeTime(n.Right) {
			defer b.replaceOperator(node, n, b.formula.comparison(n.Operator))
		}
		if operands == asNumber {
			operands = asEqual // A word is simply not that number.
		}
		b.bindCompared(&n.Left, n.Right, operands)
		b.bindCompared(&n.Right, n.Left, operands)
		return
	case "??":
		b.bindOptional(&n.Left, as)
		b.bind(&n.Right, as)
		return
	default:
		b.refuse("the operator %s is not allowed", n.Operator)
	}
	b.bind(&n.Left, operands)
	b.bind(&n.Right, operands)
}

// bindCompared binds one side of a test for equality, and notes a test for a missing value.
func (b *binder) bindCompared(side *ast.Node, other ast.Node, as reading) {
	if _, isNil := other.(*ast.NilNode); isNil {
		b.bindOptional(side, asText)
		return
	}
	candidates := []ast.Node{other}
	if list, ok := other.(*ast.ArrayNode); ok {
		candidates = list.Nodes
	}
	header, isHeader := b.header(*side)
	for _, candidate := range candidates {
		if literal, ok := candidate.(*ast.StringNode); ok && isHeader && cell.Missing(literal.Value) {
			tests := b.testsOf(header)
			tests.spellings = append(tests.spellings, literal.Value)
		}
	}
	b.bind(side, as)
}

// bindOptional binds a node in a place where a missing value is nil.
func (b *binder) bindOptional(node *ast.Node, as reading) {
	if header, ok := b.header(*node); ok {
		b.testsOf(header).all = true
		b.replace(node, header, as, true)
		return
	}
	if chain, ok := (*node).(*ast.BinaryNode); ok && chain.Operator == "??" {
		b.bindOptional(&chain.Left, as)
		b.bindOptional(&chain.Right, as)
		return
	}
	b.bind(node, as)
}

func (b *binder) testsOf(header string) *blankTests {
	if b.blankTests[header] == nil {
		b.blankTests[header] = new(blankTests)
	}
	return b.blankTests[header]
}

// replace puts a call in the place of a header. A call, unlike a variable,
// reads only the cells of the branch that is taken.
func (b *binder) replace(node *ast.Node, header string, as reading, optional bool) {
	read := &cellReader{
		formula: b.formula, header: header, text: b.formula.table.Cell(header),
		as: as, optional: optional, tests: b.testsOf(header),
	}
	b.replaceWithCall(node, read.call)
}

// replaceOperator puts a function of ours in the place of an operator whose operands are bound.
func (b *binder) replaceOperator(node *ast.Node, n *ast.BinaryNode, operator func(left, right any) (any, error)) {
	b.replaceWithCall(node, func(operands ...any) (any, error) { return operator(operands[0], operands[1]) }, n.Left, n.Right)
}

func (b *binder) replaceWithCall(node *ast.Node, call func(...any) (any, error), arguments ...ast.Node) {
	name := "call " + strconv.Itoa(len(b.config.Functions))
	b.config.Functions[name] = &builtin.Function{Name: name, Func: call}
	ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: arguments})
}

// mayBeTime reports whether a node is a header, or a text that may be a date.
func (b *binder) mayBeTime(node ast.Node) bool {
	if _, isHeader := b.header(node); isHeader {
		return true
	}
	literal, isLiteral := node.(*ast.StringNode)
	return b.gives(node) == asText && (!isLiteral || looksLikeDate(literal.Value))
}

// header returns the header that a node names: an identifier, a name in
// backquotes or in $env["..."], or a path that begins with one of those.
func (b *binder) header(node ast.Node) (string, bool) {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value, true
	case *ast.StringNode:
		return n.Value, !b.isLiteralText(n)
	case *ast.MemberNode:
		parent, ok := b.header(n.Node)
		if index, isIndex := n.Property.(*ast.IntegerNode); ok && isIndex {
			return parent + "." + strconv.Itoa(index.Value), true
		}
		name, isName := n.Property.(*ast.StringNode)
		switch {
		case !ok || !isName:
			return "", false
		case parent == "$env":
			return name.Value, true
		}
		return parent + "." + name.Value, true
	}
	return "", false
}

func (b *binder) isLiteralText(node ast.Node) bool {
	_, isString := node.(*ast.StringNode)
	from := node.Location().From
	return isString && (from >= len(b.source) || b.source[from] != '`')
}

// gives returns the sort of value that a node plainly has, or asFound if its cells decide.
func (b *binder) gives(node ast.Node) reading {
	if _, isHeader := b.header(node); isHeader {
		return asFound
	}
	switch n := node.(type) {
	case *ast.StringNode, *ast.SliceNode:
		return asText
	case *ast.IntegerNode, *ast.FloatNode:
		return asNumber
	case *ast.BoolNode:
		return asTruth
	case *ast.UnaryNode:
		return b.gives(n.Node)
	case *ast.ConditionalNode:
		return max(b.gives(n.Exp1), b.gives(n.Exp2))
	case *ast.BuiltinNode:
		return functions[n.Name].gives
	case *ast.CallNode:
		return functions[n.Callee.String()].gives
	case *ast.ArrayNode:
		elements := asFound
		for _, element := range n.Nodes {
			elements = max(elements, b.gives(element))
		}
		return elements
	case *ast.BinaryNode:
		switch n.Operator {
		case "+", "??":
			return max(b.gives(n.Left), b.gives(n.Right))
		case "-", "*", "/", "%", "**", "^":
			return asNumber
		}
		return asTruth
	}
	return asFound
}
