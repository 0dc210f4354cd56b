package publish_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestAMismatchedResultFailsTheFolder(t *testing.T) {
	ctx, book, dir := t.Context(), must(store.OpenTemp()), t.TempDir()
	defer book.Close()
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("t", strings.NewReader("question,forecaster,p,y\nrain,me,0.5,1"))))
	forged := *must(analysis.Request{Evaluation: eval.Spec{Waive: rules.Waivable}, Analysis: analysis.SummarySpec{}}.Save(ctx, book, "scores")).Saved
	forged.Figures = must(record.NewBody("perfect"))
	for _, isForged := range []bool{false, true} {
		if isForged {
			must(book.Append(ctx, forged))
		}
		must(publish.Write(ctx, book.Snapshot(), dir))
		checked := must(publish.Check(ctx, dir))
		defer checked.Close()
		if checked.Passed() == isForged || len(checked.Problems) > 0 {
			t.Errorf("forged %v: %+v", isForged, checked.Findings())
		}
	}
}

func TestTheNumbersOfAnotherLayoutAreChecked(t *testing.T) {
	const mean = `\scorebookdefine{scores.bold.mean}{0.31}`
	for _, c := range []struct{ file, old, new, problem string }{
		{"numbers.tex", mean, `\scorebookdefine{scores.bold.mean}{0.3071}`, ""},
		{"numbers.tex", mean, `\scorebookdefine{scores.bold.mean}{0.30}`, "gives\n  " + mean},
		{"numbers.tex", mean, `\scorebookdefine{scores.bold.mean}{\ensuremath{<}0.001}`, "mean}{0.307127}"},
		{"numbers.tex", mean, mean + `\def\x{1}`, "mean}{0.307127}"},
		{"numbers.tex", mean, mean + "\n" + mean, "is repeated"},
		{"numbers.tex", mean, mean + "\n\\def\\scorebook#1{0}", "is no figure"},
		{"numbers.tex", mean + "\n", "", "lacks scores.bold.mean"},
		{"numbers.tex", `{\ensuremath{-}0.37}`, `{0.37}`, `{\ensuremath{-}0.37}`},
		{"numbers.tex", mean, `\scorebookdefine{scores.bold.mean}{0e+9}`, "scores.bold.mean}{0.307127}"},
		{"numbers.tex", "gives a figure.\n", "gives a figure.\n" + mean + "\n", "does not begin and end"},
		{"numbers.json", "0.3071272727272727,", "0.3071272727272727", "0.3071272727272727,"},
		{"log.checkpoint", "\n", "\n1", "log.checkpoint, line 2"},
		{"numbers.json", "0.3071272727272727", "0.3071272727", "0.3071272727272727"},
	} {
		dir := t.TempDir()
		must(0, os.CopyFS(dir, os.DirFS("../../fixtures/frozen/v2-paper")))
		path := filepath.Join(dir, c.file)
		must(0, os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), c.old, c.new, 1)), 0o600))
		checked := must(publish.Check(t.Context(), dir))
		defer checked.Close()
		if problems := strings.Join(checked.Problems, ""); checked.Passed() || (problems == "") != (c.problem == "") || !strings.Contains(problems, c.problem) {
			t.Errorf("%s: %s", c.new, problems)
		}
	}
}

// forge replaces a file, and mends the manifest as a forger would. Nil content removes the file.
func forge(dir, name string, content []byte) {
	manifest, err := folder.ReadManifest(os.DirFS(dir))
	if content == nil {
		must(0, os.Remove(filepath.Join(dir, name)))
		delete(manifest.Files, name)
	} else {
		save(dir, name, string(content))
	}
	if err != nil || name == folder.ManifestFile {
		return
	}
	if _, isListed := manifest.Files[name]; isListed {
		manifest.Files[name] = must(folder.Digest(os.DirFS(dir), name))
	}
	save(dir, folder.ManifestFile, manifest.String())
}

// mutate changes, adds or removes some bytes, or removes the file.
func mutate(random *rand.Rand, content []byte, kind int) []byte {
	at := random.IntN(len(content))
	hidden := []string{"7", "\n", " ", `src="data:image/svg a is better"`, "<!-- x -->"}[random.IntN(5)]
	switch kind {
	case 0:
		return slices.Concat(content[:at], []byte{content[at] ^ 1}, content[at+1:])
	case 1:
		return slices.Concat(content[:at], []byte(hidden), content[at:])
	case 2:
		return slices.Concat(content, []byte(hidden))
	case 3:
		return slices.Concat(content[:at], content[min(at+1+random.IntN(40), len(content)):], []byte{})
	}
	return nil
}

var mutations = flag.Int("mutations", 1, "of each sort, for each file of a published folder")

func TestAnyChangeToAFolderIsCaught(t *testing.T) {
	s := newStudy(t)
	s.name("board", analysis.LeaderboardSpec{})
	s.name("main", analysis.ComparisonSpec{Names: []string{"a", "b"}, Resamples: 100})
	s.publish()
	s.flip(0, 1, 2)
	s.name("board", analysis.LeaderboardSpec{})
	account := s.publish()
	if checked := s.check(); !checked.Passed() || len(checked.Skipped) > 0 || !slices.Contains(account.Files, "erratum.md") {
		t.Fatal(checked.Findings(), checked.Skipped, account.Files)
	}
	honest := contents(s.dir)
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range account.Files {
		for i := range 5 * *mutations {
			forged := mutate(random, []byte(honest[name]), i%5)
			if name == folder.LogFile && i%5 < 2 { // What the log holds matters, and the date in its gzip header does not.
				forged = gzipped(mutate(random, must(io.ReadAll(must(gzip.NewReader(strings.NewReader(honest[name]))))), i%5))
			}
			forge(s.dir, name, forged)
			if checked, err := publish.Check(t.Context(), s.dir); err == nil {
				if checked.Passed() || len(checked.Problems) == 0 && name != folder.ManifestFile {
					t.Errorf("mutation %d of %s is not caught", i, name)
				}
				checked.Close()
			}
			save(s.dir, name, honest[name])
			save(s.dir, folder.ManifestFile, honest[folder.ManifestFile])
		}
	}
	if !s.check().Passed() {
		t.Error("the folder was not restored, so the test shows nothing")
	}
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(content))
	must(0, w.Close())
	return packed.Bytes()
}

func TestAnyAddedFileIsCaughtOrNamed(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	for name, passes := range map[string]bool{
		"paper.tex": true, "figures/scores/old.pdf": true, "tables/Thumbs.db": true, "tables/._scores.tex": true, "sub/log.cbor.gz": true,
		"tables/x.tex": false, "tables/new/x.tex": false, "tables/x.TEX": false, "erratum.md": false,
	} {
		save(s.dir, name, "a is better")
		if checked := s.check(); checked.Passed() != passes || !slices.Equal(checked.Skipped, []string{name}) {
			t.Errorf("%s: %v, and %v not checked", name, checked.Problems, checked.Skipped)
		}
		must(0, os.Remove(filepath.Join(s.dir, name)))
	}
}

func TestAManifestCannotExcuseAForgery(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	honest := contents(s.dir)
	for want, edit := range map[string]func(*folder.Manifest){
		"have layout 3":           func(m *folder.Manifest) { m.Layout = 3 },
		"names no layout":         func(m *folder.Manifest) { m.Layout = 1 },
		"no release of Scorebook": func(m *folder.Manifest) { m.Release.Version = "a is better than b" },
		"README.md, line":         func(m *folder.Manifest) { m.Release.Version = "v9.9.9" },
		"does not extend":         func(m *folder.Manifest) { m.Since.Size = 3 },
		"manifest.json, line":     func(m *folder.Manifest) { m.Files["a is better"] = "" },
		"cannot be one of":        func(m *folder.Manifest) { m.Files["../outside"] = "" },
	} {
		save(s.dir, folder.ManifestFile, honest[folder.ManifestFile])
		manifest := must(folder.ReadManifest(os.DirFS(s.dir)))
		edit(&manifest)
		save(s.dir, folder.ManifestFile, manifest.String())
		if checked := s.check(); checked.Passed() || !strings.Contains(fmt.Sprint(checked.Problems, checked.Unchecked), want) {
			t.Errorf("want %q: %v", want, checked.Findings())
		}
	}
}

func TestAFolderSurvivesGitOnWindows(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	for name, content := range contents(s.dir) {
		if !strings.Contains(content, "\x00") {
			save(s.dir, name, strings.ReplaceAll(content, "\n", "\r\n"))
		}
	}
	if checked := s.check(); !checked.Passed() {
		t.Error(checked.Problems)
	}
	s.flip(0)
	s.publish()
}

func TestNoTwoFiguresShareAKey(t *testing.T) {
	s := newStudy(t)
	// The first two names have the same six digits of hash, and the third is spelled as their label would be.
	s.load("question,forecaster,p,y\nq,黄涛磊,0.9,1\nq,朱敏艳,0.1,1\nq,a2f815,0.5,1\nq,counts,0.6,1", "")
	s.name("s", analysis.SummarySpec{})
	s.publish()
	var numbers map[string]float64
	text := contents(s.dir)[folder.NumbersFile]
	must(0, json.Unmarshal([]byte(text), &numbers))
	var means []string
	for key, value := range numbers {
		if strings.HasPrefix(key, "s.a2f815-") && strings.HasSuffix(key, ".mean") {
			means = append(means, fmt.Sprintf("%.2f", value))
		}
	}
	slices.Sort(means)
	if len(numbers) != strings.Count(text, "\n")-2 || fmt.Sprint(means) != "[0.01 0.25 0.81]" || !s.check().Passed() {
		t.Error(text)
	}
}
