package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/eval/benchmark"
)

// receiptOutput replaces nothing, not even another receipt: each is evidence.
var receiptOutput = output{"to be replaced by a receipt", func(*io.SectionReader) bool { return false }}

func (a *app) benchmarkSubmit() *cobra.Command {
	var tokenEnv, path string
	var keyPaths keyFiles
	c := a.command("submit URL QUESTION PROBABILITY", "Send a forecast to a benchmark's server, then check its receipt and save it",
		"  SCOREBOOK_TOKEN=... scorebook benchmark submit https://bench.example.org sp500/2031-01-06 0.7 --public-key bench.pub -o sp500.receipt",
		cobra.ExactArgs(3), func(ctx context.Context, args []string) error {
			a.warnOfStoreFlags()
			probability, err := strconv.ParseFloat(args[2], 64)
			if err != nil || !(probability >= 0 && probability <= 1) {
				return misuse("the probability must be a number from 0 to 1, like 0.7, not %q", args[2])
			}
			token := strings.TrimSpace(os.Getenv(tokenEnv))
			if token == "" {
				return errors.New("the environment variable that holds your token is not set: it is SCOREBOOK_TOKEN, unless --token-env names another")
			}
			keys, err := keyPaths.read()
			if err = errors.Join(err, a.checkOutput(path, receiptOutput)); err != nil {
				return err
			}
			receipt, err := benchmark.Submit(ctx, args[0], token, benchmark.Submission{Question: args[1], Probability: probability}, keys...)
			if errors.Is(err, benchmark.ErrUnavailable) {
				return statusError{fmt.Errorf("%w; it is safe to submit again", err), unavailable}
			}
			if err != nil {
				return err
			}
			if len(keys) == 0 {
				a.warn("note: the receipt's signature was not checked: --public-key checks it")
			}
			if err := a.writeFile(path, receiptOutput, func(w io.Writer) error { return writeJSON(w, receipt) }); err != nil {
				return err
			}
			id := receipt.Proof.Record.ID()
			return a.emit(map[string]any{"file": path, "id": id, "recorded": receipt.Proof.Recorded}, func(p *printer) {
				p.line("the benchmark holds forecast %s on %s; its receipt is in %s", id.Short(), args[1], path)
			})
		})
	c.Flags().StringVar(&tokenEnv, "token-env", "SCOREBOOK_TOKEN", "the environment `VARIABLE` that holds your token")
	c.Flags().StringVarP(&path, "output", "o", "-", "the new `FILE` for the receipt, or - for standard output")
	a.forceFlag(c.Flags())
	keyPaths.addFlag(c)
	return c
}
