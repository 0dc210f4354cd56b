package eval

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A sheet holds the rows whose chains begin in one block's range of positions.
type sheet struct {
	first   int64 // the range's first position
	start   int   // the index of its first row in the report
	rows    []packedRow
	extras  []ledger.Candidate
	outside int
	doubted []int // questions with a corrected outcome, on which a row is outside for being historical
	losses  exact.Sum
	blockID record.ID
}

// A packedRow is a row in 80 bytes, with no pointer for the collector to follow.
type packedRow struct {
	id             record.ID
	issued, cutoff record.Time
	probability    float64
	loss           float64
	reasons        uint32 // waived or not
	question       int32  // in the ledger
	rest           int32  // in the sheet's extras if extra, else in the report's authors
	offset         uint16 // of its chain from the sheet's first position
	extra          bool   // whether these fields and an author fall short of the forecast
	prospective    bool
}

func (s *sheet) add(c *ledger.Candidate, v rules.Verdict, authors *authorCache) {
	f := &c.Forecast
	p, isProbability := f.Output.(record.Probability)
	row := packedRow{
		id: c.ID, issued: f.IssuedAt, cutoff: f.Cutoff, probability: float64(p), loss: v.Loss,
		reasons: uint32(v.Reasons | v.Waived), question: int32(c.Question.Index), offset: uint16(c.Origin - s.first),
		prospective: c.Prospective(),
		extra: !isProbability || c.Position != c.Origin || c.Late > 0 || f.Condition != "" || f.Raw != nil ||
			f.Fallback || f.Cost != nil || f.Latency != nil || f.Evidence != nil || f.Tags != nil,
	}
	if row.extra {
		row.rest, s.extras = int32(len(s.extras)), append(s.extras, *c)
	} else {
		row.rest = authors.index(author{f.Forecaster, f.Family, f.Run, f.Sample, f.ForecasterType})
	}
	if s.rows = append(s.rows, row); v.Status == rules.Scored {
		s.losses.Add(v.Loss)
	}
}

// trim gives back the room of a sheet that turned out mostly empty.
func (s *sheet) trim() {
	if len(s.rows) < cap(s.rows)*3/4 {
		s.rows = slices.Clone(s.rows)
	}
}

// An author is what many forecasts have in common.
type author struct {
	forecaster, family, run, sample string
	forecasterType                  record.ForecasterType
}

type authorTable struct {
	mu      sync.Mutex
	list    []author
	indexes map[string]int32
}

// An authorCache spares one goroutine most of its trips to the shared table.
type authorCache struct {
	shared *authorTable
	known  map[string]int32
	key    []byte
}

func (c *authorCache) index(a author) int32 {
	const maxCached = 512
	c.key = c.key[:0]
	for _, name := range [...]string{a.forecaster, a.family, a.run, a.sample, string(a.forecasterType)} {
		c.key = append(binary.AppendUvarint(c.key, uint64(len(name))), name...)
	}
	i, ok := c.known[string(c.key)]
	if ok {
		return i
	}
	if i = c.shared.index(c.key, a); c.known == nil {
		c.known = make(map[string]int32, maxCached/4)
	}
	if len(c.known) < maxCached {
		c.known[string(c.key)] = i
	}
	return i
}

func (t *authorTable) index(key []byte, a author) int32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	i, ok := t.indexes[string(key)]
	if !ok {
		if t.indexes == nil {
			t.indexes = map[string]int32{}
		}
		i = int32(len(t.list))
		t.list, t.indexes[string(key)] = append(t.list, a), i
	}
	return i
}
