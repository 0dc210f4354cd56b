package ingest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/formula"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A headerSet names the cells of a row: the file's own, and after them those
// that are taken from inside a cell or computed by an expression.
type headerSet struct {
	ctx   context.Context
	grid  *grid
	names []string

	paths      []pathCell
	conditions []string
	derived    []derivedCell
	indexOf    map[string]int // the cells that expressions and paths name
}

// A pathCell is a value inside a cell that holds JSON.
type pathCell struct {
	index, within int
	path          []string
}

type derivedCell struct {
	index      int
	column     Column
	expression string
}

func newHeaderSet(ctx context.Context, g *grid) *headerSet {
	return &headerSet{ctx: ctx, grid: g, names: slices.Clone(g.header), indexOf: map[string]int{}}
}

// findJoined returns the cells that a mapping names: one header, or several joined by "+".
func (h *headerSet) findJoined(terms string) (cells []int) {
	if i := slices.Index(h.grid.header, terms); i >= 0 {
		return []int{i}
	}
	for term := range strings.SplitSeq(terms, "+") {
		i := h.find(strings.TrimSpace(term))
		if i < 0 {
			return nil
		}
		cells = append(cells, i)
	}
	return cells
}

// find returns the cell that a header or a path names, or −1.
func (h *headerSet) find(name string) int {
	if i := h.findOwn(name); i >= 0 {
		return i
	}
	if i, ok := h.indexOf[name]; ok {
		return i
	}
	steps := strings.Split(name, ".")
	for n := len(steps) - 1; n > 0; n-- {
		within := h.findOwn(strings.Join(steps[:n], "."))
		if within >= 0 && h.someRowHas(within, steps[n:]) {
			h.indexOf[name] = h.add(name)
			h.paths = append(h.paths, pathCell{index: h.indexOf[name], within: within, path: steps[n:]})
			return h.indexOf[name]
		}
	}
	return -1
}

func (h *headerSet) findOwn(name string) int {
	if i := slices.Index(h.grid.header, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(h.grid.header, func(own string) bool { return bare(own) != "" && bare(own) == bare(name) })
}

func (h *headerSet) add(name string) int {
	h.names = append(h.names, name)
	return len(h.names) - 1
}

// someRowHas keeps a slip in a path from giving a column of blanks.
func (h *headerSet) someRowHas(within int, path []string) bool {
	err := h.grid.rows(h.ctx, func(row text.Row) error {
		if _, found := text.Lookup(cellAt(row.Cells, within), path); found {
			return errEnough
		}
		return nil
	})
	return errors.Is(err, errEnough)
}

// bind finds the headers of a valid expression, and reports whether the file has them all.
func (h *headerSet) bind(expression string) bool {
	headers, _ := formula.Headers(expression)
	if slices.ContainsFunc(headers, func(name string) bool { return h.find(text.Tidy(name)) < 0 }) {
		return false
	}
	for _, name := range headers {
		h.indexOf[name] = h.find(text.Tidy(name))
	}
	return true
}

// derive adds a cell that an expression computes, and returns it. It returns none if the file lacks a header.
func (h *headerSet) derive(column Column, expression string) []int {
	if !h.bind(expression) {
		return nil
	}
	index := h.add(string(column) + "=" + expression)
	h.derived = append(h.derived, derivedCell{index, column, expression})
	return []int{index}
}

func (h *headerSet) isDerived(index int) bool {
	return slices.ContainsFunc(h.derived, func(d derivedCell) bool { return d.index == index })
}

// widen appends to into a row's own cells, the values at its paths, and room for what is derived.
func (h *headerSet) widen(into, own []string) []string {
	into = append(into, own[:min(len(own), len(h.grid.header))]...)
	into = append(into, make([]string, len(h.names)-len(into))...)
	for _, p := range h.paths {
		into[p.index], _ = text.Lookup(into[p.within], p.path) // A row that lacks it has a blank.
	}
	return into
}

func cellAt(cells []string, i int) string {
	if i < len(cells) {
		return cells[i]
	}
	return ""
}
