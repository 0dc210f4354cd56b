package analysis

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Plan fixes an analysis before its outcomes are known. Package plan reads and
// registers one. Its JSON names are those of a plan's file.
type Plan struct {
	Name string `json:"name"`
	// Forecasters holds those that are to be compared, or their families.
	Forecasters []string `json:"forecasters"`
	Families    bool     `json:"families,omitzero"`

	Rule   string        `json:"rule,omitempty"` // by name; the default is binary-brier-v1
	Waive  rules.Reasons `json:"waive,omitzero"`
	Cohort eval.Cohort   `json:"cohort,omitzero"`
	// ClusterTag names a tag of the questions that takes the place of their clusters.
	ClusterTag string `json:"cluster_tag,omitempty"`
	// AlsoCluster and Balance are as in [eval.Spec].
	AlsoCluster string `json:"also_cluster,omitempty"`
	Balance     string `json:"balance,omitempty"`
	Pick        Pick   `json:"pick"`
	Look        Look   `json:"look"`
}

// A Look says when a plan's result is to be taken. One of its fields is set.
// However late anyone looks, the result rests on the same questions.
type Look struct {
	Resolved int         `json:"resolved,omitzero"` // on the first so many questions to be resolved
	Date     record.Time `json:"date,omitzero"`     // on the outcomes that are known by then
}

// A RegisteredPlan is a plan in a log, as it was first appended.
type RegisteredPlan struct {
	Plan
	RuleDigest record.ID `json:"rule_digest"`
	ID         record.ID `json:"id,omitzero"`
	Recorded   time.Time `json:"recorded,omitzero"`
	// Study says that it is the protocol of a prospective study. That compares its
	// arms by the Brier score and the latest pick, once all its questions are resolved.
	Study bool `json:"study,omitzero"`
}

// Plans returns a log's plans, oldest first.
func Plans(ctx context.Context, log store.Snapshot) ([]RegisteredPlan, error) {
	documents, err := ledger.ReadDocuments(ctx, log)
	if err != nil {
		return nil, err
	}
	var failure error
	plans := plansIn(&documents, func(meaning record.ID) bool {
		state, err := log.StateUnder(meaning)
		failure = cmp.Or(failure, err)
		q, _ := state.Value.(record.Question)
		return q.Type == record.Binary
	})
	return plans, failure
}

func plansIn(documents *ledger.Documents, isBinary func(meaning record.ID) bool) []RegisteredPlan {
	plans := []RegisteredPlan{}
	for _, filed := range documents.Plans {
		// A plan that cannot be read whole cannot be carried out.
		if plan, err := record.ReadBody[RegisteredPlan](filed.Document.Body); err == nil {
			plan.Name, plan.ID, plan.Recorded, plan.Study = filed.Document.Key, filed.Entry.ID, filed.Entry.Recorded, false
			plans = append(plans, plan)
		}
	}
	for _, study := range documents.Studies {
		if study.Protocol.Mode == "prospective" {
			plans = append(plans, planOfStudy(study, isBinary))
		}
	}
	slices.SortStableFunc(plans, func(a, b RegisteredPlan) int { return a.Recorded.Compare(b.Recorded) })
	return plans
}

// planOfStudy takes a study's binary questions, or its categorical ones if it has no others.
func planOfStudy(study ledger.Study, isBinary func(meaning record.ID) bool) RegisteredPlan {
	rule := rules.CategoricalBrierV1.Descriptor
	for _, q := range study.Questions {
		if isBinary(q.Meaning) {
			rule = rules.BinaryBrierV1.Descriptor
			break
		}
	}
	name := study.Protocol.Name
	plan := Plan{Name: name, Rule: rule.Name, Waive: rules.Waivable, Cohort: eval.Cohort{Run: name}, Look: Look{Resolved: len(study.Questions)}}
	for _, arm := range study.Protocol.Arms {
		plan.Forecasters = append(plan.Forecasters, arm.Name)
	}
	return RegisteredPlan{Plan: plan, RuleDigest: rule.Digest(), ID: study.ID, Recorded: study.Recorded, Study: true}
}

// Spec returns the evaluation that the plan fixes. The present time says whether
// a date to look has come. The plan's rule must be built in or among own;
// otherwise the error is [rules.ErrNotFound].
func (p RegisteredPlan) Spec(now time.Time, own ...rules.Rule) (eval.Spec, error) {
	spec := p.specBeforeLook()
	if date := p.Look.Date; !date.IsZero() && now.After(date.Latest()) {
		spec.AsOf = record.At(date.Latest())
	}
	var err error
	spec.Rule, err = saved.Rule(p.Rule, p.RuleDigest, own)
	return spec, err
}

func (p RegisteredPlan) specBeforeLook() eval.Spec {
	spec := eval.Spec{Waive: p.Waive, Cohort: p.Cohort, ClusterTag: p.ClusterTag, AlsoCluster: p.AlsoCluster, Balance: p.Balance, Plan: p.ID}
	if p.Families {
		spec.Cohort.Families = p.Forecasters
	} else {
		spec.Cohort.Forecasters = p.Forecasters
	}
	spec.Cohort.FirstResolved, spec.Cohort.AsRecorded = p.Look.Resolved, p.Look.Resolved > 0
	spec.Cohort.KnownTo = cmp.Or(p.Look.Date, p.Cohort.KnownTo)
	return spec
}

// Request is [RegisteredPlan.Spec] with the comparison that the plan fixes. For
// another analysis under the plan, put that in its place and keep the view.
func (p RegisteredPlan) Request(now time.Time, own ...rules.Rule) (Request, error) {
	spec, err := p.Spec(now, own...)
	return Request{Evaluation: spec, Analysis: ComparisonSpec{Names: p.Forecasters, Families: p.Families, Pick: p.Pick}}, err
}
