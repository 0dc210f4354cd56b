package replace_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/scorebook/scorebook/internal/replace"
)

func writing(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, errWrite := io.WriteString(w, text)
		return errors.Join(err, errWrite)
	}
}

func wantOnly(t *testing.T, path, text string) {
	t.Helper()
	content, errRead := os.ReadFile(path)
	entries, errList := os.ReadDir(filepath.Dir(path))
	if err := errors.Join(errRead, errList); err != nil || string(content) != text || len(entries) != 1 {
		t.Errorf("the folder has %v, and the file has %q, want only %q: %v", entries, content, text, err)
	}
}

func TestAWriteThatFailsLeavesTheOldFileAndNoDraft(t *testing.T) {
	path, errFull := filepath.Join(t.TempDir(), "page"), errors.New("the disk is full")
	if err := replace.File(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	if err := replace.File(path, writing("half of the n", errFull)); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
	wantOnly(t, path, "old")
}

// The inner write stands for a later process that has the same ID as one that was killed while it wrote.
func TestAnotherDraftIsNotInTheWay(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page")
	err := replace.File(path, func(w io.Writer) error {
		return errors.Join(replace.File(path, writing("inner", nil)), writing("outer", nil)(w))
	})
	if err != nil {
		t.Fatal(err)
	}
	wantOnly(t, path, "outer")
}
