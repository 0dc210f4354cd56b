package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// The types of document. Each is found by its key, so no reader needs an index in memory.
const (
	protocolType = "study-protocol-v1" // key: the name
	runType      = "study-run-v1"      // name#run, when a runner takes the study up
	stopType     = "study-stop-v1"     // name#run, if it ends early
	startType    = "study-attempt-v1"  // name#cell#attempt, before the call
	resultType   = "study-result-v1"   // name#cell#attempt, after it
	cellType     = "study-cell-v1"     // name#cell, when no more attempts will be made
)

// A plan is what the author of a study chose. The questions that it selected are in planBody.
type plan struct {
	Protocol Protocol               `json:"protocol"`
	Evidence map[string][]record.ID `json:"evidence,omitempty"` // by question
}

type planBody struct {
	plan
	Questions []pin `json:"questions"`
}

// A pin fixes a question for a study. Forecasts refer to Meaning, and the arms see the wording of Version.
type pin struct {
	Key     string    `json:"key"`
	Meaning record.ID `json:"id"`
	Version record.ID `json:"version"`
}

type startBody struct {
	Question string  `json:"question"`
	Arm      string  `json:"arm"`
	Reserved float64 `json:"reserved_usd"`
}

type resultBody struct {
	Error        string         `json:"error,omitempty"`
	Status       int            `json:"status,omitzero"`
	Interrupted  bool           `json:"interrupted,omitzero"`
	Refused      bool           `json:"refused,omitzero"`
	RetryAfter   time.Duration  `json:"retry_after_ns,omitzero"`
	Fallback     string         `json:"fallback,omitempty"`
	Rationale    string         `json:"rationale,omitempty"`
	Cost         float64        `json:"known_cost_usd"`
	CostKnown    bool           `json:"cost_complete"`
	CostComputed bool           `json:"cost_computed,omitzero"`
	Latency      *time.Duration `json:"latency_ns,omitempty"`
	Replies      []record.ID    `json:"replies,omitempty"`
}

// A noteBody ends a cell or a run.
type noteBody struct {
	State    State     `json:"state,omitempty"`
	Note     string    `json:"note,omitempty"`
	Forecast record.ID `json:"forecast,omitzero"`
}

func addDocument[T any](b *store.Batch, kind, key string, value T, references ...record.ID) error {
	body, err := record.NewBody(value)
	if err == nil {
		_, err = b.Add(record.Document{Type: kind, Key: key, References: references, Body: body})
	}
	return err
}

// original returns a document as it was first appended, since no correction may change a study.
func original(log store.Snapshot, kind, key string) (d record.Document, id record.ID, err error) {
	state, err := log.Current(record.SlotOf(record.Document{Type: kind, Key: key}))
	if err != nil || state.Value == nil {
		return d, id, err
	}
	if state.Newest == state.Meaning {
		d, _ = state.Value.(record.Document)
	} else {
		d, err = store.Load[record.Document](log, state.Meaning)
	}
	return d, state.Meaning, err
}

func readDocument[T any](log store.Snapshot, kind, key string) (value T, found bool, err error) {
	d, id, err := original(log, kind, key)
	if err != nil || id.IsZero() {
		return value, false, err
	}
	if value, err = record.ReadBody[T](d.Body); err != nil {
		err = fmt.Errorf("read %s %s: %w", kind, id.Short(), err)
	}
	return value, true, err
}

// A design is a registered study.
type design struct {
	planBody
	id     record.ID
	cutoff record.Time
}

func readDesign(log store.Snapshot, name string) (*design, error) {
	document, id, err := original(log, protocolType, name)
	if err != nil {
		return nil, err
	}
	if id.IsZero() {
		return nil, fmt.Errorf("no study is registered as %q: %w", name, store.ErrNotFound)
	}
	body, errBody := record.ReadBody[planBody](document.Body)
	entry, errEntry := log.Get(id)
	protocol, errProtocol := body.Protocol.normal()
	if err := cmp.Or(errBody, errEntry, errProtocol); err != nil {
		return nil, fmt.Errorf("read the protocol of %q: %w", name, err)
	}
	body.Protocol = protocol
	return &design{body, id, cmp.Or(protocol.Cutoff, record.At(entry.Recorded))}, nil
}

// Names returns the names of the studies in a log, oldest first.
func Names(ctx context.Context, log store.Snapshot) (names []string, err error) {
	for filed, err := range log.Documents(ctx, protocolType) {
		if err != nil {
			return nil, err
		}
		names = append(names, filed.Document.Key)
	}
	return names, nil
}

func (d *design) key(numbers ...int) string {
	key := d.Protocol.Name
	for _, n := range numbers {
		key += "#" + strconv.Itoa(n)
	}
	return key
}

func (d *design) cells() int { return len(d.Questions) * len(d.Protocol.Arms) }

// place returns a cell's question and the index of its arm. Each arm takes its turn to go first.
func (d *design) place(cell int) (pin, int) {
	arms := len(d.Protocol.Arms)
	return d.Questions[cell/arms], (cell/arms + cell%arms) % arms
}

func (d *design) task(log store.Snapshot, q pin) (Task, error) {
	task := Task{Cutoff: d.cutoff, Historical: d.Protocol.Mode == Historical}
	version, err := store.Load[record.Record](log, q.Version)
	if correction, ok := version.(record.Correction); ok {
		version = correction.Replacement
	}
	task.Question, _ = version.(record.Question)
	maps.DeleteFunc(task.Question.Tags, func(name, _ string) bool { return name != "category" })
	for _, id := range d.Evidence[q.Key] {
		evidence, errEvidence := store.Load[record.Evidence](log, id)
		task.Evidence = append(task.Evidence, evidence)
		err = cmp.Or(err, errEvidence)
	}
	return task, err
}
