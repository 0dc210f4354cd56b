package analysis

// A View holds the choices that analyses have in common, so that they can be carried from one to another.
type View struct {
	Grouping
	Baseline Baseline
}

// View returns the pick, the grouping and the baseline of the request's analysis, as far as it has them.
func (r Request) View() View {
	switch s := r.Analysis.(type) {
	case SummarySpec:
		return View(s)
	case LeaderboardSpec:
		return View{s.Grouping, s.Baseline}
	case CalibrationSpec:
		return View{Grouping: s.Grouping}
	case ComparisonSpec:
		return View{Grouping: Grouping{Pick: s.Pick, Unit: unitOf(s.Families), Tags: s.Tags}}
	case AuditSpec:
		if s.Of != nil {
			return Request{Analysis: s.Of}.View()
		}
		return View{Grouping: Grouping{Pick: s.Pick, Unit: unitOf(s.Families)}}
	}
	return View{}
}

// WithView returns the request with as much of a view as its analysis has a use for.
func (r Request) WithView(v View) Request {
	switch s := r.Analysis.(type) {
	case SummarySpec:
		r.Analysis = SummarySpec(v)
	case LeaderboardSpec:
		s.Grouping, s.Baseline = v.Grouping, v.Baseline
		r.Analysis = s
	case CalibrationSpec:
		s.Grouping = v.Grouping
		r.Analysis = s
	case ComparisonSpec:
		s.Pick, s.Families, s.Tags = v.Pick, v.Unit == Family, v.Tags
		r.Analysis = s
	case AuditSpec:
		if s.Of != nil {
			s.Of = Request{Analysis: s.Of}.WithView(v).Analysis
		} else {
			s.Pick, s.Families = v.Pick, v.Unit == Family
		}
		r.Analysis = s
	}
	return r
}

func unitOf(families bool) Unit {
	if families {
		return Family
	}
	return Forecaster
}
