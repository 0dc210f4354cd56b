package analysis

import (
	"encoding/binary"
	"math"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

// A meeting is all the cells that exactly the same groups have scored. Where
// everyone answers everything there is one, however many questions there are.
type meeting struct {
	groups []int32
	losses []float64 // each group's sum
}

// meetings lists, for each group, where it met others and which seat it had.
type meetings [][]seat

type seat struct {
	*meeting
	index int
}

func (t *table) meetings() meetings {
	type item struct {
		question int32
		issued   record.Time
	}
	var cells []*meeting
	byItem := map[item]*meeting{}
	for i, g := range t.groups {
		for _, c := range t.cells(g) {
			m := byItem[item{c.question, c.issued}]
			if m == nil {
				m = new(meeting)
				byItem[item{c.question, c.issued}], cells = m, append(cells, m)
			}
			m.groups, m.losses = append(m.groups, int32(i)), append(m.losses, c.loss)
		}
	}
	seats, byGroups := make(meetings, len(t.groups)), map[string]*meeting{}
	var key []byte
	for _, m := range cells {
		key = key[:0]
		for _, i := range m.groups {
			key = binary.AppendUvarint(key, uint64(i))
		}
		if same := byGroups[string(key)]; same != nil {
			for k, loss := range m.losses {
				same.losses[k] += loss
			}
			continue
		}
		byGroups[string(key)] = m
		for k, i := range m.groups {
			seats[i] = append(seats[i], seat{m, k})
		}
	}
	return seats
}

// relativeSkill is undefined if a ratio has a loss of zero or infinity in it.
func (m meetings) relativeSkill(i int) eval.Figure {
	type shared struct {
		own, theirs float64
		met         bool
	}
	with := make([]shared, len(m))
	for _, s := range m[i] {
		own := s.losses[s.index]
		for k, j := range s.groups {
			with[j] = shared{with[j].own + own, with[j].theirs + s.losses[k], true}
		}
	}
	logs, met := 0.0, 0
	for _, s := range with {
		if count(&met, s.met); s.own != s.theirs {
			logs += math.Log(s.own / s.theirs)
		}
	}
	if math.IsInf(logs, 0) {
		return eval.Figure{}
	}
	return eval.FigureOf(math.Exp(logs / float64(met)))
}
