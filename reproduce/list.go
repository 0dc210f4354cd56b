package reproduce

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Listing is a saved result, with its names and what the log has had since.
type Listing struct {
	ID       record.ID `json:"id"`
	Method   string    `json:"method"`
	Recorded time.Time `json:"recorded"`
	// Names lead to this result now. FormerNames once did, and now lead to a newer one.
	Names       []string `json:"names"`
	FormerNames []string `json:"former_names"`
	// Description says in words what was asked, and whether the result is confirmatory.
	Description string `json:"description"`

	// Stale says that the result's request would give other figures on the log as it now stands.
	Stale bool `json:"stale"`
	// Undecided is set if staleness cannot be told, as when the rule was not given. It says why.
	Undecided string `json:"undecided,omitempty"`

	InputsAfter      int `json:"inputs_after"`
	CorrectionsAfter int `json:"corrections_after"`
}

// List returns the saved results, in the order of the log. To tell which are
// stale, it runs each different request once on the whole log. The time now
// decides whether a plan's date for the analysis has come.
func List(ctx context.Context, log store.Snapshot, now time.Time, own ...rules.Rule) ([]Listing, error) {
	namings, err := log.Namings(ctx)
	if err != nil {
		return nil, err
	}
	later, err := readLater(ctx, log, 0)
	if err != nil {
		return nil, err
	}
	listings := []Listing{}
	var today analysis.Today
	var progress overall
	for entry, err := range log.Scan(ctx, store.Query{Kinds: []record.Kind{record.KindResult}}) {
		if err != nil {
			return nil, err
		}
		if isNaming(entry) {
			continue
		}
		r, err := entry.Record()
		if err != nil {
			return nil, err
		}
		result, _ := r.(record.Result)
		l := Listing{ID: entry.ID, Method: result.Method, Recorded: entry.Recorded, Names: []string{}, FormerNames: []string{}}
		l.InputsAfter, l.CorrectionsAfter = later.after(result.Prefix)
		if err := l.describe(progress.at(ctx, "looking for stale results", entry.Position, log.Size()), log, now, result, &today, own); err != nil {
			return nil, err
		}
		listings = append(listings, l)
	}
	byID := map[record.ID]*Listing{}
	for i := range listings {
		byID[listings[i].ID] = &listings[i]
	}
	addNames(byID, namings)
	return listings, nil
}

func (l *Listing) describe(ctx context.Context, log store.Snapshot, now time.Time, saved record.Result, today *analysis.Today, own []rules.Rule) error {
	l.Description = "a result of " + saved.Method
	if isRanking(saved.Method) {
		ranked, _ := record.ReadBody[map[string]any](saved.Parameters) // If it is malformed, reproducing it says so.
		l.Description = fmt.Sprint("the ranking of ", ranked["date"])
		return nil // A ranking describes one day, so it never goes stale.
	}
	request, _, err := analysis.RequestOf(log, saved, own...)
	if err != nil {
		l.Undecided = "its method or its rule is not at hand"
		return nil
	}
	l.Description = request.String()
	if figures, _ := record.ReadBody[map[string]json.RawMessage](saved.Figures); string(figures["confirmatory"]) == "true" {
		l.Description += ", confirmatory"
	}
	l.Stale, err = today.Differs(ctx, log, now, request, saved)
	return err
}

func isNaming(entry store.Entry) bool { return record.TypeOf(entry.Data) == store.NamingMethod }

func addNames(byID map[record.ID]*Listing, namings []store.Naming) {
	seen := map[string]bool{}
	for _, naming := range slices.Backward(namings) {
		switch l := byID[naming.Result]; {
		case l == nil || slices.Contains(l.Names, naming.Name) || slices.Contains(l.FormerNames, naming.Name):
		case seen[naming.Name]:
			l.FormerNames = append(l.FormerNames, naming.Name)
		default:
			l.Names = append(l.Names, naming.Name)
		}
		seen[naming.Name] = true
	}
}
