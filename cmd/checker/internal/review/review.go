// Package review checks what a reviewer gives to the checker's page, and says what it found. It knows nothing of browsers.
package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// These limit the size of a log's file, compressed and as text. Each allows a little over a million plain
// forecasts with their results, which is what a browser's tab can hold.
const (
	largestPackedLog = 32 << 20
	largestTextLog   = 512 << 20
)

// A Review is what came of checking a published folder or an export.
type Review struct {
	Name     string // of the folder or the file; empty if files were chosen one by one
	IsFolder bool
	// Obstacle says why the check could not be finished. It is empty if it was finished.
	Obstacle string
	// Problems names each figure that is not what the log gives, and any damage to the log.
	Problems []string
	Log      record.Prefix
	Results  []Result
	// Skipped names the files of a folder that were not checked.
	Skipped []string
	// Manifest is what a folder says of itself.
	Manifest folder.Manifest

	tables map[string][]byte // the files that each named result's table should be, by their paths
}

// ComparedTables reports whether the folder's tables were compared. Those of another layout cannot be.
func (r *Review) ComparedTables() bool { return r.Manifest.Layout == folder.Layout }

// A Result is a saved result, as it came out here.
type Result struct {
	reproduce.Finding
	Names []string
	// These are set for an evaluation or an analysis that matched.
	Title   string
	Display render.Display
	Stale   bool // whether later records would change it; only a named result is tested for that
}

// Of checks the files of a published folder. It takes a single file for an export.
func Of(ctx context.Context, files []File) *Review {
	r := &Review{tables: map[string][]byte{}}
	var err error
	switch {
	case len(files) == 0:
		err = errors.New("there are no files in it")
	case len(files) == 1 && !strings.Contains(files[0].Path, "/"):
		err = r.checkExport(ctx, files[0])
	default:
		err = r.checkFolder(ctx, folderOf(ctx, files))
	}
	if errors.Is(err, store.ErrDamaged) {
		r.Problems = append(r.Problems, err.Error())
	} else if err != nil {
		r.Obstacle = err.Error()
	}
	return r
}

// Status is a match only if something was checked, and all of it matched.
func (r *Review) Status() reproduce.Status {
	switch {
	case len(r.Problems) > 0 || r.Count(reproduce.Mismatch) > 0:
		return reproduce.Mismatch
	case r.Obstacle != "" || len(r.Results) == 0 || r.Count(reproduce.Match) < len(r.Results):
		return reproduce.Unavailable
	}
	return reproduce.Match
}

// Count counts the results that have a status.
func (r *Review) Count(status reproduce.Status) (n int) {
	for _, result := range r.Results {
		if result.Status == status {
			n++
		}
	}
	return n
}

func (r *Review) checkExport(ctx context.Context, file File) error {
	r.Name = file.Path
	content := file.open(ctx)
	if _, err := content.Peek(1); err != nil && file.Size > 0 {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	if !store.IsExport(content) {
		return errors.New("it is not an export of a log: give a whole published folder, unzipped, or a file that 'scorebook export' wrote")
	}
	if err := checkSize(ctx, file); err != nil {
		return err
	}
	book, err := store.ReadExport(ctx, content) // This makes every check that Verify does.
	if err != nil {
		return err
	}
	defer book.Close()
	visit := r.visitor(ctx)
	for f, err := range (reproduce.Checker{}).Each(ctx, book.Snapshot()) {
		if err != nil {
			return err
		}
		if err := visit(book.Snapshot(), f); err != nil {
			return err
		}
	}
	r.Log, err = book.Snapshot().Prefix()
	return err
}

func (r *Review) checkFolder(ctx context.Context, files dropped) error {
	r.Name, r.IsFolder = files.name, true
	log, hasLog := files.files[folder.LogFile]
	if !hasLog {
		for _, name := range slices.Sorted(maps.Keys(files.files)) {
			if path.Base(name) == folder.LogFile {
				return fmt.Errorf("the published folder seems to be %s, inside it: give that one", path.Dir(name))
			}
		}
		return fmt.Errorf("it is not a published folder: %w", folder.ErrNoLog)
	}
	if err := checkSize(ctx, log); err != nil {
		return err
	}
	checked, err := folder.CheckEach(ctx, files, r.visitor(ctx))
	if err != nil {
		return err
	}
	defer checked.Close()
	if r.Manifest = checked.Manifest; r.ComparedTables() {
		for _, name := range slices.Sorted(maps.Keys(r.tables)) {
			checked.Compare(name, r.tables[name])
		}
	}
	r.Problems, r.Skipped = checked.Problems, checked.Skipped
	r.Log, err = checked.Log().Prefix()
	return err
}

// checkSize refuses a log that is too large, before any time is spent on reading it.
func checkSize(ctx context.Context, log File) error {
	const gzipMagic = "\x1f\x8b"
	limit := int64(largestTextLog)
	if start, _ := log.open(ctx).Peek(len(gzipMagic)); string(start) == gzipMagic { // Reading the log reports any error.
		limit = largestPackedLog
	}
	if log.Size > limit {
		return fmt.Errorf("%s is over this page's limit of %d MiB", log.Path, limit>>20)
	}
	return nil
}

// visitor returns a function that adds each finding to the results, with its names and the table to show.
func (r *Review) visitor(ctx context.Context) folder.Visitor {
	var names map[record.ID][]string
	return func(log store.Snapshot, f reproduce.Finding) (err error) {
		if names == nil {
			named, err := folder.Named(ctx, log)
			if err != nil {
				return err
			}
			names = folder.NamesByResult(named)
		}
		computed := f.Result
		f.Result = nil
		result := Result{Finding: f, Names: names[f.ID]}
		if computed != nil {
			if len(result.Names) > 0 {
				if err := r.noteTables(ctx, log, computed, result.Names); err != nil {
					return err
				}
			}
			result.Title, result.Stale = computed.Request.String(), computed.Stale
			result.Display, err = render.DisplayOf(computed)
		}
		r.Results = append(r.Results, result)
		return err
	}
}

// noteTables first finds whether a named result is stale, since its table says so.
func (r *Review) noteTables(ctx context.Context, log store.Snapshot, computed *analysis.Result, names []string) error {
	if err := computed.CheckStale(ctx, log, time.Time{}); err != nil {
		return err
	}
	table, err := render.TableOf(computed)
	for _, name := range names {
		maps.Insert(r.tables, table.Files(name))
	}
	return err
}
