package study

import (
	"time"

	"github.com/scorebook/scorebook/store"
)

// A history is all that the log holds on one cell.
type history struct {
	cell     int
	reserves []nanos      // one for each attempt begun
	results  []resultBody // one for each attempt ended
	end      noteBody     // zero until the cell is closed
}

func (d *design) history(log store.Snapshot, cell int) (h *history, err error) {
	h = &history{cell: cell}
	if h.end, _, err = readDocument[noteBody](log, cellType, d.key(cell)); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		start, found, err := readDocument[startBody](log, startType, d.key(cell, attempt))
		if !found || err != nil {
			return h, err
		}
		h.reserves = append(h.reserves, inNanos(start.Reserved))
		result, found, err := readDocument[resultBody](log, resultType, d.key(cell, attempt))
		if !found || err != nil {
			return h, err
		}
		h.results = append(h.results, result)
	}
}

func (h *history) inFlight() bool { return len(h.results) < len(h.reserves) }

// attempts counts those that have ended and were not refused. Only they use up the cell.
func (h *history) attempts() (n int) {
	for _, result := range h.results {
		count(&n, !result.Refused)
	}
	return n
}

func (h *history) state() State {
	switch {
	case h.end.State != "":
		return h.end.State
	case h.inFlight() || h.attempts() > 0:
		return Unfinished
	}
	return NotAttempted
}

// charged returns what the cell has taken from the budget.
func (h *history) charged() (sum nanos) {
	for i, charge := range h.reserves {
		if i < len(h.results) {
			if known := inNanos(h.results[i].Cost); h.results[i].CostKnown || known > charge {
				charge = known
			}
		}
		sum += charge
	}
	return sum
}

// totals returns the cell's cost and latency, each nil if any part of it is unknown.
func (h *history) totals() (cost *float64, latency *time.Duration) {
	if h.inFlight() || len(h.results) == 0 {
		return nil, nil
	}
	cost, latency = new(0.0), new(time.Duration)
	for _, result := range h.results {
		if cost != nil && result.CostKnown {
			*cost += result.Cost
		} else {
			cost = nil
		}
		if latency != nil && result.Latency != nil {
			*latency += *result.Latency
		} else {
			latency = nil
		}
	}
	return cost, latency
}
