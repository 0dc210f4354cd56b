package hub

import (
	"cmp"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/record"
)

// This file compares the hub with the forecasts that earlier imports of it have stored.

// isOwn reports whether a stored forecast is as a hub's are, and is on one of this
// hub's questions. If no file has the question now, it must be by one of the hub's models.
func (h *hub) isOwn(f *record.Forecast) (bool, error) {
	switch {
	case f.ForecasterType != record.Agent || cmp.Or(f.Family, f.Run, f.Sample, f.Condition) != "":
		return false, nil
	case h.asked[f.Question]:
		return true, nil
	case !h.models[f.Forecaster]:
		return false, nil
	}
	state, err := h.job.Sink.Before().StateUnder(f.Question)
	q, _ := state.Value.(record.Question)
	return h.config.Asks(&q), err
}

// checkTimes refuses to add issue times to a store that has the hub without them, or
// the reverse. The time is part of a forecast's identity, so each would be there twice.
func (h *hub) checkTimes() error {
	for f, err := range h.job.Sink.Unmet() {
		if err != nil {
			return err
		}
		isOwn, err := h.isOwn(f)
		switch isTimed := !f.IssuedAt.IsZero(); {
		case err != nil:
			return err
		case !isOwn:
		case isTimed == (h.times != nil):
			return nil
		case isTimed:
			return h.folder.Faultf("the store has this hub's forecasts with issue times, and would count each twice: give %w", option.HubHistory)
		default:
			return h.folder.Faultf("the store has this hub's forecasts with no issue times, and would count each twice: %w needs a new store", option.HubHistory)
		}
	}
	return nil
}

// findVanished looks for stored forecasts that the hub no longer has in any version.
func (h *hub) findVanished() error {
	var gone []record.Slot
	for f, err := range h.job.Sink.Unmet() {
		if err != nil {
			return err
		}
		if h.hasBadFile[f.Forecaster] || h.delivered[reconcile.UntimedSlot(*f)] {
			continue
		}
		if isOwn, err := h.isOwn(f); err != nil {
			return err
		} else if isOwn {
			gone = append(gone, record.SlotOf(*f))
		}
	}
	return h.job.Sink.Vanished(h.folder.Name, gone, len(h.delivered))
}
