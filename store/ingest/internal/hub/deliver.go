package hub

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/record"
)

// filesAfterBad is how many more files are checked once the hub is sure to be refused.
const filesAfterBad = 20

// A delivery is what a hub has given the sink so far.
type delivery struct {
	// given holds the file of each forecast by the model in hand.
	given map[slot]string
	model string

	asked      map[record.ID]bool
	delivered  map[record.Slot]bool // by [reconcile.UntimedSlot], and only if the store has anything to compare
	hasBadFile map[string]bool      // by model
	sinceBad   int                  // counts files, from the first that is refused
	wasMet     map[record.Time]bool // whether any file met each deadline, if files have issue times
}

// Deliver parses files on every core, and stores them in order.
func (h *hub) Deliver() error {
	h.delivery = delivery{asked: map[record.ID]bool{}, delivered: map[record.Slot]bool{}, hasBadFile: map[string]bool{}, wasMet: map[record.Time]bool{}}
	if err := h.checkTimes(); err != nil {
		return err
	}
	progress := store.Progress{Task: "reading " + h.folder.Name, Total: int64(len(h.paths))}
	line := pipeline.New(h.readModelFile, func(s *modelFile) error {
		progress.Done++
		progress.Report(h.job.Context)
		if err := h.job.Context.Err(); err != nil {
			return err
		}
		return h.take(s)
	})
	for _, name := range h.paths {
		file := h.source(name)
		file.IfCorrecting = filepath.Join(h.folder.Name, name)
		h.job.Sink.Source(file)
		*line.Job() = modelFile{path: name}
		if err := line.Send(0); err != nil {
			return err
		}
	}
	if err := line.Flush(); err != nil {
		return err
	}
	if h.sinceBad > 0 {
		return report.ErrRefused
	}
	if err := h.observations.checkSetValues(); err != nil {
		return err
	}
	h.warnOfLateRounds()
	h.observations.warnIfUnmatched()
	h.observations.warnIfIncomplete()
	return h.deliverMetadata()
}

func (h *hub) take(s *modelFile) error {
	if h.sinceBad > filesAfterBad {
		h.job.Report.More = true
		return report.ErrRefused
	}
	if h.sinceBad > 0 {
		h.sinceBad++
	}
	if s.model != h.model || h.given == nil {
		h.model, h.given = s.model, map[slot]string{}
	}
	faults := s.found.Faults
	for _, f := range s.forecasts {
		if other, isRepeat := h.given[f.slot]; isRepeat && faults == nil {
			faults = append(faults, f.at.Faultf("%s has already given the %s forecast of %s", other, f.outputType, f.key))
		}
	}
	if faults != nil {
		h.hasBadFile[s.model] = true
		if h.job.SkipBadFiles {
			return h.skip(s, faults[0])
		}
		h.sinceBad = max(h.sinceBad, 1)
		faults[0].Err = fmt.Errorf("%w (%w goes on without this file)", faults[0].Err, option.SkipBadFiles)
		h.job.Report.More = h.job.Report.More || s.found.More
		return format.Each(faults, func(fault report.Fault) error { return h.job.Sink.Keep(fault.At, fault) })
	}
	h.job.Report.Rows += s.rows
	h.noteDeadline(s)
	if s.textThresholds > 0 {
		h.job.Report.Skipped["cdf whose thresholds are not numbers"] += s.textThresholds
	}
	for _, f := range s.forecasts {
		h.given[f.slot] = s.path
		if err := h.job.Sink.Keep(f.at, h.store(s, f)); err != nil {
			return err
		}
	}
	return nil
}

func (h *hub) noteDeadline(s *modelFile) {
	if h.times == nil || len(s.forecasts) == 0 {
		return
	}
	if deadline := h.config.Deadline(s.forecasts[0].task); !deadline.IsZero() {
		h.wasMet[deadline] = h.wasMet[deadline] || !s.issued.Earliest().After(deadline.Latest())
	}
}

// warnOfLateRounds tells of the rounds in which every file is late, as after an extension that the configuration does not show.
func (h *hub) warnOfLateRounds() {
	maps.DeleteFunc(h.wasMet, func(_ record.Time, wasMet bool) bool { return wasMet })
	if missed := slices.SortedFunc(maps.Keys(h.wasMet), record.Time.Compare); missed != nil {
		h.job.Report.Warnf("%s: rounds in which every file is late, so that none of their forecasts is scored: %d; the last of them closed at %s",
			h.folder.Name, len(missed), missed[len(missed)-1].Latest().Format("2006-01-02 15:04 MST"))
	}
}

// skip records a bad file with its first fault.
func (h *hub) skip(s *modelFile, fault report.Fault) error {
	h.job.Report.Skipped["bad file"]++
	h.job.Report.Warnf("skipped %w", fault)
	fault.At.File = s.path // Where the hub is kept is nobody else's business.
	// A file that cannot be read has no digest.
	digest, _ := h.source(s.path).Digest()
	skipped := imported.Filter{File: strings.ToValidUTF8(s.path, "?"), Digest: digest, Skipped: strings.ToValidUTF8(h.job.Report.Explain(fault), "?")}
	return h.job.Sink.Document(imported.FilterType, record.Sum([]byte(s.path+"\n"+digest)).String(), skipped)
}

func (h *hub) store(s *modelFile, f *forecast) (err error) {
	q := h.job.Sink.Named(f.key)
	if q == nil {
		if q, err = h.ask(f); err != nil {
			return err
		}
	}
	// A forecast cannot have used anything that came after it, so its issue time is its cutoff too.
	own := record.Forecast{Question: q.ID(), Forecaster: s.model, ForecasterType: record.Agent, IssuedAt: s.issued, Cutoff: s.issued, Output: f.output}
	if h.job.Sink.Before().Size() > 0 {
		h.asked[own.Question], h.delivered[reconcile.UntimedSlot(own)] = true, true
	}
	return h.job.Sink.Forecast(q, &own, "", f.at)
}

// ask finds a forecast's question, or creates it, and looks for its outcome. A stored
// question is left as it is, because hubs drop old seasons from their configuration.
func (h *hub) ask(f *forecast) (*reconcile.Question, error) {
	q, err := h.job.Sink.Find(f.key, f.at)
	if q == nil && err == nil {
		distribution, _ := f.output.(record.Distribution)
		q, err = h.job.Sink.Ask(h.config.Question(f.task, f.outputType, slices.Collect(maps.Keys(distribution))), f.at)
	}
	if err != nil {
		return nil, err
	}
	day := h.config.Day(f.task)
	said, isInScope := h.observations.of(subject{f.task, day}, f.outputType)
	switch {
	case said.Answer == nil && isInScope:
		q.LeaveBlank()
		return q, nil
	case said.Answer == nil:
		return q, nil
	case !q.HasPeriod(): // It has no day, or was stored by a release that could not tell its day.
	case h.times != nil:
		said.KnownAt = h.config.Settled(f.task)
	default:
		said.KnownAt = day
	}
	return q, q.Answer(said)
}
