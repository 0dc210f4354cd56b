package analysis

import (
	"context"
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
)

// An AuditSpec says which conclusion to audit. The result has an [Audit] for each of its headline figures.
type AuditSpec struct {
	// Of is the analysis to audit. If it is set, the other fields must not be.
	Of Spec `json:"-"`

	// Names holds the two sides of a comparison, as in a [ComparisonSpec], or one
	// name for its mean loss. If it is empty, the two that lead the leaderboard are taken.
	Names    []string `json:"names,omitempty"`
	Families bool     `json:"families,omitzero"`
	Pick     Pick     `json:"pick"`
}

// An Audit sets a conclusion beside those that other choices would have given.
type Audit struct {
	Names []string `json:"names"`
	// Tag and Split say which part of the questions this is, as in a [Group].
	Tag   string            `json:"tag,omitempty"`
	Split map[string]string `json:"split,omitempty"`
	// Alternatives begins with the conclusion as it is reported.
	Alternatives []Alternative `json:"alternatives"`
	// Imports lists those that chose or derived their rows before the log saw them.
	Imports    []ImportFilter `json:"imports"`
	Conclusion string         `json:"conclusion"`
	Basis
}

// An Alternative is a conclusion under one other choice.
type Alternative struct {
	Code string `json:"code"` // such as "first_outcomes"; doc/audit.md lists them
	Name string `json:"name"` // in words
	N    int    `json:"n"`    // pairs, or losses

	// An audit of two names has a Difference. One of a single name has a Mean,
	// or in its place a tournament's total, a calibration's ECE or a tuning's gain.
	Difference eval.Figure `json:"difference"`
	Mean       eval.Figure `json:"mean"`
	Interval   Interval    `json:"interval"`
	PValue     eval.Figure `json:"p_value"` // with Holm's correction, if the analysis has several comparisons
	Better     string      `json:"better,omitempty"`
	Rank       eval.Figure `json:"rank,omitzero"`
	// RankingScore is the adjusted score or the relative skill by which a leaderboard gave that rank.
	RankingScore eval.Figure `json:"ranking_score,omitzero"`

	// ChangesVerdict says that another side is better than was reported, that the rank
	// is another, or else that a figure has moved by more than its standard error.
	ChangesVerdict bool `json:"changes_verdict"`
}

// Audit returns the request that audits exactly this result. For an evaluation alone, it audits each forecaster's score.
func (r *Result) Audit() Request {
	spec := AuditSpec{Of: r.Request.Analysis}
	if spec.Of == nil {
		spec.Of = SummarySpec{}
	}
	return Request{Report: r.Report, Analysis: spec}
}

// String implements [Spec].
func (s AuditSpec) String() string {
	switch {
	case s.Of != nil:
		return "audit of " + s.Of.String()
	case len(s.Names) == 0:
		return "audit of the leaders" + Request{Analysis: s}.View().inWords()
	}
	return "audit of " + s.comparison().String()
}

// FiguresOf implements [SpecFor].
func (AuditSpec) FiguresOf(r *Result) []Audit { return r.Audits }

func (s AuditSpec) comparison() ComparisonSpec {
	return ComparisonSpec{Names: s.Names, Families: s.Families, Pick: s.Pick, Resamples: minResamples}
}

// subject returns the analysis to audit, and the findings of the leaderboard if that chose the names.
func (s AuditSpec) subject(ctx context.Context, a *analyser) (Spec, []Finding, error) {
	inner, isOfAudit := s.Of.(AuditSpec)
	switch {
	case s.Of != nil && (len(s.Names) > 0 || s.Families || s.Pick != Latest):
		return nil, nil, errors.New("an audit of another analysis takes its names and its pick from that")
	case isOfAudit:
		return inner.subject(ctx, a)
	case s.Of != nil:
		return s.Of, nil, nil
	case len(s.Names) > 2 || len(sortedSet(s.Names)) != len(s.Names):
		return nil, nil, errors.New("an audit takes two different names, one, or none")
	case len(s.Names) == 2 && a.rows.MixesTargets:
		byTarget := s.comparison()
		byTarget.Tags = []string{rowset.TargetTag}
		return byTarget, nil, nil
	case len(s.Names) > 0:
		return s.comparison(), nil, nil
	case a.rows.MixesTargets:
		return nil, nil, ErrSeveralTargets
	}
	boards, _, err := LeaderboardSpec{Grouping: Request{Analysis: s}.View().Grouping}.rank(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	if s.Names = boards[0].leaders(); len(s.Names) == 0 {
		return nil, nil, errors.New("there is nothing to audit: no forecast is scored")
	}
	return s.comparison(), append(a.doubts(groupsOf(boards[0].table)), boards[0].contradictions()...), nil
}

func (s AuditSpec) claims(ctx context.Context, a *analyser) ([]claim, error) {
	subject, _, err := s.subject(ctx, a)
	if err != nil {
		return nil, err
	}
	return subject.claims(ctx, a)
}

func (s AuditSpec) run(ctx context.Context, a *analyser, r *Result) ([]member, error) {
	subject, findings, err := s.subject(ctx, a)
	if err != nil {
		return nil, err
	}
	audited := &Result{Request: Request{Analysis: subject}, Score: r.Score}
	scope, err := a.runSubject(ctx, audited)
	if err != nil {
		return nil, err
	}
	reported, err := subject.claims(ctx, a)
	if err != nil {
		return nil, err
	}
	if len(reported) == 0 {
		return nil, errors.New("there is nothing to audit: the result has no score, difference or ECE")
	}
	r.Basis, r.Splits, r.Score, r.RankedBy = audited.Basis, audited.Splits, audited.Score, audited.RankedBy
	if audited.Calibrations != nil {
		r.Score = "ECE"
	}
	imports := ImportFilters(a.report)
	for _, c := range reported {
		own := Audit{Names: c.names, Tag: c.tag, Split: c.split, Imports: imports, Basis: audited.Basis}
		own.Alternatives = []Alternative{c.alternative("reported", "as reported")}
		own.Conclusion = c.sentence(r.Score, own.Weighting) + own.Ending()
		r.Audits = append(r.Audits, own)
	}
	for i, c := range audited.Comparisons {
		r.Audits[i].Basis, r.Audits[i].Conclusion = c.Basis, c.Conclusion
	}
	r.add(findings...)
	if err := a.addAlternatives(ctx, scope, reported, r); err != nil {
		return nil, err
	}
	for i, extremes := range audited.extremes {
		r.Audits[i].Alternatives = append(r.Audits[i].Alternatives, extremes...)
	}
	return scope.members, nil
}

// runSubject runs the audited analysis, and returns what it rests on.
func (a *analyser) runSubject(ctx context.Context, r *Result) (scope, error) {
	subject := r.Request.Analysis
	comparison, isComparison := subject.(ComparisonSpec)
	if isComparison && len(comparison.Names) == 1 {
		if err := comparison.check(a); err != nil {
			return scope{}, err
		}
		_, members, err := comparison.test(ctx, a)
		r.Basis = a.basis(a.plan().fitsNames(comparison), members...)
		return comparison.scope(a, members), err
	}
	members, err := a.run(ctx, r)
	if isComparison {
		return comparison.scope(a, members), err
	}
	takesPick := r.Standings == nil && r.Tunings == nil && !r.isByLead()
	return scope{spec: subject, rows: a.rows, members: members, takesPick: takesPick}, err
}

func (a *analyser) addAlternatives(ctx context.Context, s scope, reported []claim, r *Result) error {
	_, isByName := s.spec.(ComparisonSpec)
	for _, alt := range a.alternatives(s, &r.Basis) {
		var tried trial
		var err error
		if alt.differs {
			if tried, err = a.try(ctx, alt); err != nil {
				return err
			}
		}
		for i, c := range reported {
			other := c
			if alt.differs {
				other = tried.claims[c.key()]
				other.names = c.names
			}
			line := other.alternative(alt.code, alt.name)
			line.ChangesVerdict = alt.differs && tried.changes(c)
			r.Audits[i].Alternatives = append(r.Audits[i].Alternatives, line)
			// One name's mean is no analysis of its own, so nothing else raises its finding.
			if isByName && !c.isDifference() && line.ChangesVerdict && alt.movesMeans {
				r.add(Finding{alt.finding, fmt.Sprintf("the %s is %.3g, and would be %.3g with %s", r.Score, c.value, other.value, alt.name)})
			}
		}
	}
	return nil
}

func (c claim) alternative(code, name string) Alternative {
	alt := Alternative{Code: code, Name: name, N: c.n, Interval: c.interval, PValue: c.pValue, Better: c.better, Rank: c.rank, RankingScore: c.rankingScore}
	if c.isDifference() {
		alt.Difference = c.value
	} else {
		alt.Mean = c.value
	}
	return alt
}

// sentence states a claim about one group, without the full stop.
func (c claim) sentence(score, weighting string) string {
	value := c.value.String()
	if c.value.Defined {
		value = inSentence(c.value.Value)
	}
	text := fmt.Sprintf("The %s of %s is %s (n = %d)", score, c.name(), value, c.n)
	if c.rank.Defined {
		text += fmt.Sprintf(", and its rank is %v", c.rank)
	}
	if weighting != "" {
		text += ", " + weighting
	}
	return text
}
