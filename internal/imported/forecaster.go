package imported

import (
	"context"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// ForecasterType is the type of a document whose body is a [Forecaster].
const ForecasterType = "forecaster-tags-v1"

// A Forecaster holds what a source says about a forecaster, such as a model's metadata in a hub.
// It is kept apart from the forecasts, so that a change to it does not correct any of them.
type Forecaster struct {
	Name string      `json:"forecaster"`
	Tags record.Tags `json:"tags"`
}

// ForecasterTags holds the newest tags of each forecaster, by its name.
type ForecasterTags map[string]record.Tags

// ReadForecasterTags returns the tags of a log's forecasters.
func ReadForecasterTags(ctx context.Context, log store.Snapshot) (ForecasterTags, error) {
	all := ForecasterTags{}
	for filed, err := range log.Documents(ctx, ForecasterType) {
		if err != nil {
			return nil, err
		}
		all.Add(filed)
	}
	return all, nil
}

// Add takes in a document. It passes over one that lacks the schema, since anyone can append one.
func (all ForecasterTags) Add(filed store.Filed) {
	if f, err := record.ReadBody[Forecaster](filed.Document.Body); err == nil {
		all[f.Name] = f.Tags
	}
}
