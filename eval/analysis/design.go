package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/stat"
	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/record"
)

// A Dependence names a way in which errors may go together. Every interval is
// worked out under each that the log shows, and the widest is reported.
type Dependence = stat.Dependence

// The sorts of dependence.
const (
	ByClusters     = stat.Clusters     // within a cluster
	ByPeriods      = stat.Periods      // from one period to the next
	ByRounds       = stat.Rounds       // within one round's questions from one source
	ByAlsoClusters = stat.AlsoClusters // within the groups of [eval.Spec.AlsoCluster]
	ByFloor        = stat.Floor        // as two sides' forecasts imply, on rare events
)

// findDesign returns the dependences that the log shows. Past releases knew only of clusters.
func (a *analyser) findDesign() stat.Design {
	d := stat.Design{Cluster: a.clusters}
	if a.release.IsPast() {
		return d
	}
	if rounds := a.findRounds(); rounds != nil {
		d.Others = append(d.Others, a.groupingOf(ByRounds, rounds))
	}
	if a.rows.AlsoClusters != nil {
		d.Others = append(d.Others, a.groupingOf(ByAlsoClusters, a.rows.AlsoClusters))
	}
	d.Date, d.Round = a.findDates()
	return d
}

// groupingOf takes groups that are numbered from 1, and leaves a question that is in none in its cluster.
func (a *analyser) groupingOf(dependence Dependence, groups []int32) stat.Grouping {
	of := slices.Clone(groups)
	for question, group := range of {
		if group == 0 {
			of[question] = -a.clusters[question]
		}
	}
	return stat.Grouping{Dependence: dependence, Of: of}
}

// findRounds numbers each pair of a round and a source, as ForecastBench's questions have them. It returns nil if none has both.
func (a *analyser) findRounds() (groups []int32) {
	l := a.rows.Ledger
	numbers := map[[2]string]int32{}
	for question := range int32(l.Len()) {
		tags := l.Tags(question)
		key := [2]string{tags[imported.RoundTag], tags[imported.SourceTag]}
		if key[0] == "" || key[1] == "" {
			continue
		}
		if groups == nil {
			groups = make([]int32, l.Len())
		}
		if numbers[key] == 0 {
			numbers[key] = int32(len(numbers) + 1)
		}
		groups[question] = numbers[key]
	}
	return groups
}

// findDates dates each question by the end of its period, or else by its known-at. Its
// round is the day of its deadline, or else of its first forecast.
func (a *analyser) findDates() (dates, rounds []int64) {
	l := a.rows.Ledger
	for question := range int32(l.Len()) {
		date := cmp.Or(l.PeriodEnd(question), l.KnownAt(question))
		if date.IsZero() {
			continue
		}
		if dates == nil {
			dates = slices.Repeat([]int64{stat.Unknown}, l.Len())
			rounds = slices.Clone(dates)
		}
		dates[question] = date.Earliest().Unix()
		if round := a.roundOf(question); !round.IsZero() {
			rounds[question] = round.Earliest().Truncate(24 * time.Hour).Unix()
		}
	}
	return dates, rounds
}

func (a *analyser) roundOf(question int32) record.Time {
	if deadline := a.rows.Ledger.Deadline(question); !deadline.IsZero() {
		return deadline
	}
	return a.rows.FirstIssue(question)
}

// checkClusterTag refuses a tag that would make every question a cluster by itself.
func (a *analyser) checkClusterTag() error {
	tag := a.rows.ClusterTag
	hasIt := func(row rowset.Row) bool { return a.rows.ClusterName(row.Question) != "" }
	if tag == "" || a.release.IsPast() || len(a.rows.Rows) == 0 || slices.ContainsFunc(a.rows.Rows, hasIt) {
		return nil
	}
	return fmt.Errorf("cannot cluster by %q: no question has that tag", tag)
}
