package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func (a *app) prove() *cobra.Command {
	var checkpoint, from, output string
	c := a.command("prove {ID | --from CHECKPOINT}", "Prove that the log holds one record, or that it only grew since a checkpoint",
		`  scorebook prove 81d04e --checkpoint june.checkpoint -o forecast.proof
  scorebook prove --from june.checkpoint --checkpoint july.checkpoint -o growth.proof`,
		cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			if (len(args) == 0) == (from == "") {
				return misuse("give a record's ID, or an older checkpoint with --from")
			}
			return a.withLog(ctx, func(log store.Snapshot) error {
				if checkpoint != "" {
					prefixes, err := a.readCheckpoints(nil, checkpoint)
					if err != nil {
						return err
					}
					if log, err = log.Pinned(prefixes[0]); err != nil {
						return err
					}
				}
				made, err := a.makeProof(log, args, from)
				if err != nil {
					return err
				}
				if err := a.writeFile(output, proofOutput, func(w io.Writer) error { return writeJSON(w, made) }); err != nil {
					return err
				}
				return a.emit(map[string]any{"file": output, "size": log.Size()}, func(p *printer) {
					p.line("wrote %s, a proof for the checkpoint of %s", output, words.Plural(log.Size(), "record"))
				})
			})
		})
	c.Flags().StringVar(&checkpoint, "checkpoint", "", "prove it against the checkpoint in this `FILE` (default: the log as it stands)")
	c.Flags().StringVar(&from, "from", "", "prove that the log extends the older checkpoint in this `FILE`")
	c.Flags().StringVarP(&output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	a.forceFlag(c.Flags())
	c.AddCommand(a.checkProof())
	return c
}

func (a *app) makeProof(log store.Snapshot, args []string, from string) (any, error) {
	if from == "" {
		id, err := log.Find(args[0])
		if err != nil {
			return nil, err
		}
		return log.ProveInclusion(id)
	}
	older, err := a.readCheckpoints(nil, from)
	if err != nil {
		return nil, err
	}
	return log.ProveConsistency(older[0])
}

func (a *app) checkProof() *cobra.Command {
	var checkpoint, from string
	var keys keyFiles
	c := a.command("check {PROOF | RECEIPT}", "Check a receipt, or a proof against checkpoints that you hold; it needs no store",
		`  scorebook prove check forecast.proof --checkpoint june.checkpoint
  scorebook prove check sp500.receipt --public-key bench.pub
  scorebook prove check growth.proof --from june.checkpoint --checkpoint july.checkpoint`,
		cobra.ExactArgs(1), func(_ context.Context, args []string) error {
			a.warnOfStoreFlags()
			text, err := readSmall(args[0])
			if err != nil {
				return err
			}
			var receipt proof.Receipt
			isReceipt := json.Unmarshal(text, &receipt) == nil && from == ""
			if isReceipt && checkpoint == "" && len(keys) == 0 {
				return checkReceiptAlone(receipt)
			}
			if isReceipt {
				checkpoint = cmp.Or(checkpoint, args[0])
			}
			if checkpoint == "" {
				return misuse("a proof needs --checkpoint FILE, unless it is a receipt and has no --from")
			}
			paths := []string{checkpoint}
			if from != "" {
				paths = append(paths, from)
			}
			prefixes, err := a.readCheckpoints(keys, paths...)
			if err != nil {
				return err
			}
			switch {
			case from != "":
				return a.checkConsistency(text, prefixes[1], prefixes[0])
			case isReceipt: // It is held to its own checkpoint, as well as to any that was given.
				_, err = receipt.Check()
			default:
				if err := json.Unmarshal(text, &receipt.Proof); err != nil {
					return fmt.Errorf("not a proof of one record (a proof that the log only grew needs --from): %w", err)
				}
			}
			if err := cmp.Or(err, receipt.Proof.Check(prefixes[0])); err != nil {
				return err
			}
			return a.showIncluded(receipt.Proof, receipt.Asked())
		})
	c.Flags().StringVar(&checkpoint, "checkpoint", "", "the `FILE` with the checkpoint that the proof is for")
	c.Flags().StringVar(&from, "from", "", "the `FILE` with the older checkpoint, for a proof that the log only grew")
	keys.addFlag(c)
	return c
}

// checkReceiptAlone can find a receipt false, but never valid: anyone can make one that agrees with itself.
func checkReceiptAlone(receipt proof.Receipt) error {
	if _, err := receipt.Check(); err != nil {
		return err
	}
	return statusError{errors.New("the receipt agrees with itself, but anyone could have made it: " +
		"give the operator's key with --public-key, or a checkpoint that you trust with --checkpoint"), unavailable}
}

func (a *app) showIncluded(inclusion proof.Inclusion, asked record.Question) error {
	r := inclusion.Record
	return a.emit(map[string]any{"valid": true, "id": r.ID(), "position": inclusion.Position, "record": r}, func(p *printer) {
		p.line("valid: the log holds %v %s at position %d of %d", r.Kind(), r.ID().Short(), inclusion.Position, inclusion.Size)
		if asked.Key != "" {
			p.line("it was recorded at %v, on %s: %s", record.At(inclusion.Recorded), asked.Key, asked.Text)
		}
		p.record(r)
	})
}

func (a *app) checkConsistency(text []byte, older, newer record.Prefix) error {
	var consistency proof.Consistency
	if err := json.Unmarshal(text, &consistency); err != nil {
		return fmt.Errorf("not a proof: %w", err)
	}
	if err := consistency.Check(older, newer); err != nil {
		return err
	}
	return a.emit(map[string]any{"valid": true}, func(p *printer) {
		p.line("valid: the log only grew from %d to %s", older.Size, words.Plural(newer.Size, "record"))
	})
}
