package analysis

import (
	"cmp"
	"context"
	"sync"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/audit"
	"github.com/scorebook/scorebook/eval/internal/crowd"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// An analyser holds what the parts of one analysis share.
type analyser struct {
	report   *eval.Report
	rows     *rowset.Set // the report's, unless this is a what-if
	clusters rowset.Clusters
	release  superseded.Release
	crowd    crowd.Crowd
	isWhatIf bool
	isSaving bool
	// target, if set, is the only one that the analyser's rows are on.
	target *string

	// These are worked out when they are first needed. A what-if on some of the same rows shares them.
	design     func() stat.Design
	signers    func() []ledger.Signer
	losses     func() lossRange
	uniform    func() []float64 // the loss of a uniform forecast on each question, or NaN
	duplicates func() map[int32]int32
	plan       func() planStanding
	names      func() map[Unit][]string
}

func newAnalyser(report *eval.Report, release superseded.Release) *analyser {
	a := &analyser{report: report, rows: report.Judged, release: release}
	a.crowd = crowd.Crowd{Aggregates: report.Spec.Aggregates, Status: (*rowset.Set).Status, Release: release}
	a.plan = sync.OnceValue(a.findPlanStanding)
	a.names = sync.OnceValue(a.findNames)
	a.signers = sync.OnceValue(a.rows.Signers)
	a.prepare()
	return a
}

// prepare sets what depends on how the rows were judged.
func (a *analyser) prepare() {
	a.clusters = a.rows.Clusters()
	a.design = sync.OnceValue(a.findDesign)
	a.losses = sync.OnceValue(a.findLossRange)
	a.uniform = sync.OnceValue(a.findUniformLosses)
	a.duplicates = sync.OnceValue(func() map[int32]int32 { return audit.FindDuplicates(a.rows) })
}

// on returns an analyser of other rows, which were made from the report's.
func (a *analyser) on(rows *rowset.Set) *analyser {
	whatIf := *a
	whatIf.rows = rows
	whatIf.isWhatIf = true
	if !rows.IsJudgedLike(a.rows) {
		whatIf.prepare()
	}
	return &whatIf
}

// withAggregates returns the analyser's rows, with those that a crowd has under a pick.
func (a *analyser) withAggregates(ctx context.Context, c crowd.Crowd, pick Pick) (*rowset.Set, error) {
	if !a.isWhatIf {
		if err := c.Check(a.rows); err != nil {
			return nil, err
		}
	}
	return c.Derive(ctx, a.rows, pick)
}

// mean returns the mean of points, weighted as the report is.
func (a *analyser) mean(points []table.Point) float64 { return table.Mean(a.rows, points) }

// score returns the field's word for the mean loss, such as "Brier score".
func (a *analyser) score() string { return scoreOf(a.report) }

func scoreOf(report *eval.Report) string {
	return cmp.Or(report.Spec.Rule.Title, report.Spec.Rule.Descriptor.Name)
}

// run runs a result's analysis, and adds the findings that every sort of result can have.
// It returns the groups that the figures are about.
func (a *analyser) run(ctx context.Context, r *Result) ([]member, error) {
	if err := a.checkClusterTag(); err != nil {
		return nil, err
	}
	members, err := r.Request.Analysis.run(ctx, a, r)
	if err != nil || r.Comparisons != nil || r.Audits != nil {
		return members, err
	}
	ofWinner, err := a.doubtTournament(ctx, r)
	if err != nil {
		return nil, err
	}
	r.add(ofWinner...)
	if err := a.doubtMeans(ctx, members, r); err != nil {
		return nil, err
	}
	ofPlan, err := a.doubtPlan(ctx, r)
	r.add(ofPlan...)
	return members, err
}
