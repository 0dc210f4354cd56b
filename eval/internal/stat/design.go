package stat

import (
	"cmp"
	"math"
	"slices"
)

// A Dependence names one way in which errors may go together.
type Dependence string

// The sorts of dependence.
const (
	Clusters Dependence = "clusters" // within a cluster
	Periods  Dependence = "periods"  // from one period to the next
	Rounds   Dependence = "rounds"   // within one round's questions from one source
	// AlsoClusters is within the groups of a second tag.
	AlsoClusters Dependence = "also_cluster"
	// Floor is what two sides' forecasts imply, whether or not the rare answers have come.
	Floor Dependence = "floor"
)

// MinClusters is how many clusters a standard error needs, and how many periods show persistence.
const MinClusters = 5

// Unknown stands for a date or a round that a question lacks.
const Unknown = math.MinInt64

// maxPeriods bounds the work on a series. Past it, neighbouring periods are taken together.
const maxPeriods = 1000

// A Design says how questions may depend on each other. Its slices are indexed by question.
type Design struct {
	Cluster []int32
	// Others holds groupings that cut across the clusters.
	Others []Grouping
	// Date places a question in time, and Round tells apart the occasions on
	// which forecasts were made. Both are nil if no question has a date.
	Date, Round []int64
}

// A Grouping gives each question the number of its group.
type Grouping struct {
	Dependence Dependence
	Of         []int32
}

// A Partition divides some values into groups, which are numbered from 0. Periods are numbered in order of time.
type Partition struct {
	Dependence Dependence
	Of         []int32 // the group of each value
	Groups     int
	// Overlaps says that each of several rounds forecast several periods, so
	// that errors are known to persist whether or not the sample shows it.
	Overlaps bool
}

// Partitions divides values by each dependence that their questions show. The
// questions of a cluster must be together. The first partition is by cluster.
func (d Design) Partitions(questions []int32) []Partition {
	all := []Partition{d.byCluster(questions)}
	for _, other := range d.Others {
		p := partitionBy(other.Dependence, len(questions), func(i int) int64 { return int64(other.Of[questions[i]]) })
		if p.Groups > 1 {
			all = append(all, p)
		}
	}
	if d.Date != nil {
		if p := d.byPeriod(questions, all[0]); p.Groups >= MinClusters {
			all = append(all, p.Fold(maxPeriods))
		}
	}
	return all
}

func (d Design) byCluster(questions []int32) Partition {
	p := Partition{Dependence: Clusters, Of: make([]int32, len(questions))}
	for i, question := range questions {
		if i == 0 || d.Cluster[question] != d.Cluster[questions[i-1]] {
			p.Groups++
		}
		p.Of[i] = int32(p.Groups - 1)
	}
	return p
}

// byPeriod never splits a cluster, and so dates each by its last question. The
// undated share a period. If they are the greater part, there are no periods.
func (d Design) byPeriod(questions []int32, clusters Partition) Partition {
	dates := slices.Repeat([]int64{Unknown}, clusters.Groups)
	undated := 0
	for i, question := range questions {
		cluster := clusters.Of[i]
		dates[cluster] = max(dates[cluster], d.Date[question])
		if d.Date[question] == Unknown {
			undated++
		}
	}
	if 2*undated > len(questions) {
		return Partition{}
	}
	p := partitionBy(Periods, len(questions), func(i int) int64 { return dates[clusters.Of[i]] })
	p.Overlaps = d.roundsOverlap(questions, p)
	return p
}

// roundsOverlap reports whether some round forecast several periods, and some period was forecast in several rounds.
func (d Design) roundsOverlap(questions []int32, periods Partition) bool {
	periodOfRound := map[int64]int32{}
	roundOfPeriod := slices.Repeat([]int64{Unknown}, periods.Groups)
	var spansPeriods, spansRounds bool
	for i, question := range questions {
		round, period := d.Round[question], periods.Of[i]
		if round == Unknown || round == roundOfPeriod[period] {
			continue
		}
		earlier, isKnown := periodOfRound[round]
		spansPeriods = spansPeriods || (isKnown && earlier != period)
		spansRounds = spansRounds || roundOfPeriod[period] != Unknown
		if spansPeriods && spansRounds {
			return true
		}
		periodOfRound[round], roundOfPeriod[period] = period, round
	}
	return false
}

// partitionBy groups n values by a key of each, and numbers the groups in the order of their keys.
func partitionBy(dependence Dependence, n int, keyOf func(i int) int64) Partition {
	type group struct {
		key  int64
		seen int32 // how many groups were met before it
	}
	var groups []group
	numbers := map[int64]int32{}
	of := make([]int32, n)
	for i := range of {
		key := keyOf(i)
		number, isKnown := numbers[key]
		if !isKnown {
			number = int32(len(groups))
			numbers[key] = number
			groups = append(groups, group{key, number})
		}
		of[i] = number
	}
	slices.SortFunc(groups, func(a, b group) int { return cmp.Compare(a.key, b.key) })
	places := make([]int32, len(groups))
	for place, g := range groups {
		places[g.seen] = int32(place)
	}
	for i, number := range of {
		of[i] = places[number]
	}
	return Partition{Dependence: dependence, Of: of, Groups: len(groups)}
}

// Fold returns the partition with at most n groups. It joins neighbouring periods, and deals other groups out in turn.
func (p Partition) Fold(n int) Partition {
	if p.Groups <= n {
		return p
	}
	folded := p
	folded.Of, folded.Groups = make([]int32, len(p.Of)), n
	for i, group := range p.Of {
		if p.Dependence == Periods {
			folded.Of[i] = int32(int64(group) * int64(n) / int64(p.Groups))
		} else {
			folded.Of[i] = group % int32(n)
		}
	}
	return folded
}
