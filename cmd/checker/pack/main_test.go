package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/fixtures/browser"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func buildPage(t *testing.T) string {
	program, page := filepath.Join(t.TempDir(), "checker.wasm"), filepath.Join(t.TempDir(), "checker.html")
	build := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "..")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	must(0, pack(t.Context(), program, page))
	return string(must(os.ReadFile(page)))
}

// publishedFolder returns the files of a folder with several sorts of result. It is on real forecasts, if there are any.
func publishedFolder(t *testing.T) map[string][]byte {
	table, names := "../../../fixtures/synthetic/forecasts.csv", []string{"careful", "bold"}
	if data := os.Getenv("SCOREBOOK_REFERENCE_DATA"); data != "" {
		table, names = filepath.Join(data, "538/governors.csv"), []string{"deluxe", "lite"}
	}
	ctx, book, dir := t.Context(), must(store.OpenTemp()), t.TempDir()
	defer book.Close()
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.File(table)))
	evaluation := eval.Spec{Waive: rules.Waivable, Rule: must(rules.Named("binary-log-v1"))}
	for name, spec := range map[string]analysis.Spec{
		"main": analysis.ComparisonSpec{Names: names}, "board": analysis.LeaderboardSpec{}, "calibration": analysis.CalibrationSpec{},
	} {
		must(analysis.Request{Evaluation: evaluation, Analysis: spec}.Save(ctx, book, name))
	}
	must(publish.Write(ctx, book.Snapshot(), dir))
	files := map[string][]byte{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

// TestInABrowser runs testdata/browser.html, which says what it checks.
func TestInABrowser(t *testing.T) {
	page := buildPage(t)
	if len(page) >= 10e6 {
		t.Errorf("the page has %d bytes, and should have under 10 MB", len(page))
	}
	browser.Run(t, map[string]string{
		"/test":    string(must(os.ReadFile("testdata/browser.html"))),
		"/checker": page,
		"/folder":  string(must(json.Marshal(publishedFolder(t)))),
		"/export":  string(must(os.ReadFile("../../../fixtures/frozen/v2.cbor.gz"))),
	})
}
