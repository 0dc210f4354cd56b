package imported

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Sources say which files an import read. They describe only the records that were written
// with them. Nobody has checked them, so no grade of evidence depends on them.
type Sources struct {
	Files []File `json:"files"`
	// Date is when the source published the files, if the importer said.
	Date record.Time `json:"source_date,omitzero"`
	// Vintage is the date up to which a hub's time series was taken, if one was given.
	Vintage record.Time `json:"vintage,omitzero"`
	// Merged holds the source dates of corrections that came from another log, by their IDs here.
	Merged map[record.ID]record.Time `json:"merged_source_dates,omitempty"`
}

// A File is a file's name and the BLAKE3 hash of its bytes. The name has no folder, except within a hub.
type File struct {
	Name   string `json:"file"`
	Digest string `json:"digest"`
	// IsTargetData says that it gave a hub's outcomes, and Layout how its columns were taken, as in "column observation=value".
	IsTargetData bool     `json:"target_data,omitzero"`
	Layout       []string `json:"layout,omitempty"`
}

// SourcesByWrite holds sources by the time of their write, in Unix microseconds.
type SourcesByWrite map[int64]Sources

// ReadSources returns the sources of every import in a log.
func ReadSources(ctx context.Context, log store.Snapshot) (SourcesByWrite, error) {
	all := SourcesByWrite{}
	for filed, err := range log.Documents(ctx, SourcesType) {
		if err != nil {
			return nil, err
		}
		all.Add(filed)
	}
	return all, nil
}

// Add takes in a document. It passes over one that lacks the schema, since anyone can append one.
func (all SourcesByWrite) Add(filed store.Filed) {
	sources, err := record.ReadBody[Sources](filed.Document.Body)
	if err != nil {
		return
	}
	write := filed.Entry.Recorded.UnixMicro()
	own := all[write]
	own.Files = append(own.Files, sources.Files...)
	own.Date, own.Vintage = cmp.Or(sources.Date, own.Date), cmp.Or(sources.Vintage, own.Vintage)
	if own.Merged == nil {
		own.Merged = sources.Merged
	} else {
		maps.Copy(own.Merged, sources.Merged)
	}
	all[write] = own
}

// Of returns the sources of a record, given the time of its write. They are the zero value if it has none.
func (all SourcesByWrite) Of(id record.ID, recorded time.Time) Sources {
	sources := all[recorded.UnixMicro()]
	sources.Date = cmp.Or(sources.Merged[id], sources.Date)
	sources.Merged = nil
	return sources
}
