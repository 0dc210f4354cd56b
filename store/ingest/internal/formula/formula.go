// Package formula evaluates an expression over a row of a table.
//
// The language is github.com/expr-lang/expr, less its loops, variables and
// ranges, and less every function that could reach the clock or a file. Each
// part of an expression therefore runs at most once for a row.
//
// Cells are text. Whether one is read as text, a number or a truth value
// depends on what the expression does with it: see [reading].
package formula

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// Limits on an expression.
const (
	maxLength = 16 << 10 // bytes
	maxNodes  = 2000
)

// A Table is what a formula needs to know of the table that it runs over.
type Table struct {
	// Cell returns the function that takes a header's cell from a row.
	Cell func(header string) func(row []string) string
	// Number reads a number as the table spells them.
	Number func(string) (float64, error)
	// Time reads a date or a time likewise. A date lasts from its start to its end in Zone.
	Time func(string) (record.Time, error)
	Zone *time.Location
}

// A Formula is a compiled expression. It is for one goroutine.
type Formula struct {
	table   Table
	program *vm.Program
	machine vm.VM

	row       []string
	readBlank bool // whether this run read a missing value that the expression does not test for
}

// Headers checks an expression, and returns the headers that it names.
func Headers(source string) ([]string, error) {
	var headers []string
	_, err := Value(source, Table{Cell: func(header string) func([]string) string {
		if !slices.Contains(headers, header) {
			headers = append(headers, header)
		}
		return nil
	}})
	return headers, err
}

// Condition compiles an expression for [Formula.Holds].
func Condition(source string, table Table) (*Formula, error) { return compile(source, table, asTruth) }

// Value compiles an expression for [Formula.Text].
func Value(source string, table Table) (*Formula, error) { return compile(source, table, asText) }

func compile(source string, table Table, result reading) (*Formula, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("it is longer than the limit of %d KiB", maxLength>>10)
	}
	config := conf.CreateNew()
	config.MaxNodes = maxNodes
	addFunctions(config)
	tree, err := parser.ParseWithConfig(source, config)
	if err != nil {
		return nil, oneLine(err)
	}
	f := &Formula{table: table}
	b := binder{formula: f, config: config, source: []rune(source), blankTests: map[string]*blankTests{}}
	b.bind(&tree.Node, result)
	if b.err != nil {
		return nil, b.err
	}
	if _, err := checker.Check(tree, config); err != nil {
		return nil, oneLine(err)
	}
	f.program, err = compiler.Compile(tree, config)
	return f, oneLine(err)
}

// oneLine drops the copy of the source that the library draws under its message.
func oneLine(err error) error {
	located, ok := errors.AsType[*file.Error](err)
	switch {
	case !ok:
		return err
	case located.Prev != nil:
		return located.Prev // It is ours, and may name an option.
	}
	return errors.New(located.Message)
}

func (f *Formula) run(row []string) (any, error) {
	f.row = row
	f.readBlank = false
	result, err := f.machine.Run(f.program, nil)
	return result, oneLine(err)
}

// Holds reports whether a condition is true of a row. A missing number is NaN:
// it is not equal to, less than or greater than any other.
func (f *Formula) Holds(row []string) (bool, error) {
	result, err := f.run(row)
	if err != nil {
		return false, err
	}
	holds, ok := result.(bool)
	if !ok {
		return false, fmt.Errorf("it gives %.80v, and not true or false", fmt.Sprint(result))
	}
	return holds, nil
}

// Text returns an expression's value for a row, as a cell would hold it, and
// the number that it is, or NaN if it is none. What is computed from a missing value is
// missing too, so that a game not yet played does not count as a game lost.
func (f *Formula) Text(row []string) (value string, number float64, err error) {
	result, err := f.run(row)
	if f.readBlank {
		return "", math.NaN(), nil
	}
	if err != nil {
		return "", math.NaN(), err
	}
	switch result := result.(type) {
	case nil:
		return "", math.NaN(), nil
	case string:
		return text.Tidy(result), math.NaN(), nil
	case bool:
		return strconv.FormatBool(result), math.NaN(), nil
	case int:
		return strconv.Itoa(result), float64(result), nil
	case float64:
		if math.IsNaN(result) || math.IsInf(result, 0) {
			return "", math.NaN(), fmt.Errorf("it gives %v, which is no number", result)
		}
		return cell.Format(result, 64), result, nil
	}
	list, err := json.Marshal(result)
	return string(list), math.NaN(), err
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	keywords   = strings.Fields("true false nil not in and or if else let matches contains startsWith endsWith")
)

// Name returns the way to name a header in an expression.
func Name(header string) string {
	switch {
	case identifier.MatchString(header) && !slices.Contains(keywords, header):
		return header
	case strings.ContainsAny(header, "`\r\n"):
		return "$env[" + strconv.Quote(header) + "]"
	}
	return "`" + header + "`"
}
