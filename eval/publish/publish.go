// Package publish writes the folder that goes with a paper, and checks one.
//
// The folder holds the log, and each named result as tables, figures and macros. Every
// other file is a function of that log, so [Check] draws it again and compares.
// [analysis.Request.Save] names a result, and doc/paper.md describes the folder.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An Account says what [Write] wrote.
type Account struct {
	Names []string `json:"names"` // of the results
	Files []string `json:"files"` // within the folder
	// Stale names the results whose requests now give other figures. They are
	// published as they are, and the erratum says what they would now be.
	Stale    []string `json:"stale"`
	Beyond   Beyond   `json:"beyond"`
	Warnings []string `json:"warnings"`
}

// A Publisher writes folders. The zero value is ready to use.
type Publisher struct {
	// Since is the folder of the last publication, for whose readers the erratum is written.
	// The default is the folder that is being replaced.
	Since string
	// Rules holds any rules of your own with which the results were made.
	Rules []rules.Rule
}

// Write publishes every named result of a log in a folder. If a result was made with a rule of your own, pass that rule.
//
// It replaces an earlier publication that the log extends, but only those files that were written then and
// have not been changed. If any other file is in the way, it changes nothing. If another
// process is publishing in the folder, it waits. doc/paper.md says what a kill leaves.
func Write(ctx context.Context, log store.Snapshot, dir string, own ...rules.Rule) (Account, error) {
	return Publisher{Rules: own}.Write(ctx, log, dir)
}

// Write is the function [Write] with the publisher's choices.
func (pub Publisher) Write(ctx context.Context, log store.Snapshot, dir string) (Account, error) {
	s, err := openSite(dir)
	if err != nil {
		return Account{}, err
	}
	defer s.close()
	p := paper{log: log, rules: pub.Rules, manifest: folder.Manifest{Layout: folder.Layout, Release: release.Current()}}
	if p.manifest.Since, err = pub.lastPublication(log, s); err != nil {
		return Account{}, err
	}
	p.emit = func(name string, content []byte) error { return s.draft(name, writing(content)) }
	if err := p.draw(ctx); err != nil {
		return Account{}, err
	}
	if err := s.draft(folder.LogFile, func(w io.Writer) error { return log.ExportCompact(ctx, w) }); err != nil {
		return Account{}, err
	}
	account := Account{Stale: p.stale(), Warnings: append([]string{}, p.warnings...)}
	for _, r := range p.results {
		account.Names = append(account.Names, r.name)
	}
	account.Files = slices.AppendSeq([]string{folder.ManifestFile}, maps.Keys(s.drafted))
	slices.Sort(account.Files)
	if account.Beyond, err = p.beyond(ctx); err != nil {
		return Account{}, err
	}
	return account, s.commit(p.manifest)
}

func writing(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// lastPublication returns the log that the erratum compares with, or zero if there is none.
// It refuses to replace a publication that the log does not extend.
func (pub Publisher) lastPublication(log store.Snapshot, s *site) (since record.Prefix, err error) {
	if s.old.Layout > 0 {
		if since, err = publishedLog(log, s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return since, fmt.Errorf("%s holds a log that this one does not extend: name another folder (%w)", s.name, err)
		}
	}
	if pub.Since != "" {
		if since, err = publishedLog(log, pub.Since); err != nil {
			return since, fmt.Errorf("%s is not an earlier publication of this log: %w", pub.Since, err)
		}
	} else if since.Size == log.Size() { // The same publication is being drawn again, so it keeps its erratum.
		since = s.old.Since
	}
	return since, nil
}

// publishedLog returns the size and the root of a folder's log, if the given log extends that.
func publishedLog(log store.Snapshot, dir string) (record.Prefix, error) {
	name := filepath.Join(dir, folder.LogFile)
	info, err := os.Stat(name)
	if err != nil {
		return record.Prefix{}, err
	}
	if !info.Mode().IsRegular() {
		return record.Prefix{}, folder.ErrNoLog
	}
	file, err := os.Open(name)
	if err != nil {
		return record.Prefix{}, err
	}
	defer file.Close()
	published, err := store.PrefixOfExport(io.NewSectionReader(file, 0, info.Size()))
	if err == nil {
		_, err = log.Pinned(published)
	}
	return published, err
}
