package analysis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// ByLead is the tag that splits a summary by lead time, unless some
// row has a tag of that name. Each forecaster is taken on the questions that it
// had forecast by the longest lead shown.
const ByLead = "lead"

// The lead times that may be shown. Hours are for logs that reach back less than a day.
var (
	leadsInDays  = []string{"0d", "1d", "3d", "7d", "14d", "30d", "60d", "90d", "180d", "365d"}
	leadsInHours = []string{"0h", "1h", "3h", "6h", "12h"}
)

// WithoutLead returns the grouping without [ByLead], and whether that splits the report by lead time.
func (g Grouping) WithoutLead(report *eval.Report) (Grouping, bool) {
	rows, tags := table.RowsOf(report), g.Tags()
	hasTag := func(row rowset.Row) bool { return rows.Tag(&row, ByLead) != "" }
	if !slices.Contains(tags, ByLead) || slices.ContainsFunc(rows.Rows, hasTag) {
		return g, false
	}
	tags = slices.DeleteFunc(tags, func(name string) bool { return name == ByLead })
	g.Tag, g.ThenBy, _ = strings.Cut(strings.Join(tags, ","), ",")
	return g, true
}

// An attempt is a forecaster on a question.
type attempt struct {
	forecaster string
	question   int32
}

func attemptAt(t *table.Table, p table.Point) attempt {
	return attempt{t.Authors[t.Rows[p.Row].Author].Forecaster, p.Question}
}

// reach returns the leads at which at least half of the attempts are present, and those present at the last.
func (a *analyser) reach(ctx context.Context, leads []string) (shown []string, present map[attempt]bool, err error) {
	all := 0
	for i, lead := range leads {
		t, err := a.tabulate(ctx, Grouping{Pick: Pick(leadPrefix + lead)})
		if err != nil {
			return nil, nil, err
		}
		n := 0
		for _, g := range t.Groups {
			n += len(g.Points)
		}
		all = max(all, n)
		if n == 0 || 2*n < all {
			break
		}
		shown, present = leads[:i+1], make(map[attempt]bool, n)
		for _, g := range t.Groups {
			for _, p := range g.Points {
				present[attemptAt(t, p)] = true
			}
		}
	}
	return shown, present, nil
}

// runByLead takes a spec whose grouping is without [ByLead].
func (s SummarySpec) runByLead(ctx context.Context, a *analyser) (summaries []Summary, basis Basis, err error) {
	if s.Pick != Latest {
		return nil, basis, errors.New("a split by lead time picks the last forecast before each lead, and takes no other pick")
	}
	leads, present, err := a.reach(ctx, leadsInDays)
	if err == nil && len(leads) == 1 {
		leads, present, err = a.reach(ctx, leadsInHours)
	}
	if err == nil && leads == nil {
		err = errors.New("a split by lead time needs scored forecasts with an issue time and a deadline")
	}
	if err != nil {
		return nil, basis, err
	}
	var t *table.Table
	for _, lead := range leads {
		s.Pick = Pick(leadPrefix + lead)
		if t, err = a.tabulate(ctx, s.Grouping); err != nil {
			return nil, basis, err
		}
		own, err := s.summarizeAll(ctx, a, t.Restrict(func(p table.Point) bool { return present[attemptAt(t, p)] }))
		if err != nil {
			return nil, basis, err
		}
		for i := range own {
			own[i].LeadDays = eval.FigureOf(float64(t.Spec.Pick.Lead) / float64(24*time.Hour))
		}
		summaries = append(summaries, own...)
	}
	slices.SortStableFunc(summaries, func(x, y Summary) int { return strings.Compare(x.Name(), y.Name()) })
	for i := range summaries {
		own := &summaries[i]
		own.Tag = strings.TrimPrefix(own.Tag+" / "+strings.TrimPrefix(string(own.Pick), leadPrefix), " / ")
	}
	return summaries, a.basis(false, groupsOf(t)...), nil
}
