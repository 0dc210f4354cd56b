package ingest

import (
	"bytes"
	"encoding/json"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// actuals reads Prophet Arena's outcomes: one object, with a field for each ticker.
type actuals struct {
	im   *importer
	file *file
}

func (s shape) isActuals() bool {
	_, err := resolutionOf(s.first)
	return s.topLevel && s.first.Name != "" && err == nil && !s.names["market_ticker"]
}

// resolutionOf reads 1.0, "Yes", a list of labels, or an object with such a list as its value.
func resolutionOf(field text.Field) (r resolution, err error) {
	switch {
	case bytes.HasPrefix(field.Value, []byte("{")):
		err = json.Unmarshal(field.Value, &r)
	case bytes.HasPrefix(field.Value, []byte("[")):
		err = json.Unmarshal(field.Value, &r.Value)
	case !isPending(field.Text()):
		r.Value = []string{field.Text()}
	}
	return r, err
}

func (*actuals) describe() error { return nil }

func (a *actuals) deliver() error {
	document := text.NewJSON(a.file.text(a.im.ctx))
	answered := false
	err := document.Members(func(field text.Field, position text.Position) error {
		at := place{a.file, position}
		known, err := a.deliverOne(field, at)
		answered = answered || known
		return a.im.keepFault(at, err)
	})
	if err == nil && !answered {
		return place{file: a.file}.fault("as Prophet Arena's actuals, it answers no question that is known, and as a table " +
			"it has no column such as question, probability or outcome: import its events too, or map its fields with --column")
	}
	if err != nil {
		return err
	}
	return document.End()
}

func (a *actuals) deliverOne(field text.Field, at place) (known bool, err error) {
	a.im.account.Rows++
	r, err := resolutionOf(field)
	if err != nil {
		return true, at.fault("the outcome of %.80q is not a number, a label, or an object whose value is a list of labels", field.Name)
	}
	isBinary := false
	if len(r.Value) == 1 {
		_, isBinary = binaryAnswer(r.Value[0])
	}
	q, err := a.im.resolve(text.Tidy(field.Name), at, isBinary)
	switch {
	case err != nil:
		return true, err
	case q == nil:
		a.im.account.Skipped[skipUnknownQuestion]++
		return false, nil
	case len(r.Value) == 0:
		q.blank = true
		return true, nil
	}
	return true, r.answer(q, at)
}
