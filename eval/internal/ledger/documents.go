package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// The types of document that bear on a conclusion. Other packages write them.
const (
	PlanType     = "plan-v1"
	stampType    = "time-stamp-v1"
	protocolType = "study-protocol-v1"
	cellType     = "study-cell-v1"
)

// Documents holds what a log's documents say about its forecasts. Each is taken
// as it was first appended: no correction changes a plan, a study or a stamp.
type Documents struct {
	Plans   []store.Filed
	Filters []store.Filed // of imports that chose or derived their rows
	Studies []Study
	// SiteScores holds the scores that a tournament's own site gave, a question at a time.
	SiteScores []store.Filed
	// Merged holds the records of imports from other logs.
	Merged []imported.Log
	// Sources says which files each import read, and when they were published.
	Sources imported.SourcesByWrite
	// Forecasters holds the newest tags of each.
	Forecasters imported.ForecasterTags

	stamps      []stamp                     // by size, then time
	studyIssued map[record.ID]bool          // the forecasts that the cells of studies issued
	dates       map[record.ID]imported.Date // of the corrections that came from other logs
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

// documentTypes lists the types of document that [Documents] are made from.
var documentTypes = []string{
	PlanType, stampType, protocolType, cellType,
	imported.FilterType, imported.SiteScoresType, imported.DatesType, imported.LogType, imported.SourcesType, imported.ForecasterType,
}

// ReadDocuments reads a log's documents, and none of its other records.
func ReadDocuments(ctx context.Context, log store.Snapshot) (Documents, error) {
	var all []store.Filed
	for filed, err := range log.Documents(ctx, documentTypes...) {
		if err != nil {
			return Documents{}, err
		}
		all = append(all, filed)
	}
	return documentsOf(log, all)
}

// documentsOf takes a log's documents in order. It skips one whose body does not fit its type,
// since anyone can append such a document, and it must not stop every evaluation for ever.
func documentsOf(log store.Snapshot, all []store.Filed) (Documents, error) {
	d := Documents{
		Sources:     imported.SourcesByWrite{},
		Forecasters: imported.ForecasterTags{},
		studyIssued: map[record.ID]bool{},
		dates:       map[record.ID]imported.Date{},
	}
	for _, filed := range all {
		if err := d.add(log, filed); err != nil {
			return Documents{}, err
		}
	}
	slices.SortFunc(d.stamps, func(a, b stamp) int { return cmp.Or(cmp.Compare(a.size, b.size), a.time.Compare(b.time)) })
	return d, nil
}

func (d *Documents) add(log store.Snapshot, filed store.Filed) error {
	switch filed.Document.Type {
	case PlanType:
		d.Plans = append(d.Plans, filed)
	case imported.FilterType:
		d.Filters = append(d.Filters, filed)
	case imported.DatesType:
		return imported.ReadDates(log, filed, d.dates)
	case imported.SourcesType:
		d.Sources.Add(filed)
	case imported.ForecasterType:
		d.Forecasters.Add(filed)
	case imported.SiteScoresType:
		d.SiteScores = append(d.SiteScores, filed)
	case imported.LogType:
		if other := (imported.Log{}); ReadSome(filed.Document.Body, &other) {
			d.Merged = append(d.Merged, other)
		}
	case stampType:
		return d.addStamp(log, filed)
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
