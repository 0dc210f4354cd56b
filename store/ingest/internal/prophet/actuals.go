package prophet

import (
	"bytes"
	"encoding/json"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// actuals reads Prophet Arena's outcomes: one object, with a field for each ticker.
type actuals struct {
	job  *format.Job
	file *source.File
}

func isActuals(s source.Shape) bool {
	_, err := resolutionOf(s.First)
	return s.TopLevel && s.First.Name != "" && err == nil && !s.Has["market_ticker"]
}

// resolutionOf reads 1.0, "Yes", a list of labels, or an object with such a list as its value.
func resolutionOf(field text.Field) (r resolution, err error) {
	switch {
	case bytes.HasPrefix(field.Value, []byte("{")):
		err = json.Unmarshal(field.Value, &r)
	case bytes.HasPrefix(field.Value, []byte("[")):
		err = json.Unmarshal(field.Value, &r.Value)
	case !format.IsPending(field.Text()):
		r.Value = []string{field.Text()}
	}
	return r, err
}

func (*actuals) Describe() error { return nil }

func (a *actuals) Deliver() error {
	answered := false
	err := a.file.Object(nil, nil, func(field text.Field, at report.Place) error {
		known, err := a.deliverOne(field, at)
		answered = answered || known
		return a.job.Sink.Keep(at, err)
	})
	if err == nil && !answered {
		return a.file.Faultf("as Prophet Arena's actuals, it answers no question that is known, and as a table "+
			"it has no column such as question, probability or outcome: import its events too, or map its fields, as in %w", option.Columns.For("point", "HEADER"))
	}
	return err
}

func (a *actuals) deliverOne(field text.Field, at report.Place) (known bool, err error) {
	a.job.Report.Rows++
	r, err := resolutionOf(field)
	if err != nil {
		return true, at.Faultf("the outcome of %.80q is not a number, a label, or an object whose value is a list of labels", field.Name)
	}
	isBinary := false
	if len(r.Value) == 1 {
		_, isBinary = format.BinaryAnswer(r.Value[0])
	}
	key := text.Tidy(field.Name)
	q, err := a.job.Sink.Find(key, at)
	if q == nil && err == nil && isBinary {
		q, err = a.job.Sink.FindOrAdd(key, record.Binary, at)
	}
	switch {
	case err != nil:
		return true, err
	case q == nil:
		a.job.Report.Skipped[report.SkipUnknownQuestion]++
		return false, nil
	case len(r.Value) == 0:
		q.LeaveBlank()
		return true, nil
	}
	return true, r.answer(q, at)
}
