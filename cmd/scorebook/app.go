package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/store"
)

// An app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	storeFlag      string
	json           bool

	started bool // whether the command line was accepted
	emitted bool // whether the result has been printed
	bar     progressBar
}

type action func(ctx context.Context, args []string) error

// command returns a command whose help shows the example.
func (a *app) command(use, short, example string, args cobra.PositionalArgs, do action) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Example: example, Args: args, RunE: func(c *cobra.Command, args []string) error {
		a.started = true
		return do(c.Context(), args)
	}}
}

// parent returns a command that only holds others.
func parent(use, short, example string, children ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("name a subcommand") }}
	c.AddCommand(children...)
	return c
}

func (a *app) storePath() string {
	return cmp.Or(a.storeFlag, os.Getenv("SCOREBOOK_STORE"), "scorebook.book")
}

// An access is how a command opens the store.
type access int

const (
	reading   access = iota // a store or an export
	appending               // to a store that exists
	creating
	scratch // a temporary store in its place
)

func appendingIf(save bool) access {
	if save {
		return appending
	}
	return reading
}

func (a *app) requireStore() error {
	if _, err := os.Stat(a.storePath()); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: import something first, or name one with --store", a.storePath())
	}
	return nil
}

func (a *app) withBook(ctx context.Context, how access, use func(*store.Book) error) error {
	if how == reading || how == appending {
		if err := a.requireStore(); err != nil {
			return err
		}
	}
	var book *store.Book
	var err error
	switch how {
	case reading:
		book, err = store.Read(ctx, a.storePath())
	case scratch:
		book, err = store.OpenTemp()
	case appending, creating:
		book, err = store.Open(a.storePath())
	}
	if err != nil {
		return err
	}
	return cmp.Or(use(book), book.Close())
}

func (a *app) withLog(ctx context.Context, use func(store.Snapshot) error) error {
	return a.withBook(ctx, reading, func(book *store.Book) error { return use(book.Snapshot()) })
}

// writeFile replaces the file at path only once write has succeeded. "-" is standard output.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		a.emitted = true
		return write(a.stdout)
	}
	if target, err := os.Stat(path); err == nil {
		if own, err := os.Stat(a.storePath()); err == nil && os.SameFile(target, own) {
			return fmt.Errorf("%s is the store: name another file to write", path)
		}
		if !target.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file: give - to write to standard output", path)
		}
	}
	draft := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d", filepath.Base(path), os.Getpid()))
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft)
	if err := cmp.Or(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// readSmall reads a checkpoint, a key, a proof or certificates.
func readSmall(path string) ([]byte, error) {
	const limit = 128 << 20 // a proof holds a record
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(content) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return content, err
}
