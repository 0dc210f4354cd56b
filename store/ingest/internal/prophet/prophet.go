// Package prophet reads Prophet Arena's tasks and events, a team's submission, and the actuals.
package prophet

import (
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// Format is the value of the Format option that names these files.
const Format = "prophet"

// Take is the [format.Format] of Prophet Arena's files.
func Take(job *format.Job, files []*source.File) ([]*source.File, error) {
	isNamed := job.Format == Format
	return job.Offer(files, func(f *source.File) (format.Reader, error) {
		if !isNamed && !job.MayRecognise(f) {
			return nil, nil
		}
		shape := f.Shape(predictions)
		isTask := shape.Has["task_id"] && shape.Has["outcomes"]
		switch {
		case !isNamed && !isTask && shape.IsRow(job.Names):
		case shape.TopLevel && shape.List != "":
			return newSubmission(job, f)
		case isActuals(shape) && !shape.Has["title"]:
			return &actuals{job, f}, nil
		case isNamed || isTask || (shape.Has["market_ticker"] && shape.Has["title"]):
			return &tasks{job, f}, nil
		}
		return nil, nil
	})
}

func isYesAndNo(labels []string) bool {
	return reconcile.NewLabels([]string{"yes", "no"}).Same(labels) && record.FoldLabel(labels[0]) != record.FoldLabel(labels[1])
}

// asksYesOrNo reports whether a question is categorical, with the labels Yes and No.
func asksYesOrNo(q *reconcile.Question) bool {
	return q.Labels() != nil && q.Labels().Same([]string{"yes", "no"})
}
