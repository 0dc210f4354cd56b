package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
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
	if !slices.Contains(g.Tags, ByLead) || hasTag(report.Judged, ByLead) {
		return g, false
	}
	g.Tags = slices.DeleteFunc(slices.Clone(g.Tags), func(name string) bool { return name == ByLead })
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
		t, err := a.tabulate(ctx, Grouping{Pick: Pick(table.LeadPrefix + lead)})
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

// summarizeByLead takes a spec whose grouping is without [ByLead]. It returns the table of the longest lead.
func (s SummarySpec) summarizeByLead(ctx context.Context, a *analyser) (summaries []Summary, t *table.Table, err error) {
	if s.Pick != Latest {
		return nil, nil, table.Unfitf("a split by lead time picks the last forecast before each lead, and takes no other pick")
	}
	leads, present, err := a.reach(ctx, leadsInDays)
	if err == nil && len(leads) == 1 {
		leads, present, err = a.reach(ctx, leadsInHours)
	}
	if err == nil && leads == nil {
		err = table.Unfitf("a split by lead time needs scored forecasts with an issue time and a deadline")
	}
	if err != nil {
		return nil, nil, err
	}
	for _, lead := range leads {
		s.Pick = Pick(table.LeadPrefix + lead)
		if t, err = a.tabulate(ctx, s.Grouping); err != nil {
			return nil, nil, err
		}
		own, err := s.summarizeAll(ctx, a, t.Restrict(func(p table.Point) bool { return present[attemptAt(t, p)] }))
		if err != nil {
			return nil, nil, err
		}
		before, _ := s.Pick.Lead()
		for i := range own {
			own[i].LeadDays = eval.FigureOf(float64(before) / float64(24*time.Hour))
		}
		summaries = append(summaries, own...)
	}
	slices.SortStableFunc(summaries, func(x, y Summary) int { return strings.Compare(x.Name(), y.Name()) })
	for i := range summaries {
		own := &summaries[i]
		split := map[string]string{ByLead: strings.TrimPrefix(string(own.Pick), table.LeadPrefix)}
		maps.Copy(split, own.Split)
		own.Tag, own.Split = strings.TrimPrefix(own.Tag+" / "+split[ByLead], " / "), split
	}
	return summaries, t, nil
}

// isByLead reports whether the result is a summary that is split by lead time.
func (r *Result) isByLead() bool { return len(r.Summaries) > 0 && r.Summaries[0].LeadDays.Defined }
