package ingest

import (
	"context"
	"encoding/json"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// newJSONGrid takes as the header every name that any object has.
func newJSONGrid(ctx context.Context, f *file) (*grid, error) {
	g, indexOf := new(grid), map[string]int{}
	g.rows = func(ctx context.Context, visit func(text.Row) error) error {
		var cells []string
		var seenIn []int // the last object that had each field
		objects := 0
		return text.NewJSON(f.text(ctx)).Rows(func(object json.RawMessage, position text.Position) error {
			at := place{f, position}
			fields, isObject := text.Fields(object)
			if !isObject {
				return at.fault("%.40s is not an object: a table is one JSON object for each row", object)
			}
			objects++
			clear(cells)
			for _, field := range fields {
				i, known := indexOf[field.Name]
				if !known {
					i = len(g.header)
					indexOf[field.Name] = i
					g.header = append(g.header, field.Name)
				}
				if i == text.MaxColumns {
					return at.fault("the objects have over the limit of %d different fields", text.MaxColumns)
				}
				for len(cells) <= i {
					cells, seenIn = append(cells, ""), append(seenIn, 0)
				}
				if seenIn[i] == objects {
					return at.fault("the object has the field %q twice", field.Name)
				}
				cells[i], seenIn[i] = field.Text(), objects
			}
			return visit(text.Row{Position: position, Cells: cells})
		})
	}
	return g, g.rows(ctx, func(text.Row) error { return nil })
}

// document reads a file that is one JSON object. It streams to visit the lists that isList names, and returns the fields.
func (f *file) document(ctx context.Context, isList func(name string) bool, visit text.Visitor) ([]text.Field, error) {
	document := text.NewJSON(f.text(ctx))
	fields, err := document.Document(func(name string) text.Visitor {
		if isList(name) {
			return visit
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fields, document.End()
}
