//go:build !js

package render

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/plot"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// How much of a ranking a page shows.
const (
	maxRanked   = 50 // in each cohort
	maxUnranked = 20
	maxChanges  = 50
	historyDays = 366
)

// rankingContent is the last saved ranking, and its history.
type rankingContent struct {
	*ranking.Snapshot
	Since   record.Time
	Cohorts []cohortContent
	Recent  []changeLine // the newest first
	Changed int
}

type changeLine struct {
	Date record.Time
	ranking.Change
}

type cohortContent struct {
	Title              string
	Ranked, Unranked   []ranking.Standing
	NRanked, NUnranked int
	History            []Plot

	lines []series // of the first few ranked
}

// loadRanking returns nil if the log has no saved ranking.
func loadRanking(ctx context.Context, log store.Snapshot) (*rankingContent, error) {
	last, err := ranking.On(ctx, log, record.Time{})
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c := &rankingContent{Snapshot: last}
	c.addCohort("Humans", ranking.Human)
	c.addCohort("Agents", ranking.Agent)
	c.addCohort("Of unknown type", ranking.Unknown)
	from := record.Day(last.Date.Earliest().AddDate(0, 0, 1-historyDays).Date())
	for s, err := range ranking.Snapshots(ctx, log, from, record.Time{}) {
		if err != nil {
			return nil, err
		}
		c.addDay(s)
	}
	slices.Reverse(c.Recent)
	for i := range c.Cohorts {
		cohort := &c.Cohorts[i]
		cohort.History = timePlot("ranking-"+words.Slug(cohort.Title), cohort.Title+": percentile by day", "percentile", cohort.lines)
		for _, p := range cohort.History {
			p.plot.Y.Tick.Marker = percentileTicks
		}
	}
	return c, nil
}

func (c *rankingContent) addCohort(title string, t ranking.EntityType) {
	all := c.Cohort(t)
	n := slices.IndexFunc(all, func(s ranking.Standing) bool { return s.Rank == 0 })
	if n < 0 {
		n = len(all)
	}
	cohort := cohortContent{Title: title, NRanked: n, NUnranked: len(all) - n,
		Ranked: all[:min(n, maxRanked)], Unranked: all[n:min(len(all), n+maxUnranked)]}
	for _, s := range all[:min(n, maxLines)] {
		cohort.lines = append(cohort.lines, series{name: s.ID})
	}
	if len(all) > 0 {
		c.Cohorts = append(c.Cohorts, cohort)
	}
}

func (c *rankingContent) addDay(s *ranking.Snapshot) {
	if c.Since.IsZero() {
		c.Since = s.Date
	}
	for _, change := range s.Changes {
		c.Recent = append(c.Recent, changeLine{s.Date, change})
	}
	c.Changed, c.Recent = c.Changed+len(s.Changes), c.Recent[max(len(c.Recent)-maxChanges, 0):]
	for _, cohort := range c.Cohorts {
		for i := range cohort.lines {
			var percentile eval.Figure
			if j := slices.IndexFunc(s.Standings, func(e ranking.Standing) bool { return e.Entity == cohort.Ranked[i].Entity }); j >= 0 {
				percentile = s.Standings[j].Percentile
			}
			cohort.lines[i].add(s.Date.Earliest(), percentile)
		}
	}
}

// percentileTicks leaves unlabelled the room above 100 that the legend takes.
var percentileTicks = plot.TickerFunc(func(low, high float64) []plot.Tick {
	return slices.DeleteFunc(roundTicks(low, high), func(t plot.Tick) bool { return t.Value < 0 || t.Value > 100 })
})
