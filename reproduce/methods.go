package reproduce

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An attempt is one saved result on its way to a finding.
type attempt struct {
	saved   record.Result
	pinned  store.Snapshot
	finding *Finding
}

// A recomputer computes a result again, and gives its finding a status.
type recomputer func(*reproducer, context.Context, attempt) error

// builtIn returns the one list of this release's methods.
func builtIn() map[string]recomputer {
	methods := map[string]recomputer{
		eval.Method:      (*reproducer).evaluation,
		eval.MethodV2:    (*reproducer).evaluation,
		ranking.Method:   (*reproducer).ranking,
		ranking.MethodV2: (*reproducer).ranking,
	}
	for _, name := range analysis.Methods() {
		methods[name] = (*reproducer).analysis
	}
	return methods
}

// A Supersession says that a method has a successor, and why.
type Supersession struct {
	By  string `json:"by"`
	Why string `json:"why"`
}

var superseded = map[string]Supersession{
	eval.Method:      {eval.MethodV2, "it can call a forecast prospective that was recorded after its deadline, and lets a deadline be reopened"},
	"summary-v1":     {"summary-v2", "its intervals are too narrow when clusters are unequal or events rare"},
	"calibration-v1": {"calibration-v2", "it counts repeats of a question as new evidence, so its intervals and its floor of ECE can be far too small"},
	"comparison-v1":  {"comparison-v2", "it can find a difference where there is none up to half the time, when clusters are unequal or events rare"},
	"leaderboard-v1": {"leaderboard-v2", "its intervals of adjusted scores take the questions' difficulty as known, and are too narrow"},
	ranking.Method:   {ranking.MethodV2, "it chooses among forecasts of one time by their order in the log"},
}

var errNoMethod = errors.New("is neither built in nor among the methods given")

// recomputerOf returns what computes a method: a caller's own, or else a built-in one.
func (s *reproducer) recomputerOf(name string) (recomputer, error) {
	if slices.ContainsFunc(s.Methods, func(m Method) bool { return m.Descriptor.Name == name }) {
		return (*reproducer).own, nil
	}
	methods := builtIn()
	if recompute := methods[name]; recompute != nil {
		return recompute, nil
	}
	// Only a later version of one of ours is known to come from a later release.
	if i := strings.LastIndex(name, "-v"); i >= 0 && methods[name[:i]+"-v1"] != nil {
		if _, err := strconv.Atoi(name[i+2:]); err == nil {
			return nil, fmt.Errorf("method %q: %w", name, record.ErrNewerVersion)
		}
	}
	return nil, fmt.Errorf("method %q %w", name, errNoMethod)
}
