package store

import "context"

// Progress says how far a long call has come with one of its tasks.
type Progress struct {
	Task        string // such as "verifying"
	Done, Total int64
}

type progressKey struct{}

// WithProgress returns a context with which long calls, in any of Scorebook's
// packages, tell report of their progress. Report must be quick, and safe to
// call from several goroutines.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Report passes p to the function given to [WithProgress], if there is one.
func (p Progress) Report(ctx context.Context) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(p)
	}
}
