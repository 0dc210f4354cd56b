package rowset

import (
	"cmp"
	"iter"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store/record"
)

// An arm is a name under which a study's forecasts are compared: that of one of
// its forecasters, or of a family.
type arm struct{ study, name string }

func armsOf(studies []ledger.Study) map[arm]bool {
	arms := map[arm]bool{}
	for _, study := range studies {
		for _, a := range study.Protocol.Arms {
			arms[arm{study.Protocol.Name, a.Name}] = true
			arms[arm{study.Protocol.Name, cmp.Or(a.Family, a.Name)}] = true
		}
	}
	return arms
}

// claimsArm reports whether a forecast would pass for one of a study's.
func claimsArm(arms map[arm]bool, f *record.Forecast) bool {
	return f.Run != "" && (arms[arm{f.Run, f.Forecaster}] || arms[arm{f.Run, f.Family}])
}

// UnattemptedCells yields a forecast with no output for each cell of a
// registered study that has none, so that stopping early shows in the coverage.
func (s *Set) UnattemptedCells() iter.Seq[*Derivation] {
	attempted := s.attemptedCells()
	return func(yield func(*Derivation) bool) {
		for _, study := range s.Ledger.Studies {
			name := study.Protocol.Name
			for _, q := range study.Questions {
				question, found := s.Ledger.Find(q.Meaning)
				for _, a := range study.Protocol.Arms {
					if !found || attempted[cell{arm{name, a.Name}, question}] {
						continue
					}
					f := record.Forecast{Question: q.Meaning, Forecaster: a.Name, Family: a.Family, Run: name}
					if !yield(&Derivation{Forecast: f, Question: question, Marks: NotAttempted}) {
						return
					}
				}
			}
		}
	}
}

type cell struct {
	arm
	question int32
}

func (s *Set) attemptedCells() map[cell]bool {
	attempted := map[cell]bool{}
	if len(s.Ledger.Studies) == 0 {
		return attempted
	}
	for _, rows := range [][]Row{s.Rows, s.Outside} {
		for i := range rows {
			if a := &s.Authors[rows[i].Author]; a.Run != "" && !rows[i].Marks.Has(Foreign) {
				attempted[cell{arm{a.Run, a.Forecaster}, rows[i].Question}] = true
			}
		}
	}
	return attempted
}
