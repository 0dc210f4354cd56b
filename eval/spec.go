package eval

import (
	"fmt"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Spec says how to evaluate. The zero value is strict, and scores everyone
// by [rules.BinaryBrierV1]. All of it is pinned in the result, and an audit
// tries the result without each field that is set.
type Spec struct {
	Rule rules.Rule `json:"-" audit:"-"`
	// FitRule keeps a report from being empty for want of the right rule. If Rule
	// is not set and the default can score nothing, the built-in rule that fits the
	// most forecasts is taken, or for a hub the WIS.
	// If Rule is set, the error is an [*UnfitRuleError].
	FitRule bool `json:"-" audit:"-"`
	// Waive holds reasons that are not to exclude a forecast. It may hold any
	// of [rules.Waivable].
	Waive rules.Reasons `json:"waive,omitzero"`
	// AsOf is the time against which grading deadlines are held. The default is
	// when the last pinned record was recorded. It hides no later outcome: see [Cohort.KnownTo].
	AsOf record.Time `json:"as_of,omitzero" audit:"-"`
	// AcceptLateCorrections lets a correction of a forecast or a question stand
	// although it was made with hindsight. It is for mending old data.
	AcceptLateCorrections bool   `json:"accept_late_corrections,omitzero"`
	Cohort                Cohort `json:"cohort,omitzero" audit:"-"`
	// ClusterTag names a tag of the questions that takes the place of their clusters.
	ClusterTag string `json:"cluster_tag,omitempty"`
	// AlsoCluster names a tag whose questions may move together too, such as those
	// of one round. Intervals are then the wider of the two that the groupings give.
	AlsoCluster string `json:"also_cluster,omitempty"`
	// Aggregates are forecasters to compute from those in the cohort.
	Aggregates []Aggregate `json:"aggregates,omitempty" audit:"-"`
	// Balance gives the same total weight, in every mean, to each value of the tag
	// that it names, or to each cluster if it is "cluster".
	Balance string `json:"balance,omitempty" audit:"-"`
	// Plan is the registered plan that the spec carries out. Package plan sets it.
	Plan record.ID `json:"plan,omitzero" audit:"-"`
	// Method is empty for the newest method. [SpecOf] sets it for an older one.
	Method string `json:"-" audit:"-"`
}

// normal returns the one form of the spec that is pinned.
func (s Spec) normal() (_ Spec, err error) {
	if !s.hasRule() {
		s.Rule = rules.BinaryBrierV1
	}
	if known := s.Waive &^ rules.Waivable; known != 0 {
		return s, fmt.Errorf("cannot waive %v: only these can be: %v", known, rules.Waivable)
	}
	if s.Cohort.FirstResolved < 0 {
		return s, fmt.Errorf("a cohort cannot be the first %d questions", s.Cohort.FirstResolved)
	}
	if s.Aggregates, err = normalAggregates(s.Aggregates); err != nil {
		return s, err
	}
	s.Cohort = s.Cohort.normal()
	return s, s.Rule.Validate()
}

func (s Spec) hasRule() bool {
	return s.Rule.Descriptor != (rules.Descriptor{}) || s.Rule.Loss != nil || s.Rule.LossOn != nil
}
