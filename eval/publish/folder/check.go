package folder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// ErrNoLog means that what was given is not a published folder.
var ErrNoLog = errors.New("it has no plain file " + LogFile)

// A Checked folder holds what [Check] found.
type Checked struct {
	// Results has a finding for each result in the log, named or not.
	Results []reproduce.Finding
	// Names gives the names of each result that has any.
	Names map[record.ID][]string
	// Problems names each figure or line that is not what the log gives, and any damage to the log.
	Problems []string
	// Files counts the files that were compared with the log, and Skipped names all the
	// others. A hidden folder, such as ".git/", is named in place of its files.
	Files   int
	Skipped []string
	// Manifest is what the folder says of itself. It is zero if it cannot be read, which is one of the problems.
	Manifest Manifest

	files   fs.FS
	book    *store.Book
	isWrong map[string]bool // by each file that was compared
}

// Check verifies a folder's log, computes all its results again, and holds its checkpoint and its
// two files of numbers to them. If a result was made with a rule of your own, pass that rule.
// The error is for what kept it from checking, such as a log that cannot be read.
func Check(ctx context.Context, files fs.FS, own ...rules.Rule) (*Checked, error) {
	return CheckEach(ctx, files, func(store.Snapshot, reproduce.Finding) error { return nil }, own...)
}

// A Visitor is given each finding while it still holds the result that was computed. An error ends the check.
type Visitor func(log store.Snapshot, f reproduce.Finding) error

// CheckEach is [Check] for a caller who shows the results, and would otherwise have to compute them twice.
func CheckEach(ctx context.Context, files fs.FS, visit Visitor, own ...rules.Rule) (*Checked, error) {
	export, err := open(files, LogFile)
	if err != nil {
		return nil, ErrNoLog
	}
	defer export.Close()
	c := &Checked{files: files, isWrong: map[string]bool{}}
	if c.book, err = store.ReadExport(ctx, export); err != nil {
		return nil, fmt.Errorf("%s: %w", LogFile, err)
	}
	if err := c.check(ctx, visit, own); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func (c *Checked) check(ctx context.Context, visit Visitor, own []rules.Rule) (err error) {
	if err := fs.WalkDir(c.files, ".", c.list); err != nil {
		return err
	}
	c.Skipped = slices.DeleteFunc(c.Skipped, func(name string) bool { return name == LogFile })
	if c.Manifest, err = ReadManifest(c.files); err != nil {
		c.Problems = append(c.Problems, unreadable(ManifestFile, err))
	}
	damage, err := c.book.Verify(ctx)
	if err != nil {
		return err
	}
	for _, problem := range damage {
		c.Problems = append(c.Problems, fmt.Sprintf("%s: %v", LogFile, problem))
	}
	prefix, err := c.Log().Prefix()
	if err != nil {
		return err
	}
	c.Compare(CheckpointFile, []byte(proof.Checkpoint{Prefix: prefix}.String()))
	for f, err := range (reproduce.Checker{Rules: own}).Each(ctx, c.Log()) {
		if err != nil {
			return err
		}
		if err := visit(c.Log(), f); err != nil {
			return err
		}
		f.Result = nil
		c.Results = append(c.Results, f)
	}
	return c.checkNumbers(ctx)
}

func (c *Checked) list(name string, entry fs.DirEntry, err error) error {
	switch {
	case name == ".":
		return err
	case !entry.IsDir():
		c.Skipped = append(c.Skipped, name)
	case err != nil || strings.HasPrefix(entry.Name(), "."):
		c.Skipped = append(c.Skipped, name+"/")
		return fs.SkipDir
	}
	return nil
}

// checkNumbers goes by the saved figures. Whether those are right is each result's own finding.
func (c *Checked) checkNumbers(ctx context.Context) error {
	named, err := Named(ctx, c.Log())
	if err != nil {
		return err
	}
	if len(named) == 0 {
		c.Problems = append(c.Problems, LogFile+" has no named result")
	}
	c.Names = NamesByResult(named)
	var numbers []Number
	for _, naming := range named {
		own, err := savedNumbers(c.Log(), naming)
		if err != nil {
			return fmt.Errorf("the result %s: %w", naming.Name, err)
		}
		numbers = append(numbers, own...)
	}
	for _, g := range []grammar{macros, fullNumbers} {
		c.examine(g.file, func(text []byte) []string { return g.check(string(text), numbers) })
	}
	return nil
}

// Compare holds one more file to the content that it should have. Any difference is added to the problems.
func (c *Checked) Compare(name string, want []byte) {
	c.examine(name, func(got []byte) []string {
		switch {
		case bytes.Equal(got, want):
			return nil
		case IsText(name):
			return differences(name, string(got), string(want))
		}
		return []string{name + " is not the picture that the log gives"}
	})
}

// examine adds what is wrong with a file to the problems, unless they already say that something is.
func (c *Checked) examine(name string, faultsOf func(content []byte) []string) {
	if c.isWrong[name] {
		return
	}
	var faults []string
	if content, err := Read(c.files, name); err != nil {
		faults = []string{unreadable(name, err)}
	} else {
		faults = faultsOf(content)
	}
	c.Problems, c.isWrong[name] = append(c.Problems, faults...), len(faults) > 0
	c.Files = len(c.isWrong)
	if i := slices.Index(c.Skipped, name); i >= 0 {
		c.Skipped = slices.Delete(c.Skipped, i, i+1)
	}
}

func unreadable(name string, err error) string {
	return fmt.Sprintf("%s cannot be read: %v", name, cmp.Or(errors.Unwrap(err), err))
}

// Log returns the folder's log, which can be read until [Checked.Close].
func (c *Checked) Log() store.Snapshot { return c.book.Snapshot() }

// Close releases the log.
func (c *Checked) Close() error { return c.book.Close() }
