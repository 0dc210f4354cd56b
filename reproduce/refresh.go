package reproduce

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Refreshed says what [Refresh] did about one name whose result was stale.
type Refreshed struct {
	Name   string    `json:"name"`
	Before record.ID `json:"before"`
	// After is the result that the name now leads to, and Changes says how it differs.
	After   record.ID            `json:"after,omitzero"`
	Changes *analysis.Difference `json:"changes,omitempty"`
	// Error says why the request could not be run again. The name has then not moved.
	Error string `json:"error,omitempty"`
}

// Refresh runs the request of each stale named result again, by today's methods, and
// moves the name to the new result. The old one stays in the log. If names are given,
// it looks only at those. The present time and the rules are as for [List].
func Refresh(ctx context.Context, book *store.Book, now time.Time, names []string, own ...rules.Rule) ([]Refreshed, error) {
	log := book.Snapshot()
	current, err := currentNames(ctx, log, names)
	if err != nil {
		return nil, err
	}
	refreshed := []Refreshed{}
	var today analysis.Today
	s := Checker{Rules: own}.On(log)
	var progress overall
	for i, naming := range current {
		ctx := progress.at(ctx, "refreshing", int64(i), int64(len(current)))
		saved, err := store.Load[record.Result](log, naming.Result)
		if err != nil {
			return refreshed, err
		}
		var l Listing
		if err := l.describe(ctx, log, now, saved, &today, own); err != nil {
			return refreshed, err
		}
		r := Refreshed{Name: naming.Name, Before: naming.Result}
		switch {
		case l.Undecided != "" && len(names) > 0:
			r.Error = l.Undecided
		case !l.Stale:
			continue
		default:
			if err := r.refresh(ctx, book, now, &today, s); err != nil {
				r.Error = err.Error()
			}
		}
		if err := ctx.Err(); err != nil {
			return refreshed, err
		}
		refreshed = append(refreshed, r)
	}
	return refreshed, nil
}

// currentNames returns the last naming of each wanted name, or of every name, in the order of the names.
func currentNames(ctx context.Context, log store.Snapshot, wanted []string) (current []store.Naming, _ error) {
	namings, err := log.Namings(ctx)
	if err != nil {
		return nil, err
	}
	last := map[string]store.Naming{}
	for _, naming := range namings {
		last[naming.Name] = naming
	}
	if len(wanted) == 0 {
		wanted = slices.Collect(maps.Keys(last))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(wanted))) {
		naming, found := last[name]
		if !found {
			return nil, fmt.Errorf("no result is named %q: %w", name, store.ErrNotFound)
		}
		current = append(current, naming)
	}
	return current, nil
}

func (r *Refreshed) refresh(ctx context.Context, book *store.Book, now time.Time, today *analysis.Today, s *Reproducer) error {
	if s.report == nil {
		s.report = today.Report
	}
	before, err := s.load(ctx, r.Before)
	if err != nil {
		return err
	}
	request, err := today.Request(ctx, s.log, now, before.Request)
	if err != nil {
		return err
	}
	after, err := request.Save(ctx, book, r.Name)
	if err != nil {
		return err
	}
	r.After = after.Saved.ID()
	changes, err := analysis.Diff(ctx, before, after)
	r.Changes = &changes
	return err
}
