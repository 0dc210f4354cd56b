package study

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// State is where a cell stands.
type State string

// The states.
const (
	Issued       State = "issued"
	Abstained    State = "abstained"
	Failed       State = "failed"
	NotAttempted State = "not_attempted"
	Unfinished   State = "unfinished" // under way, or left by a run that was interrupted
)

// A Cell is one arm's work on one question.
type Cell struct {
	Question string    `json:"question"`
	Arm      string    `json:"arm"`
	State    State     `json:"state"`
	Forecast record.ID `json:"forecast,omitzero"`
	// Note is the error, or the reason for an abstention, a fallback or no attempt.
	Note     string         `json:"note,omitempty"`
	Attempts int            `json:"attempts"`
	Errors   []string       `json:"errors,omitempty"` // of each attempt that failed
	Cost     *float64       `json:"cost_usd"`         // nil unless every attempt's is known
	Latency  *time.Duration `json:"latency_ns"`       // the sum over the attempts, or nil if any is unknown
}

// A Tally accounts for the cells of one arm, or of all.
type Tally struct {
	Arm          string `json:"arm,omitempty"`
	Cells        int    `json:"cells"` // the sum of the next five
	Issued       int    `json:"issued"`
	Abstained    int    `json:"abstained"`
	Failed       int    `json:"failed"`
	NotAttempted int    `json:"not_attempted"`
	Unfinished   int    `json:"unfinished"`

	Fallbacks    int     `json:"fallbacks"` // among the issued
	Attempts     int     `json:"attempts"`
	Interrupted  int     `json:"interrupted"`            // attempts that a signal or a crash cut off
	Cost         float64 `json:"known_cost_usd"`         // the sum of the costs that are known
	CostUnknown  int     `json:"cost_unknown"`           // attempts whose cost is unknown
	CostComputed int     `json:"cost_computed,omitzero"` // attempts whose cost comes from a price in the protocol
}

// A Status says how far a study has come.
type Status struct {
	ID          record.ID `json:"id"`       // of the protocol's record
	Protocol    Protocol  `json:"protocol"` // with its defaults, and without its evidence
	Questions   int       `json:"questions"`
	Categorical int       `json:"categorical"` // how many of the questions are categorical
	Total       Tally     `json:"total"`
	Arms        []Tally   `json:"arms"`
	Remaining   int       `json:"remaining"`   // cells that another run would take up
	Charged     float64   `json:"charged_usd"` // to the budget: known costs, and reserves for the rest
	Runs        int       `json:"runs"`
	Stopped     string    `json:"stopped,omitempty"` // why the last run ended early
	// Foreign counts the forecasts that use the study's run and an arm's name, but that the study did not make.
	Foreign int `json:"foreign_rows,omitzero"`
}

// ReadStatus accounts for every cell of a study. If each is not nil, it is called
// with every cell in turn. For an unknown name the error is [store.ErrNotFound].
func ReadStatus(ctx context.Context, log store.Snapshot, name string, each func(Cell)) (Status, error) {
	d, err := readDesign(log, name)
	if err != nil {
		return Status{}, err
	}
	own := map[record.ID]bool{}
	s, err := d.status(ctx, log, func(h *history) {
		own[h.end.Forecast] = true
		if each != nil {
			each(d.describe(h))
		}
	})
	if err == nil {
		s.Foreign, err = d.countForeign(ctx, log, own)
	}
	return s, err
}

func (d *design) countForeign(ctx context.Context, log store.Snapshot, own map[record.ID]bool) (n int, err error) {
	var f record.Forecast
	isArm := func(a Arm) bool { return a.Name == f.Forecaster }
	for entry, err := range log.Scan(ctx, store.Query{Kinds: []record.Kind{record.KindForecast}}) {
		if err == nil {
			err = record.DecodeAs(entry.Data, &f)
		}
		if err != nil {
			return 0, err
		}
		count(&n, f.Run == d.Protocol.Name && !own[entry.ID] && slices.ContainsFunc(d.Protocol.Arms, isArm))
	}
	return n, nil
}

func (d *design) status(ctx context.Context, log store.Snapshot, each func(*history)) (Status, error) {
	s := Status{ID: d.id, Protocol: d.Protocol, Questions: len(d.Questions)}
	for _, arm := range d.Protocol.Arms {
		s.Arms = append(s.Arms, Tally{Arm: arm.Name})
	}
	var charged nanos
	for cell := range d.cells() {
		h, err := d.history(log, cell)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Status{}, err
		}
		_, arm := d.place(cell)
		s.Total.add(h)
		s.Arms[arm].add(h)
		count(&s.Remaining, h.end.State == "")
		charged += h.charged()
		each(h)
	}
	s.Charged = charged.dollars()
	for _, q := range d.Questions {
		state, err := log.StateUnder(q.Meaning)
		if err != nil {
			return Status{}, err
		}
		question, _ := state.Value.(record.Question)
		count(&s.Categorical, question.Type == record.Categorical)
	}
	for {
		later, err := d.hasRun(log, s.Runs+1)
		if err != nil {
			return Status{}, err
		}
		if !later {
			stop, _, err := readDocument[noteBody](log, stopType, d.key(s.Runs))
			s.Stopped = stop.Note
			return s, err
		}
		s.Runs++
	}
}

func (d *design) hasRun(log store.Snapshot, run int) (bool, error) {
	_, id, err := original(log, runType, d.key(run))
	return !id.IsZero(), err
}

func (d *design) describe(h *history) Cell {
	q, arm := d.place(h.cell)
	c := Cell{Question: q.Key, Arm: d.Protocol.Arms[arm].Name, State: h.state(), Forecast: h.end.Forecast, Note: h.end.Note, Attempts: len(h.reserves)}
	c.Cost, c.Latency = h.totals()
	for _, result := range h.results {
		if result.Error != "" {
			c.Errors = append(c.Errors, result.Error)
		}
	}
	return c
}

func (t *Tally) add(h *history) {
	state := h.state()
	t.Cells++
	count(&t.Issued, state == Issued)
	count(&t.Abstained, state == Abstained)
	count(&t.Failed, state == Failed)
	count(&t.NotAttempted, state == NotAttempted)
	count(&t.Unfinished, state == Unfinished)
	count(&t.CostUnknown, h.inFlight())
	t.Attempts += len(h.reserves)
	for _, result := range h.results {
		t.Cost = (inNanos(t.Cost) + inNanos(result.Cost)).dollars()
		count(&t.CostUnknown, !result.CostKnown)
		count(&t.CostComputed, result.CostComputed)
		count(&t.Interrupted, result.Interrupted)
		count(&t.Fallbacks, result.Fallback != "")
	}
}

func count(n *int, condition bool) {
	if condition {
		*n++
	}
}
