// Package hubverse reads the configuration of a forecast hub, in versions 2 to 6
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
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/jsonc"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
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
	// DateOffset is added to a day that follows from a horizon. It is for the caller to set.
	DateOffset int

	dateHeader string   // in target data, if the hub says
	observable []string // the task IDs that say what is observed, if the hub says
	shares     []target // those whose values are from 0 to 1
	zone       *time.Location
	rounds     []round
	listed     []listing // by task ID

	editions  []edition              // oldest first, if the caller has given the hub's history
	deadlines map[string]record.Time // as the editions give them, by round and target
}

type tasksFile struct {
	Schema string  `json:"schema_version"`
	Rounds []round `json:"rounds"`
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
	Name        string               `json:"target_name"`
	TimeUnit    string               `json:"time_unit"`
	Units       string               `json:"target_units"`
	Type        string               `json:"target_type"`
	Description string               `json:"description"`
	Keys        map[string]oneOrMore `json:"target_keys"`
}

// oneOrMore is a value or, as schemas before the fourth allow, a list of them.
type oneOrMore []scalar

func (l *oneOrMore) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]scalar)(l))
}

type choices struct {
	required, optional []scalar
	all                []string // of both, but for those that stand for no value
}

func (c *choices) UnmarshalJSON(data []byte) error {
	var lists struct{ Required, Optional []scalar }
	err := json.Unmarshal(data, &lists)
	*c = choices{required: lists.Required, optional: lists.Optional}
	for _, s := range slices.Concat(c.required, c.optional) {
		if s.text != "" && s.text != "NA" {
			c.all = append(c.all, s.text)
		}
	}
	return err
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
	if json.Unmarshal(data, &s.text) != nil {
		return fmt.Errorf("%.80s stands where a text or a number belongs", data)
	}
	return nil
}

var schemaVersion = regexp.MustCompile(`(?:^|/)v(\d+)\.`)

// Open reads the configuration in a hub's folder.
func Open(folder fs.FS) (*Hub, error) {
	var tasks tasksFile
	var admin struct {
		Zone   string `json:"timezone"`
		Output string `json:"model_output_dir"`
	}
	var targets struct {
		DateID     string   `json:"date_col"`
		Observable []string `json:"observable_unit"`
	}
	err := cmp.Or(read(folder, TasksFile, &tasks), read(folder, "hub-config/admin.json", &admin), read(folder, "hub-config/target-data.json", &targets))
	if err != nil {
		return nil, err
	}
	if version := schemaVersion.FindStringSubmatch(tasks.Schema); version == nil || !slices.Contains([]string{"2", "3", "4", "5", "6"}, version[1]) {
		return nil, fmt.Errorf("%s has the schema %.200q, and versions 2 to 6 can be read", TasksFile, tasks.Schema)
	}
	h := &Hub{rounds: tasks.Rounds, dateHeader: targets.DateID, observable: targets.Observable, OutputFolder: cmp.Or(admin.Output, "model-output")}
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

// ReadFile returns one of a hub's small files.
func ReadFile(folder fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxConfig {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxConfig>>20)
	}
	return fs.ReadFile(folder, name)
}

// read leaves the value as it is if the file is absent.
func read[T any](folder fs.FS, name string, into *T) error {
	text, err := ReadFile(folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return decode(name, text, into)
}

// decode allows comments, as the hubverse's own tools do.
func decode[T any](name string, text []byte, into *T) error {
	text = jsonc.ToJSON(bytes.TrimPrefix(text, []byte("\ufeff")))
	err := json.Unmarshal(text, into)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		return fmt.Errorf("%s, line %d: %w", name, 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if kind, isKind := errors.AsType[*json.UnmarshalTypeError](err); isKind {
		return fmt.Errorf("%s: the schema allows no %s under %q", name, kind.Value, kind.Field)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (h *Hub) listTaskIDs() {
	listings, tasks, targetIDs := map[string]*listing{}, 0, []string{"target"}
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
			for _, t := range task.Targets {
				targetIDs = slices.AppendSeq(targetIDs, maps.Keys(t.Keys))
				isSame := func(other target) bool { return reflect.DeepEqual(other.Keys, t.Keys) }
				if (t.Type == "compositional" || t.Units == "proportion") && !slices.ContainsFunc(h.shares, isSame) {
					h.shares = append(h.shares, t)
				}
			}
		}
	}
	h.TaskIDs = slices.Sorted(maps.Keys(listings))
	for _, name := range h.TaskIDs {
		listings[name].isNeeded = listings[name].tasks == tasks
		listings[name].namesTarget = slices.Contains(targetIDs, name)
		h.listed = append(h.listed, *listings[name])
	}
}
