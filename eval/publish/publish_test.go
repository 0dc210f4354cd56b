package publish_test

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/store/record"
)

// refuses needs publishing to fail with a message, and to change nothing.
func (s *study) refuses(message string) {
	s.Helper()
	before := contents(filepath.Dir(s.dir))
	_, err := publish.Write(s.Context(), s.book.Snapshot(), s.dir)
	if err == nil || !strings.Contains(err.Error(), message) || !maps.Equal(before, contents(filepath.Dir(s.dir))) {
		s.Errorf("want %q and no change, got %v", message, err)
	}
}

func TestPublishingReplacesOnlyWhatItWrote(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.CalibrationSpec{})
	s.publish()
	const old, mine = "figures/scores/reliability-01-a.pdf", "figures/scores/reliability-01-mine.pdf"
	save(s.dir, mine, "mine")
	s.flip(0)
	s.name("scores", analysis.SummarySpec{})
	for name, message := range map[string]string{
		"erratum.md": "was not published", "figures/scores/estimates.pdf": "was not published", "numbers.tex": "was changed", old: "was changed",
	} {
		save(s.dir, name, "mine")
		s.refuses(name + " " + message)
		must(0, os.Remove(filepath.Join(s.dir, name)))
	}
	s.publish()
	checked := s.check()
	if !checked.Passed() || !reflect.DeepEqual(checked.Skipped, []string{mine}) || contents(s.dir)[mine] != "mine" {
		t.Error(checked.Problems, checked.Skipped)
	}
}

func TestPublishingKeepsModesLinksAndTheFolderItself(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes")
	}
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	target, log, macros := s.dir, filepath.Join(s.dir, "log.cbor.gz"), filepath.Join(s.dir, "numbers.tex")
	must(0, os.Chmod(log, 0o600))
	s.dir = filepath.Join(filepath.Dir(target), "link")
	must(0, os.Symlink("paper", s.dir))
	must(0, os.Symlink("numbers.tex", filepath.Join(target, "mine.tex")))
	before := must(os.Stat(target))
	s.flip(0)
	s.publish()
	if must(os.Stat(log)).Mode().Perm() != 0o600 || !os.SameFile(before, must(os.Stat(s.dir))) || !s.check().Passed() {
		t.Error("the log's mode, or the folder, is another")
	}
	must(os.Readlink(s.dir))
	must(os.Readlink(filepath.Join(target, "mine.tex")))

	must(0, os.Rename(macros, filepath.Join(target, "../real.tex")))
	must(0, os.Symlink("../real.tex", macros))
	s.refuses("numbers.tex is a symbolic link")
}

func TestPublishingWithNoStandIn(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	save(filepath.Dir(s.dir), ".paper.scorebook-draft", "a file is in its place")
	s.publish()
	s.flip(0)
	s.publish()
	if checked := s.check(); !checked.Passed() || len(checked.Skipped) > 0 {
		t.Error(checked.Problems, checked.Skipped)
	}
}

func TestAFileInALeftStandInIsNotLost(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	save(filepath.Dir(s.dir), ".paper.scorebook-draft/notes.txt", "mine")
	s.refuses("notes.txt is not the one")
}

func TestAFolderOfTheFirstLayoutIsNotReplaced(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	must(0, os.CopyFS(s.dir, os.DirFS("../../fixtures/frozen/v2-paper")))
	s.refuses("--since")
}

func TestPublishersAtOnceTakeTurns(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() { s.publish() })
	}
	all.Wait()
	if checked := s.check(); !checked.Passed() || len(checked.Skipped) > 0 || len(must(os.ReadDir(filepath.Dir(s.dir)))) != 1 {
		t.Error(checked.Problems, checked.Skipped)
	}
}

func TestPublishingNeedsNoTemporaryFolder(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	t.Setenv("TMPDIR", filepath.Join(s.dir, "none"))
	s.publish()
	if checked := s.check(); !checked.Passed() {
		t.Error(checked.Problems)
	}
}

func TestTheAccountSaysWhatElseIsPublished(t *testing.T) {
	s := newStudy(t)
	s.name("", analysis.CalibrationSpec{})
	s.load("question,forecaster,p\nq0,shy,0.1\nq1,shy,0.2", "")
	s.flip(0)
	must(s.book.Append(t.Context(), record.Evidence{Content: []byte("a reply")}, record.Document{Type: "note-v1", Key: "k"}))
	s.name("main", analysis.ComparisonSpec{Names: []string{"a", "b"}})
	want := publish.Beyond{Forecasters: []string{"shy"}, Forecasts: 2, Results: 2, Corrections: 1, Evidence: 1, Documents: map[string]int{"note-v1": 1, "import-sources-v1": 1}}
	if got := s.publish().Beyond; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAForecasterWhoseFamilyIsShownIsNotBeyondTheResults(t *testing.T) {
	s := newStudy(t)
	s.load("question,forecaster,family,p\nq0,a2,a,0.5\nq0,secret,,0.5\n", "")
	s.name("main", analysis.ComparisonSpec{Names: []string{"a", "b"}, Families: true, Resamples: 100})
	if beyond := s.publish().Beyond; !slices.Equal(beyond.Forecasters, []string{"secret"}) || beyond.Forecasts != 1 {
		t.Errorf("got %+v", beyond)
	}
}
