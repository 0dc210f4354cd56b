package ingest

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// Limits on a hub. A season of a large one has 1,700 files, of up to 10 MiB.
const (
	maxHubFiles    = 100_000
	maxHubFileSize = 512 << 20
)

// A hub reads a folder in the hubverse's layout. Its files are other people's,
// so it follows no link out of the folder.
type hub struct {
	im     *importer
	folder *file
	root   *os.Root
	config *hubverse.Hub
	mapped map[string]bool // the bare forms of its headers

	paths        []string // of the forecasts, each model's together
	observations *observations
	// given holds the file of each forecast by the model in hand.
	given map[hubSlot]string
	model string
}

// A hubSlot is what a model may forecast once.
type hubSlot struct{ key, outputType string }

func newHub(im *importer, folder *file) (_ *hub, err error) {
	h := &hub{im: im, folder: folder, mapped: map[string]bool{}}
	if h.root, err = os.OpenRoot(folder.name); err != nil {
		return nil, err
	}
	im.closers = append(im.closers, h.root)
	if h.config, err = hubverse.Open(h.root.FS()); err != nil {
		return nil, place{file: folder}.fault("%v", err)
	}
	for _, header := range slices.Concat(h.config.TaskIDs, hubOutputHeaders, hubTargetHeaders) {
		h.mapped[bare(header)] = true
	}
	im.flags.use("--vintage", "--skip-bad-files", "--encoding", "--decimal")
	if h.paths, err = h.list(path.Clean(h.config.OutputFolder)); err != nil {
		return nil, place{file: folder}.fault("%v", err)
	}
	return h, nil
}

// list returns the files under a folder, but for hidden ones and documents.
func (h *hub) list(folder string) (paths []string, err error) {
	err = fs.WalkDir(h.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir(), strings.HasPrefix(entry.Name(), "."), slices.Contains([]string{".md", ".txt", ".yml", ".yaml"}, path.Ext(name)):
		case len(paths) == maxHubFiles:
			return errors.New(folder + " holds over the limit of 100,000 files")
		default:
			paths = append(paths, name)
		}
		return nil
	})
	return paths, err
}

// member returns one of the hub's files, not yet open.
func (h *hub) member(name string) *file {
	return &file{name: filepath.Join(h.folder.name, name), encoding: h.im.encoding}
}

// open opens a member, which the caller must close if it has content, and finds its header.
func (h *hub) open(ctx context.Context, f *file, name string) (*grid, error) {
	info, err := h.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxHubFileSize {
		return nil, place{file: f}.fault("it is not a plain file of at most %d MiB", maxHubFileSize>>20)
	}
	if f.content, err = h.root.Open(name); err != nil {
		return nil, err
	}
	f.size = info.Size()
	// Hubs have many files, so one that begins as nearly all do is spared the search for its format.
	if g := plainCSVGrid(f, h.mapped); g != nil {
		return g, nil
	}
	switch format, err := f.sniff(ctx, h.mapped); {
	case err != nil:
		return nil, err
	case format == Parquet:
		return newParquetGrid(f)
	case format == CSV:
		return newCSVGrid(ctx, f, ",;\t|", h.mapped)
	}
	return nil, place{file: f}.fault("a hub's files are CSV or Parquet")
}

// asFault returns whatever kept a file from being read as a fault of that file.
func asFault(f *file, err error) Fault {
	if fault, isFault := errors.AsType[Fault](err); isFault {
		return fault
	}
	if broken, isBroken := errors.AsType[*text.Error](err); isBroken {
		return place{f, broken.Position}.fault("%s", broken.Message)
	}
	return place{file: f}.fault("%v", err)
}

func (h *hub) describe() (err error) {
	h.observations, err = h.readObservations()
	return err
}

// deliver parses files on every core, and stores them in order.
func (h *hub) deliver() error {
	group, ctx := errgroup.WithContext(h.im.ctx)
	parsed := make(chan chan *modelFile, 2*runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(parsed)
		for _, name := range h.paths {
			done := make(chan *modelFile, 1)
			select {
			case parsed <- done:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				done <- h.readModelFile(ctx, name)
				return nil
			})
		}
		return nil
	})
	group.Go(func() error {
		progress := store.Progress{Task: "reading " + h.folder.name, Total: int64(len(h.paths))}
		for done := range parsed {
			s := <-done
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := h.take(s); err != nil {
				return err
			}
			progress.Done++
			progress.Report(ctx)
		}
		return nil
	})
	return group.Wait()
}

func (h *hub) take(s *modelFile) error {
	if s.model != h.model || h.given == nil {
		h.model, h.given = s.model, map[hubSlot]string{}
	}
	for _, f := range s.forecasts {
		if other, isRepeat := h.given[f.hubSlot]; isRepeat && s.err == nil {
			s.err = f.at.fault("%s has already given the %s forecast of %s", other, f.outputType, f.key)
		}
	}
	if s.err != nil {
		return h.refuseOrSkip(s)
	}
	h.im.account.Rows += s.rows
	if s.textThresholds > 0 {
		h.im.account.Skipped["cdf whose thresholds are not numbers"] += s.textThresholds
	}
	for _, f := range s.forecasts {
		h.given[f.hubSlot] = s.path
		if err := h.im.keepFault(f.at, h.store(s.model, f)); err != nil {
			return err
		}
	}
	return nil
}

func (h *hub) refuseOrSkip(s *modelFile) error {
	fault := asFault(s.file, s.err)
	if !h.im.opts.SkipBadFiles {
		fault.Message += " (--skip-bad-files goes on without this file)"
		return h.im.keepFault(place{file: s.file}, fault)
	}
	h.im.account.Skipped["bad file"]++
	h.im.account.Warnings = append(h.im.account.Warnings, "skipped "+fault.Error())
	fault.File = s.path // Where the hub is kept is nobody else's business.
	why := strings.ToValidUTF8(fault.Error(), "?")
	skipped := filter{File: strings.ToValidUTF8(s.path, "?"), Digest: s.digest, Skipped: why}
	_, err := addDocument(h.im, filterType, record.Sum([]byte(s.path+"\n"+s.digest)).String(), skipped)
	return err
}

func (h *hub) store(model string, f *hubForecast) error {
	q := h.im.questions[f.key]
	if q == nil {
		var err error
		if q, err = h.ask(f); err != nil {
			return err
		}
	}
	return h.im.forecast(q, &record.Forecast{Forecaster: model, ForecasterType: record.Agent, Output: f.output}, "", f.at)
}

// ask describes a question that the store lacks, and looks for its outcome. A
// stored question stands, since a hub's configuration forgets its old seasons.
func (h *hub) ask(f *hubForecast) (*question, error) {
	q, err := h.im.resolve(f.key, f.at, false)
	if q == nil && err == nil {
		distribution, _ := f.output.(record.Distribution)
		err = h.im.describeWhole(h.config.Question(f.task, f.outputType, slices.Collect(maps.Keys(distribution))), f.at)
		if q = h.im.questions[f.key]; err == nil {
			err = h.im.reconcileQuestion(q)
		}
	}
	if err != nil {
		return nil, err
	}
	said, isInScope := h.observations.of(f.task, f.outputType)
	if said.answer == nil {
		q.blank = isInScope
		return q, nil
	}
	said.knownAt = h.config.Day(f.task)
	return q, q.answer(said)
}
