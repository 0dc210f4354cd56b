package eval

import (
	"cmp"
	"fmt"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/store/record"
)

// The methods of saved evaluations. The second holds "prospective" and "late" to
// a deadline that cannot be moved once it has passed.
const (
	firstMethod  = superseded.Evaluation
	newestMethod = "evaluation-v2"
)

// A method is all that differs between the versions of an evaluation.
type method struct {
	name                   string
	firstLateness          bool
	prospective, witnessed rowset.Marks
	derives                bool
	blocks                 func(*rowset.Set) []rowBlock
}

var methods = map[string]*method{
	firstMethod:  {name: firstMethod, firstLateness: true, prospective: rowset.BeforeOutcome, blocks: blocksByPosition},
	newestMethod: {name: newestMethod, prospective: rowset.Prospective, witnessed: rowset.Witnessed, derives: true, blocks: blocksByQuestion},
}

func methodNamed(name string) (*method, error) {
	m := methods[cmp.Or(name, newestMethod)]
	if m == nil {
		return nil, fmt.Errorf("%q is not a method of evaluation", name)
	}
	return m, nil
}

// IsEvaluation reports whether a saved result is an evaluation, by any method
// that this release has.
func IsEvaluation(saved record.Result) bool { return methods[saved.Method] != nil }
