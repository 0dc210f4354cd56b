package study

import (
	"errors"
	"fmt"
	"net/http"
)

// limitWaits is how often a cell waits for a provider's limit to lift before the
// run stops. With the default backoff that is just over a minute in all.
const limitWaits = 6

// isLimit reports whether the account is refused only for the time being, as by a rate limit.
func (e *CallError) isLimit() bool { return e.Refused && e.Temporary && !e.Transport }

// isOutage reports whether the provider said that the fault is its own, and may pass.
func (e *CallError) isOutage() bool { return e.Temporary && e.Status >= http.StatusInternalServerError }

// applyStopRules decides whether an attempt's ending stops the run.
// IsRetried says whether its cell is to have another attempt.
func (r *runner) applyStopRules(j *job, a *attempt, isRetried bool) {
	_, index := r.place(j.cell)
	arm, name, fault := &r.arms[index], r.Protocol.Arms[index].Name, a.fault()
	arm.transportErrors++
	if !fault.Transport {
		arm.transportErrors = 0
	}
	// An outage is counted in cells and not in attempts, since one prompt may break the provider every time.
	if !fault.isOutage() {
		arm.lostToOutage = 0
	} else if !isRetried {
		arm.lostToOutage++
	}
	most := r.Protocol.Limits.TransportErrors
	spent, isOverBudget := errors.AsType[overBudget](a.err)
	switch {
	case r.stop != nil:
	case isOverBudget:
		r.stop = spent.error
	case fault.isLimit():
		r.stop = fmt.Errorf("arm %s has reached a limit of its provider (%w). No cell is used up, so run again later", name, fault)
	case fault.Refused:
		r.stop = fmt.Errorf("arm %s was refused: %w. No cell is used up, so check the key, the account and the server, and run again", name, fault)
	case arm.transportErrors >= most:
		r.stop = fmt.Errorf("transport errors: arm %s had %d in a row, the last being %w", name, arm.transportErrors, fault)
	case arm.lostToOutage >= most:
		r.stop = fmt.Errorf("the provider of arm %s seems to be down, since %d cells in a row failed (%w). The other cells are kept, so run again later",
			name, arm.lostToOutage, fault)
	}
	r.paused = r.paused || fault.Refused || arm.lostToOutage >= most
}
