package hub

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// observations holds one version of a hub's target data.
type observations struct {
	*hub
	*join // nil if there is no target data
	// Each target has its own newest snapshot.
	byTarget map[string]*snapshot
	// targets holds those that the files have any row of.
	targets map[string]bool

	// days holds the [observations.dayKey] of each observation. Missed is a forecast that has no observation, although its day has one.
	days   map[string]bool
	missed subject

	// These are for saying why nothing was matched.
	isMatched   bool
	asked, seen subject
}

// A join says how forecasts are matched with observations. All files of target data have the same.
type join struct {
	isOracle bool
	shared   []bool // whether the files have each task ID
	// implied holds the value of each task ID that the files may lack because the hub gives it only one.
	implied map[int]string
	// byDay says that the files have a day, which no task ID gives.
	byDay bool
}

// A subject is what one observation is of.
type subject struct {
	task hubverse.Task
	day  record.Time
}

// A snapshot holds what was observed as of one day, by the keys of its subjects.
type snapshot struct {
	asOf  record.Time
	found map[string]*observation
}

// An observation is what the rows of one task say.
type observation struct {
	at      report.Place
	number  record.Answer
	winners record.Labels
	within  record.Range // by the rows of a CDF
}

// keys returns three keys for a subject: that of its target, that of its snapshot, and that of its observation within the snapshot.
func (o *observations) keys(s subject) (target, version, key string) {
	var targets, values []string
	for i, value := range s.task {
		if o.shared[i] {
			values = append(values, value)
		}
		if o.shared[i] && o.config.NamesTarget(i) {
			targets = append(targets, value)
		}
	}
	if o.byDay {
		values = append(values, s.day.String())
	}
	target, key = strings.Join(targets, "\x00"), strings.Join(values, "\x00")
	if o.isOracle {
		return target, key, key // The oracle's rows have their own versions.
	}
	return target, target, key
}

// dayKey is the key of an observation without its round and its horizon. It is
// empty if the files have neither, or if those are what gives the day.
func (o *observations) dayKey(s subject) string {
	var values []string
	isShorter := false
	for i, value := range s.task {
		if o.shared[i] && o.config.IsRoundOrHorizon(i) {
			isShorter = true
		} else if o.shared[i] {
			values = append(values, value)
		}
	}
	if !isShorter || o.config.DateID == "" {
		return ""
	}
	return strings.Join(values, "\x00")
}

// warnIfIncomplete tells of target data that lists each day under only some of the rounds and horizons that forecast it.
// Those columns cannot be ignored, since a target such as a change since the round's date does depend on them.
func (o *observations) warnIfIncomplete() {
	if o.missed.task != nil {
		o.job.Report.Warnf("%s: some forecasts are left without an outcome, although the target data has their day under another round or horizon; "+
			"one is for %s. If those are the same observation, give %w with a file that has no column for the round or the horizon",
			o.folder.Name, o.spell(o.missed), option.TargetData.To("FILE"))
	}
}

// of returns a task's outcome, if it has one, and whether the target data could have given it.
func (o *observations) of(s subject, outputType string) (said reconcile.Outcome, isInScope bool) {
	if o.join == nil || (outputType == hubverse.PMF && !o.isOracle) {
		return said, false
	}
	for i, value := range o.implied {
		if outputType != hubverse.PMF && s.task[i] != "" && s.task[i] != value {
			return said, false
		}
	}
	if o.asked.task == nil {
		o.asked = s
	}
	target, version, key := o.keys(s)
	own := o.byTarget[version]
	if own == nil || own.found[key] == nil {
		if outputType != hubverse.PMF && o.days[o.dayKey(s)] {
			o.missed = s
		}
		return said, o.job.TargetData == nil || o.targets[target] // A file of the user's own may be for one target.
	}
	o.isMatched = true
	found := own.found[key]
	said.At = found.at
	switch {
	case outputType == hubverse.PMF && found.winners != nil:
		said.Answer = found.winners
	case outputType == hubverse.PMF:
	case found.number != nil:
		said.Answer = found.number
	case !math.IsInf(found.within.Above, 0) || !math.IsInf(found.within.AtMost, 0):
		said.Answer = found.within
	}
	return said, true
}

// checkSetValues refuses a value that the options give a task ID, if the hub does not list it and no forecast has it.
func (o *observations) checkSetValues() error {
	for _, s := range option.Set.Each(o.job.Set) {
		i := slices.Index(o.config.TaskIDs, s.Key)
		if o.join != nil && !o.isMatched && i >= 0 && !o.config.Lists(i, s.Value) {
			return o.folder.Faultf("%w gives a %s that the hub does not have; it has %.300s", s, s.Key, fmt.Sprintf("%q", o.config.Observed(i)))
		}
	}
	return nil
}

// warnIfUnmatched shows one of each side, if there were forecasts and observations and none met.
func (o *observations) warnIfUnmatched() {
	if o.isMatched || o.asked.task == nil || o.seen.task == nil {
		return
	}
	o.job.Report.Warnf("%s: no observation matches any forecast: a forecast is for %s, and an observation is of %s",
		o.folder.Name, o.spell(o.asked), o.spell(o.seen))
	if !o.byDay || o.asked.day.IsZero() || o.seen.day.IsZero() {
		return
	}
	asked, seen := o.asked.day.Earliest().Weekday(), o.seen.day.Earliest().Weekday()
	if back := int(asked-seen+7) % 7; back != 0 {
		o.job.Report.Warnf("by its round and its horizon that forecast is for a %v, and the observation is dated a %v: "+
			"give %w if the hub means the %[2]v before, or %[4]w if it means the one after",
			asked, seen, offsetOf(o.config.DateOffset-back), offsetOf(o.config.DateOffset+7-back))
	}
}

func offsetOf(days int) option.Setting { return option.DateOffset.To(strconv.Itoa(days)) }

func (o *observations) spell(s subject) string {
	task := slices.Clone(s.task)
	for i := range task {
		if !o.shared[i] {
			task[i] = ""
		}
	}
	if o.byDay {
		return strings.TrimPrefix(o.config.Key(task, "")+", date="+s.day.String(), ", ")
	}
	return o.config.Key(task, "")
}
