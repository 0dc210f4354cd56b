package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func (a *app) checkpoint() *cobra.Command {
	var keyPath, output string
	c := a.command("checkpoint", "Print the log's size and hash, so that someone who keeps them can later check that it only grew",
		`  scorebook checkpoint -o june.checkpoint
  scorebook checkpoint keygen example.org/study study && scorebook checkpoint --key study.key`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withLog(ctx, func(log store.Snapshot) error {
				prefix, err := log.Rehash(ctx)
				if err != nil {
					return err
				}
				text, err := checkpointText(prefix, keyPath)
				if err != nil {
					return err
				}
				if output != "-" || !a.json {
					if err := a.writeFile(output, checkpointOutput, func(w io.Writer) error { _, err := w.Write(text); return err }); err != nil {
						return err
					}
				}
				return a.emit(map[string]any{"size": prefix.Size, "root": prefix.Root, "checkpoint": string(text)}, func(p *printer) {
					p.line("wrote the checkpoint of %s to %s", words.Plural(prefix.Size, "record"), output)
				})
			})
		})
	c.Flags().StringVar(&keyPath, "key", "", "sign with the private key in this `FILE`")
	c.Flags().StringVarP(&output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	a.forceFlag(c.Flags())
	c.AddCommand(a.keygen())
	return c
}

func checkpointText(prefix record.Prefix, keyPath string) ([]byte, error) {
	if keyPath == "" {
		return []byte(proof.Checkpoint{Prefix: prefix}.String()), nil
	}
	key, err := readSmall(keyPath)
	if err != nil {
		return nil, err
	}
	return proof.Sign(prefix, proof.PrivateKey(key))
}

func (a *app) keygen() *cobra.Command {
	return a.command("keygen ORIGIN NAME", "Write a private key to NAME.key and its public key to NAME.pub, for the log called ORIGIN",
		"  scorebook checkpoint keygen example.org/study study", cobra.ExactArgs(2), func(_ context.Context, args []string) error {
			a.warnOfStoreFlags()
			private, public, err := proof.GenerateKey(args[0])
			if err != nil {
				return err
			}
			if err := writeNew(args[1]+".key", string(private), 0o600); err != nil {
				return err
			}
			if err := writeNew(args[1]+".pub", string(public), 0o666); err != nil {
				return cmp.Or(err, os.Remove(args[1]+".key"))
			}
			return a.emit(map[string]any{"public_key": public}, func(p *printer) {
				p.line("wrote %s.key, which is secret, and %[1]s.pub, which is to be published", args[1])
			})
		})
}

// keyFiles are the public keys that checkpoints must be signed with, if any are given.
type keyFiles []string

func (k *keyFiles) addFlag(c *cobra.Command) {
	c.Flags().StringArrayVar((*[]string)(k), "public-key", nil, "require checkpoints to be signed with the public key in this `FILE`")
}

func (k *keyFiles) read() (keys []proof.PublicKey, err error) {
	for _, path := range *k {
		key, err := readSmall(path)
		if err != nil {
			return nil, err
		}
		keys = append(keys, proof.PublicKey(key))
	}
	return keys, nil
}

// readCheckpoints reads files that each hold a checkpoint, or a receipt with one.
func (a *app) readCheckpoints(keyPaths keyFiles, paths ...string) (prefixes []record.Prefix, err error) {
	keys, err := keyPaths.read()
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := readSmall(path)
		if err != nil {
			return nil, err
		}
		checkpoint, signed, err := proof.ReadCheckpoint(text, keys...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if len(keys) == 0 && signed {
			a.warn("note: %s is signed, and the signature was not checked: 'verify --checkpoint FILE --public-key KEY' checks it", path)
		}
		prefixes = append(prefixes, checkpoint.Prefix)
	}
	return prefixes, nil
}
