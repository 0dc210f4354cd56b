// Package hubverse reads the configuration of a forecast hub, in versions 3 to 6
// of the hubverse's schema, and says which question a set of task IDs asks.
package hubverse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
)

// TasksFile is the file by which a folder is known to be a hub.
const TasksFile = "hub-config/tasks.json"

const (
	maxConfig  = 16 << 20
	maxTaskIDs = 100
	// roundID is the task ID under which a round goes that no column names.
	roundID = "round_id"
)

// A Hub is a hub's configuration.
type Hub struct {
	// TaskIDs holds the names of the columns that say what is forecast, in order.
	TaskIDs []string
	// DateID names the one that holds the day observed, if any does.
	DateID string
	// OutputFolder holds a folder of forecasts for each model.
	OutputFolder string

	zone   *time.Location
	rounds []round
	listed []listing // by task ID
}

type round struct {
	FromVariable bool        `json:"round_id_from_variable"`
	ID           string      `json:"round_id"`
	Tasks        []modelTask `json:"model_tasks"`
	Due          struct {
		RelativeTo string `json:"relative_to"`
		End        scalar `json:"end"`
	} `json:"submissions_due"`
}

type modelTask struct {
	TaskIDs     map[string]choices `json:"task_ids"`
	OutputTypes map[string]struct {
		IDs choices `json:"output_type_id"`
	} `json:"output_type"`
	Targets []target `json:"target_metadata"`
}

type target struct {
	Name        string            `json:"target_name"`
	Units       string            `json:"target_units"`
	Type        string            `json:"target_type"`
	Description string            `json:"description"`
	Keys        map[string]scalar `json:"target_keys"`
}

type choices struct {
	Required []scalar `json:"required"`
	Optional []scalar `json:"optional"`
}

func (c choices) all() (texts []string) {
	for _, s := range slices.Concat(c.Required, c.Optional) {
		if s.text != "" && s.text != "NA" {
			texts = append(texts, s.text)
		}
	}
	return texts
}

// A scalar is a JSON value as a table would spell it.
type scalar struct {
	text     string
	isNumber bool
}

func (s *scalar) UnmarshalJSON(data []byte) error {
	if x, err := strconv.ParseFloat(string(data), 64); err == nil {
		*s = scalar{text: cell.Format(x, 64), isNumber: true}
		return nil
	}
	if string(data) == "true" || string(data) == "false" {
		s.text = string(data)
		return nil
	}
	return json.Unmarshal(data, &s.text)
}

var schemaVersion = regexp.MustCompile(`/v(\d+)\.`)

// Open reads the configuration in a hub's folder.
func Open(folder fs.FS) (*Hub, error) {
	var tasks struct {
		Schema string  `json:"schema_version"`
		Rounds []round `json:"rounds"`
	}
	var admin struct {
		Zone   string `json:"timezone"`
		Output string `json:"model_output_dir"`
	}
	var targets struct {
		DateID string `json:"date_col"`
	}
	err := cmp.Or(read(folder, TasksFile, &tasks), read(folder, "hub-config/admin.json", &admin), read(folder, "hub-config/target-data.json", &targets))
	if err != nil {
		return nil, err
	}
	if version := schemaVersion.FindStringSubmatch(tasks.Schema); version == nil || !slices.Contains([]string{"3", "4", "5", "6"}, version[1]) {
		return nil, fmt.Errorf("%s has the schema %.200q, and versions 3 to 6 can be read", TasksFile, tasks.Schema)
	}
	h := &Hub{rounds: tasks.Rounds, OutputFolder: cmp.Or(admin.Output, "model-output")}
	if h.zone, err = time.LoadLocation(admin.Zone); err != nil {
		return nil, fmt.Errorf("hub-config/admin.json: %w", err)
	}
	h.listTaskIDs()
	if n := len(h.TaskIDs); n == 0 || n > maxTaskIDs {
		return nil, fmt.Errorf("%s has %d task IDs, and a hub may have from 1 to %d", TasksFile, n, maxTaskIDs)
	}
	for _, name := range []string{targets.DateID, "target_end_date", "target_date"} {
		if h.DateID == "" && slices.Contains(h.TaskIDs, name) {
			h.DateID = name
		}
	}
	return h, nil
}

// read leaves the value as it is if the file is absent.
func read[T any](folder fs.FS, name string, into *T) error {
	info, err := fs.Stat(folder, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular() || info.Size() > maxConfig:
		return fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxConfig>>20)
	}
	text, err := fs.ReadFile(folder, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (h *Hub) listTaskIDs() {
	listings, tasks := map[string]*listing{}, 0
	for _, r := range h.rounds {
		if !r.FromVariable {
			listings[roundID] = new(listing)
		}
		for _, task := range r.Tasks {
			tasks++
			for name, own := range task.TaskIDs {
				if listings[name] == nil {
					listings[name] = new(listing)
				}
				listings[name].add(own)
			}
		}
	}
	h.TaskIDs = slices.Sorted(maps.Keys(listings))
	for _, name := range h.TaskIDs {
		listings[name].isNeeded = listings[name].tasks == tasks
		h.listed = append(h.listed, *listings[name])
	}
}
