package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// The types of document that bear on a conclusion. Other packages write them.
const (
	PlanType     = "plan-v1"
	stampType    = "time-stamp-v1"
	protocolType = "study-protocol-v1"
	cellType     = "study-cell-v1"
	filterType   = "import-filter-v1"
	scoresType   = "site-scores-v1"
)

// Documents holds what a log's documents say about its forecasts. Each is taken
// as it was first appended: no correction changes a plan, a study or a stamp.
type Documents struct {
	Plans   []store.Filed
	Filters []store.Filed // of imports that chose or derived their rows
	Studies []Study
	// SiteScores holds the scores that a tournament's own site gave, a question at a time.
	SiteScores []store.Filed

	stamps      []stamp            // by size, then time
	studyIssued map[record.ID]bool // the forecasts that the cells of studies issued
}

// A Study is what an evaluation needs of a registered protocol.
type Study struct {
	ID       record.ID `json:"-"`
	Recorded time.Time `json:"-"`
	Protocol struct {
		Name string `json:"name"` // the run of its forecasts
		Mode string `json:"mode"`
		Arms []struct {
			Name   string `json:"name"`
			Family string `json:"family"`
		} `json:"arms"`
	} `json:"protocol"`
	Questions []struct {
		Key     string    `json:"key"`
		Meaning record.ID `json:"id"`
	} `json:"questions"`
}

// ReadDocuments returns a log's documents without the rest of its ledger.
func ReadDocuments(ctx context.Context, log store.Snapshot) (Documents, error) {
	var d Documents
	err := d.readDocuments(ctx, log)
	return d, err
}

// read passes over a document that does not have its type's schema, since
// anyone can append one, and it must not stop every evaluation for ever.
func (d *Documents) readDocuments(ctx context.Context, log store.Snapshot) error {
	d.studyIssued = map[record.ID]bool{}
	for filed, err := range log.Documents(ctx, PlanType, stampType, protocolType, cellType, filterType, scoresType) {
		if err != nil {
			return err
		}
		switch filed.Document.Type {
		case PlanType:
			d.Plans = append(d.Plans, filed)
		case filterType:
			d.Filters = append(d.Filters, filed)
		case scoresType:
			d.SiteScores = append(d.SiteScores, filed)
		case stampType:
			if err := d.addStamp(log, filed); err != nil {
				return err
			}
		case protocolType:
			study := Study{ID: filed.Entry.ID, Recorded: filed.Entry.Recorded}
			if ReadSome(filed.Document.Body, &study) {
				d.Studies = append(d.Studies, study)
			}
		case cellType:
			for _, forecast := range filed.Document.References {
				d.studyIssued[forecast] = true
			}
		}
	}
	slices.SortFunc(d.stamps, func(a, b stamp) int { return cmp.Or(cmp.Compare(a.size, b.size), a.time.Compare(b.time)) })
	return nil
}

// ReadSome fills in the fields that a value has from a body, which may have
// others. It reports whether they fit.
func ReadSome[T any](body record.Body, value *T) bool {
	text, err := body.MarshalJSON()
	return err == nil && json.Unmarshal(text, value) == nil
}

// StudyIssued reports whether a cell of a study issued the forecast with this ID.
func (d *Documents) StudyIssued(id record.ID) bool { return d.studyIssued[id] }
