// Package superseded keeps the methods of past releases, so that their saved
// results still reproduce. It lists them, says what was wrong with each, and holds
// the arithmetic that only they use. Where an old method is today's but for one
// step, that step asks for its [Release]. Nothing here may change.
package superseded

// A Release is the release whose methods are to be followed.
type Release int

// The releases. Current is the zero value.
const (
	Current Release = iota
	First
	Second
)

// IsPast reports whether the release's methods have been superseded.
func (r Release) IsPast() bool { return r != Current }

// Evaluation is the first release's method of evaluation.
const Evaluation = "evaluation-v1"

// A Method is one that a later version has replaced.
type Method struct {
	Name, Formula string
	Release       Release
	Why           string
}

const (
	oldAggregates = "its aggregates can differ between processors, and from a lone member"
	oldIntervals  = "its intervals are too narrow where errors persist from one period to the next, or losses are skewed"
)

// Methods lists them. A formula is part of the digest that a result pins.
var Methods = []Method{
	{Evaluation, "", First,
		"it can call a forecast prospective that was recorded after its deadline, and lets a deadline be reopened"},
	{"summary-v1", "mean loss; CR1 standard error, t on G - 1; skill = 1 - mean / baseline", First,
		"its intervals are too narrow when clusters are unequal or events rare"},
	{"calibration-v1", "ten bins, Wilson intervals, ECE and its simulated floor; Murphy; CORP; AUC", First,
		"it counts repeats of a question as new evidence, so its intervals and its floor of ECE can be far too small"},
	{"comparison-v1", "paired loss(A) - loss(B); CR1 t, cluster bootstrap and Choe-Ramdas intervals; Holm", First,
		"it can find a difference where there is none up to half the time, when clusters are unequal or events rare"},
	{"leaderboard-v1", "least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios", First,
		"its intervals of adjusted scores take the questions' difficulty as known, and are too narrow"},

	{"summary-v2", "mean loss; cluster jackknife, t on G* - 1; skill = 1 - mean / baseline", Second, oldIntervals + ", and " + oldAggregates},
	{"calibration-v2", "bins, Wilson intervals on effective clusters, ECE and its floor by question; Murphy; CORP; AUC", Second,
		"its intervals are too narrow where outcomes move together by round or period, and " + oldAggregates},
	{"comparison-v2", "paired loss(A) - loss(B); max(cluster jackknife, floor), t on G* - 1; expanded bootstrap; Choe-Ramdas by cluster; Holm", Second,
		"it can find a difference where there is none a third of the time, on time series and on rare events"},
	{"leaderboard-v2", "least squares loss_ij = a_i + b_j; geometric mean of pairwise ratios; linearised cluster jackknife", Second,
		oldIntervals + ", one target's forecasts can change another's ranks, and a newcomer or a score of zero takes figures away from the others"},
	{"audit-v1", "comparison-v2 or summary-v2 under each alternative", Second,
		"it misses unresolved questions, weights, late corrections, the rule and the clusters as ways to flatter a score"},
	{"tournament-v1", "weighted totals of time-averaged or spot log scores, against uniform or peers; cluster jackknife", Second,
		"its intervals are too narrow, its aggregates depend on the rule, those who are no peers get other scores than Metaculus gives, and an answer on a bucket's edge can fall in the next"},
	{"tuning-v1", "shrink by base + slope * distance; grid search; ten folds of clusters", Second,
		"its standard error is too small where errors persist from one period to the next"},
}
