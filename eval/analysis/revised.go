package analysis

import "context"

// AsFirstRecorded returns each group's headline figure and rank as they would be if no outcome had been
// corrected, by [Group.Name]. It is the one alternative of an audit that tells a forecaster what revisions did.
func (r *Result) AsFirstRecorded(ctx context.Context) (map[string]Alternative, error) {
	if r.Request.Analysis == nil {
		return nil, nil
	}
	a := newAnalyser(r.Report, r.method.release)
	rows, err := a.rows.AsFirstAnswered()
	if err != nil {
		return nil, err
	}
	claims, err := r.Request.Analysis.claims(ctx, a.on(rows))
	if isUnfit(err) {
		return nil, nil
	}
	first := map[string]Alternative{}
	for _, c := range claims {
		if !c.isDifference() {
			first[c.name()] = c.alternative("first_outcomes", firstOutcomes)
		}
	}
	return first, err
}
