package reproduce

import (
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Listing is a saved result, with its names and what the log has had since.
type Listing struct {
	ID       record.ID `json:"id"`
	Method   string    `json:"method"`
	Recorded time.Time `json:"recorded"`
	// Names lead to it now, and FormerNames have moved on.
	Names       []string `json:"names"`
	FormerNames []string `json:"former_names"`
	// Stale says that the log has been corrected since the prefix that it pins.
	Stale            bool `json:"stale"`
	InputsAfter      int  `json:"inputs_after"`
	CorrectionsAfter int  `json:"corrections_after"`
}

// List returns the saved results, in the order of the log. It computes none of them again.
func List(ctx context.Context, log store.Snapshot) ([]Listing, error) {
	namings, err := log.Namings(ctx)
	if err != nil {
		return nil, err
	}
	listings := []Listing{}
	var pinned, corrections, derived []int64
	kinds := []record.Kind{record.KindResult, record.KindBlock, record.KindCorrection}
	for entry, err := range log.Scan(ctx, store.Query{Kinds: kinds}) {
		if err != nil {
			return nil, err
		}
		if entry.Kind() == record.KindCorrection {
			corrections = append(corrections, entry.Position)
			continue
		}
		derived = append(derived, entry.Position)
		if entry.Kind() == record.KindBlock || isNaming(entry) {
			continue
		}
		r, err := entry.Record()
		if err != nil {
			return nil, err
		}
		result, _ := r.(record.Result)
		pinned = append(pinned, result.Prefix.Size)
		listings = append(listings, Listing{ID: entry.ID, Method: result.Method, Recorded: entry.Recorded, Names: []string{}, FormerNames: []string{}})
	}
	byID := map[record.ID]*Listing{}
	for i := range listings {
		l := &listings[i]
		l.CorrectionsAfter = countFrom(corrections, pinned[i])
		l.InputsAfter = int(log.Size()-pinned[i]) - countFrom(derived, pinned[i])
		l.Stale = l.CorrectionsAfter > 0
		byID[l.ID] = l
	}
	addNames(byID, namings)
	return listings, nil
}

func isNaming(entry store.Entry) bool { return record.TypeOf(entry.Data) == store.NamingMethod }

func countFrom(positions []int64, from int64) int {
	before, _ := slices.BinarySearch(positions, from)
	return len(positions) - before
}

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
