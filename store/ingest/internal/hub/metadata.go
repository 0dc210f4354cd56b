package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// deliverMetadata records the tags of each model whose metadata has changed.
func (h *hub) deliverMetadata() error {
	before := h.job.Sink.Before()
	stored, err := imported.ReadForecasterTags(h.job.Context, before)
	if err != nil {
		return err
	}
	for _, model := range slices.Sorted(maps.Keys(h.models)) {
		tags, err := h.readMetadata(model)
		if err != nil {
			h.job.Report.Warnf("%s: the metadata of %s is not read: %v", h.folder.Name, model, err)
			continue
		}
		if maps.Equal(tags, stored[model]) {
			continue
		}
		key, content := fmt.Sprintf("%d/%s", before.Size(), model), imported.Forecaster{Name: model, Tags: tags}
		if len(stored) == 0 { // An earlier release may have imported the same files, and then nothing is to be appended.
			h.job.Sink.Origin(imported.ForecasterType, key, content)
			continue
		}
		if err := h.job.Sink.Document(imported.ForecasterType, key, content); err != nil {
			return err
		}
		h.job.Report.Notef("the metadata of %s is new or has changed, and is recorded", model)
	}
	return nil
}

// readMetadata returns the short values at the top of a model's file, if it has one.
// That leaves out its prose, and the list of its authors with their addresses.
func (h *hub) readMetadata(model string) (record.Tags, error) {
	const longest = 100
	name := path.Join("model-metadata", model)
	content, err := hubverse.ReadFile(h.root.FS(), name+".yml")
	if errors.Is(err, fs.ErrNotExist) {
		content, err = hubverse.ReadFile(h.root.FS(), name+".yaml")
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var fields map[string]yaml.Node
	if err := yaml.Unmarshal(content, &fields); err != nil {
		return nil, err
	}
	tags := record.Tags{}
	for key, node := range fields {
		value, truth := text.Tidy(node.Value), false
		if node.Kind != yaml.ScalarNode || node.Tag == "!!null" || value == "" || max(len(key), len(value)) > longest {
			continue
		}
		if node.Decode(&truth) == nil { // Teams write True, TRUE and yes.
			value = strconv.FormatBool(truth)
		}
		tags[key] = value
	}
	return tags, nil
}
