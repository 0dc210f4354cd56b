// Scorebook keeps forecasts in an append-only log, and scores them so that
// anyone can check the score. Run "scorebook help" for the commands.
//
// It exits with 0 on success, 1 on a refusal, damage or a mismatch, 2 on a
// mistake of usage, and 3 when something is unavailable.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
	_ "time/tzdata" // for --zone, on systems that have no zones

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store/ingest"
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // so that "| head" is an error, after which temporary files are removed
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(int(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

// A status is an exit status. As an error, it is one whose cause has been printed.
type status int

const (
	success status = iota
	refused
	misused
	unavailable
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A statusError is an error that calls for another status than refused.
type statusError struct {
	error
	status status
}

func misuse(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), misused}
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) status {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	if len(args) == 1 && args[0] == pythonMode {
		return a.answerPython(ctx)
	}
	return a.execute(ctx, a.root(), args)
}

func (a *app) execute(ctx context.Context, root *cobra.Command, args []string) status {
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	command, err := root.ExecuteContextC(a.withProgress(ctx))
	if err == nil {
		return success
	}
	if printed, ok := errors.AsType[status](err); ok {
		return printed
	}
	if errors.Is(err, syscall.EPIPE) && a.emitted {
		return refused // whoever was reading has gone
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted: a write that had not finished is not in the log")
	}
	code := refused
	if given, ok := errors.AsType[statusError](err); ok {
		code = given.status
	} else if failure, ok := errors.AsType[*reproduce.Error](err); ok {
		code = statusOf(failure.Finding)
	} else if !a.started || errors.Is(err, ingest.ErrOptions) {
		code = misused
	}
	a.fail(err)
	if code == misused && a.reply == nil {
		a.warn("See '%s --help'.", command.CommandPath())
	}
	return code
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "scorebook",
		Short: "Score forecasts so that anyone can recheck the result",
		Example: `  scorebook score forecasts.csv
  scorebook import forecasts.csv outcomes.csv && scorebook evaluate --lenient --save
  scorebook verify && scorebook reproduce --all`,
		Version:       release.Current().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	explain(root, `Questions, forecasts, outcomes and corrections go into a log, which is only ever added to.
The log is kept in one file, called the store. To try it on a table of your own, start with 'score'.`)
	showFlagsInGroups(root)
	flags := root.PersistentFlags()
	flags.StringVar(&a.storeFlag, "store", "", "the store `FILE` (default $SCOREBOOK_STORE, then scorebook.book)")
	flags.Func("wait", "if another process is using the store, wait this `DURATION` for it (default 3s)", func(text string) (err error) {
		a.wait, err = time.ParseDuration(text)
		if err != nil || a.wait < 0 {
			return errors.New("want a duration like 30s or 5m")
		}
		a.wait = max(a.wait, 1) // Zero means that the flag was not given.
		return nil
	})
	flags.BoolVar(&a.json, "json", false, "print one JSON value")
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Record and score", a.score(), a.importFiles(), a.evaluate(), a.correct(), a.show(), a.log(), a.fork())
	group("Draw conclusions", a.conclusions()...)
	group("Run forecasters and tournaments", a.study(), a.serve(), a.benchmark())
	group("Check, and let others check", a.results(), a.refresh(), a.publish(), a.verify(), a.reproduce(), a.diff(), a.export(), a.restore(), a.checkpoint(), a.prove(), a.stamp())
	return root
}
