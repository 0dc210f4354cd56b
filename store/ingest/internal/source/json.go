package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Elements visits the values of JSON Lines, or the elements of an array.
func (f *File) Elements(visit text.Visitor) error {
	return f.blame(text.NewJSON(f.Name, f.Text()).Rows(visit))
}

// Object reads a file that is one JSON object. It streams the elements of the
// named lists to visit, and gives every other field to other.
func (f *File) Object(lists []string, visit text.Visitor, other func(text.Field, report.Place) error) error {
	document := text.NewJSON(f.Name, f.Text())
	err := document.Object(func(name string) error {
		if slices.Contains(lists, name) {
			return cmp.Or(other(text.Field{Name: name}, f.Line(0)), document.Array(visit))
		}
		field, at, err := document.Field(name)
		if err != nil {
			return err
		}
		return other(field, at)
	})
	if err == nil {
		err = document.End()
	}
	return f.blame(err)
}

// Document is [File.Object] that returns the text of each field. That of a list is empty. Visit may be nil.
func (f *File) Document(lists []string, visit text.Visitor) (map[string]string, error) {
	if visit == nil {
		visit = func(json.RawMessage, report.Place) error { return nil }
	}
	texts := map[string]string{}
	return texts, f.Object(lists, visit, func(field text.Field, at report.Place) error {
		if texts[field.Name] = field.Text(); len(texts) > text.MaxColumns {
			return at.Faultf("the object has over %d fields", text.MaxColumns)
		}
		return nil
	})
}

// A Shape describes the first object of a JSON file, so that its format can be recognised without reading all of it.
type Shape struct {
	Has      map[string]bool // by the name of a field
	List     string          // the list at which reading stopped, if one had an element
	First    text.Field
	TopLevel bool // whether the object is in no array
}

// Shape reads the first object up to the first element of any of the named lists.
// If the file is malformed, the reader of the format that it most resembles says how.
func (f *File) Shape(lists ...string) Shape {
	s := Shape{Has: map[string]bool{}, TopLevel: bytes.HasPrefix(bytes.TrimSpace(f.start), []byte("{"))}
	document := text.NewJSON(f.Name, f.Text()).First()
	_ = document.Object(func(name string) error {
		field, err := text.Field{Name: name}, error(nil)
		if slices.Contains(lists, name) {
			err = document.Array(func(json.RawMessage, report.Place) error {
				s.List = name
				return ErrEnough
			})
		} else {
			field, _, err = document.Field(name)
		}
		if len(s.Has) == 0 {
			s.First = field
		}
		if s.Has[name] = true; len(s.Has) > text.MaxColumns {
			return ErrEnough
		}
		return err
	})
	return s
}

// IsRow reports whether the object has a field that is central to a table.
func (s Shape) IsRow(names Names) bool {
	for field := range s.Has {
		if name := names(field); name == Central || name == Letter {
			return true
		}
	}
	return false
}

// jsonGrid takes as the header every name that any object has.
func (f *File) jsonGrid() (*Grid, error) {
	g, indexOf := &Grid{Named: true}, map[string]int{}
	g.rows = func(visit func(text.Row) error) error {
		var cells []string
		var seenIn []int // the last object that had each field
		objects := 0
		return f.Elements(func(object json.RawMessage, at report.Place) error {
			fields, isObject := text.Fields(object)
			if !isObject {
				return at.Faultf("%.40s is not an object: a table is one JSON object for each row", object)
			}
			objects++
			clear(cells)
			for _, field := range fields {
				i, known := indexOf[field.Name]
				if !known {
					i = len(g.Header)
					indexOf[field.Name] = i
					g.Header = append(g.Header, field.Name)
				}
				if i == text.MaxColumns {
					return at.Faultf("the objects have over the limit of %d different fields", text.MaxColumns)
				}
				for len(cells) <= i {
					cells, seenIn = append(cells, ""), append(seenIn, 0)
				}
				if seenIn[i] == objects {
					return at.Faultf("the object has the field %q twice", field.Name)
				}
				cells[i], seenIn[i] = field.Text(), objects
			}
			return visit(text.Row{Position: at.Position, Cells: cells})
		})
	}
	return g, g.rows(func(text.Row) error { return nil })
}
