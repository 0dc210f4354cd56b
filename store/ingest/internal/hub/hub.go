// Package hub reads a forecast hub: a folder in the hubverse's layout.
package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Limits on a hub. A season of a large one has 1,700 files, of up to 10 MiB.
const (
	maxFiles    = 100_000
	maxFileSize = 512 << 20
)

// Take is the [format.Format] of hubs.
func Take(job *format.Job, files []*source.File) ([]*source.File, error) {
	rest, err := job.Offer(files, func(f *source.File) (format.Reader, error) {
		if !f.Holds(hubverse.TasksFile) {
			return nil, nil
		}
		job.Report.Hubs++
		return open(job, f)
	})
	if err == nil && job.TargetData != nil && (len(files) > 1 || len(rest) > 0) {
		err = files[0].Faultf("%w goes with one hub, and no other file", option.TargetData)
	}
	return rest, err
}

// A hub is one folder. Its files are other people's, so it follows no link out of the folder.
type hub struct {
	job     *format.Job
	folder  *source.File
	root    *os.Root
	config  *hubverse.Hub
	headers map[string]source.Name // by their bare forms

	paths        []string // of the forecasts, each model's together
	models       map[string]bool
	times        map[string]time.Time // by path; nil unless the options give issue times
	observations *observations
	delivery
}

// A slot is what a model may forecast once.
type slot struct{ key, outputType string }

func open(job *format.Job, folder *source.File) (_ *hub, err error) {
	h := &hub{job: job, folder: folder, headers: map[string]source.Name{}, models: map[string]bool{}}
	if h.root, err = os.OpenRoot(folder.Name); err != nil {
		return nil, err
	}
	job.CloseLater(h.root)
	if h.config, err = hubverse.Open(h.root.FS()); err != nil {
		return nil, folder.Faultf("%w", err)
	}
	for _, header := range slices.Concat(h.config.TaskIDs, outputHeaders, targetHeaders, h.config.DateHeaders(), slices.Collect(maps.Values(job.Columns))) {
		h.headers[text.Bare(header)] = source.Central
	}
	if err := h.takeOptions(); err != nil {
		return nil, folder.Faultf("%w", err)
	}
	var others []string
	if h.paths, others, err = h.list(path.Clean(h.config.OutputFolder)); err != nil {
		return nil, folder.Faultf("%w", err)
	}
	slices.SortStableFunc(h.paths, compareNames)
	if others != nil {
		job.Report.Notef("%s: files that are no tables of forecasts are passed over: %d, such as %s", folder.Name, len(others), others[0])
	}
	for _, name := range h.paths {
		if model, isInFolder := h.modelOf(name); isInFolder {
			h.models[model] = true
		}
	}
	job.Finally(h.findVanished)
	return h, nil
}

// compareNames puts a file before any whose name only adds to its own, as "2025-01-04-m.csv"
// comes before "2025-01-04-m-old.csv". If the two repeat a forecast, it is the second that is bad.
func compareNames(a, b string) int {
	parts := func(name string) []string { return strings.Split(strings.TrimSuffix(name, path.Ext(name)), "/") }
	return slices.Compare(parts(a), parts(b))
}

func (h *hub) takeOptions() error {
	job := h.job
	job.Unused.Use(option.Vintage, option.SkipBadFiles, option.Encoding, option.Decimal, option.TargetData, option.HubHistory, option.DateOffset)
	if job.TargetData != nil {
		job.Unused.Use(h.columnOptions()...)
	}
	if h.config.DateOffset = job.DateOffset; job.DateOffset != 0 && !h.config.DerivesDays() {
		return fmt.Errorf("%w is only for a hub in which the day observed follows from the horizon", option.DateOffset)
	}
	if job.HubHistory == nil {
		return nil
	}
	history, err := job.HubHistory(job.Context, h.folder.Name)
	if err != nil {
		return fmt.Errorf("%w: %w", option.HubHistory, err)
	}
	h.times = maps.Collect(maps.All(history.IssueTimes)) // This is never nil.
	h.config.SetHistory(history.Tasks)
	return nil
}

func (h *hub) modelOf(name string) (model string, isInFolder bool) {
	model, _, isInFolder = strings.Cut(text.Tidy(strings.TrimPrefix(name, path.Clean(h.config.OutputFolder)+"/")), "/")
	return model, isInFolder
}

// isTable reports whether a file's name is that of a table. It accepts formats that a hub may not
// hold, so that a forecast in a wrong format is refused, and not passed over.
func isTable(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	if extension == "" {
		return unicode.IsDigit(rune(name[0])) // A round's date begins it.
	}
	return slices.Contains([]string{".csv", ".tsv", ".parquet", ".pqt", ".pq", ".arrow", ".feather", ".xlsx", ".xls", ".gz", ".zip", ".zst"}, extension)
}

// list returns the tables under a folder, and the other files but for hidden ones and documents.
func (h *hub) list(folder string) (tables, others []string, err error) {
	err = fs.WalkDir(h.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir(), strings.HasPrefix(entry.Name(), "."), slices.Contains([]string{".md", ".txt", ".yml", ".yaml"}, path.Ext(name)):
		case len(tables)+len(others) == maxFiles:
			return errors.New(folder + " holds over the limit of 100,000 files")
		case isTable(entry.Name()) || entry.Type() == fs.ModeSymlink:
			tables = append(tables, name)
		default:
			others = append(others, name)
		}
		return nil
	})
	return tables, others, err
}

// read calls parse with the layout of one of the hub's files. Whatever goes wrong is a fault of that file, and is kept in found.
func (h *hub) read(name string, found *report.Report, parse func(layout) error) {
	f, err := h.openMember(name)
	if f != nil {
		defer f.Close()
	}
	if err == nil {
		err = h.layOut(f, found, parse)
	}
	at := report.Place{File: filepath.Join(h.folder.Name, name)}
	if err = found.Keep(at, err); err != nil && !errors.Is(err, report.ErrRefused) {
		_ = found.Keep(at, at.Faultf("%w", err)) // The file is done with, however many faults it has.
	}
}

// source returns one of the hub's files as the log would record it.
func (h *hub) source(name string) reconcile.Source {
	return reconcile.Source{Name: name, Digest: func() (string, error) {
		f, err := h.openMember(name)
		if f == nil {
			return "", err
		}
		defer f.Close()
		return f.Digest()
	}}
}

// openMember returns a file that its caller must close, even with an error, unless it is nil.
func (h *hub) openMember(name string) (*source.File, error) {
	info, err := h.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("it is not a plain file of at most %d MiB", maxFileSize>>20)
	}
	content, err := h.root.Open(name)
	if err != nil {
		return nil, err
	}
	return h.job.Opener.Adopt(filepath.Join(h.folder.Name, name), content, info.Size())
}
