package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	flags          *pflag.FlagSet // those of the command that is running
	storeFlag      string
	json           bool
	wait           time.Duration // for another process to let go of the store
	force          bool          // whether an output may replace a file of another sort
	roots          string        // the file of certificates against which reproduce checks time-stamps

	started bool // whether the command line was accepted
	emitted bool // whether the result has been printed
	bar     progressBar
	reply   *reply // nil unless the Python package is the caller
}

type action func(ctx context.Context, args []string) error

// command returns a command whose help shows the example.
func (a *app) command(use, short, example string, args cobra.PositionalArgs, do action) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: example, Args: args, RunE: func(c *cobra.Command, args []string) error {
		a.started = true
		a.flags = c.Flags()
		return do(c.Context(), args)
	}}
	c.Flags().SortFlags = false // The help shows them in the order in which they are added.
	return c
}

// parent returns a command that only holds others.
func parent(use, short, example string, children ...*cobra.Command) *cobra.Command {
	c := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("name a subcommand") }}
	c.AddCommand(children...)
	return c
}

// input returns standard input, on which a read ends when ctx does.
func (a *app) input(ctx context.Context) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(w, a.stdin)
		w.CloseWithError(err)
	}()
	return r
}

// explain gives a command's help some paragraphs, after the line that says what it does.
func explain(c *cobra.Command, text string) { c.Long = c.Short + ".\n\n" + text }
