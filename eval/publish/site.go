package publish

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/internal/replace"
)

// These are in the folder only while it is being published, or after a kill.
const (
	lockFile    = ".scorebook-lock"
	draftFolder = ".scorebook-draft"
)

// A site is a folder that is locked for publishing.
//
// Every file is first written in the draft folder. The draft's manifest is written last, and that
// commits it: a draft without one is thrown away, and a draft with one is installed, if need
// be by the next publication. [site.underCover] keeps readers from seeing it half installed.
type site struct {
	name    string // as the user gave it
	path    string // absolute, and through no link
	isNew   bool
	lock    *lockedfile.File
	old     folder.Manifest   // zero if nothing is published here
	drafted map[string]string // the digest of each file in the draft
}

func openSite(dir string) (_ *site, err error) {
	_, errAbsent := os.Stat(dir)
	s := &site{name: dir, isNew: errAbsent != nil, drafted: map[string]string{}}
	if err := s.takeLock(); err != nil {
		return nil, err
	}
	if err := s.recover(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// takeLock waits its turn. Whoever had the lock removes its file, so the one that was locked may no longer be the folder's.
func (s *site) takeLock() (err error) {
	for {
		if err := os.MkdirAll(s.name, 0o777); err != nil {
			return err
		}
		if s.path, err = filepath.Abs(s.name); err != nil {
			return err
		}
		if s.path, err = filepath.EvalSymlinks(s.path); err != nil {
			return err
		}
		if err := s.checkPlain(lockFile); err != nil {
			return err
		}
		if s.lock, err = lockedfile.OpenFile(s.at(lockFile), os.O_RDWR|os.O_CREATE, 0o666); err != nil {
			return err
		}
		locked, err := s.lock.Stat()
		if current, errGone := os.Stat(s.at(lockFile)); err == nil && errGone == nil && os.SameFile(locked, current) {
			return nil
		}
		if err := errors.Join(err, s.lock.Close()); err != nil {
			return err
		}
	}
}

func (s *site) at(names ...string) string { return filepath.Join(s.path, filepath.Join(names...)) }

// recover finishes or clears what a killed publication left, and reads what is published.
func (s *site) recover() error {
	if err := s.checkPlain(path.Join(draftFolder, folder.ManifestFile)); err != nil {
		return err
	}
	if err := s.removeStandIn(); err != nil {
		return err
	}
	if err := s.readManifest(); err != nil {
		return err
	}
	if committed, err := folder.ReadManifest(os.DirFS(s.at(draftFolder))); err == nil {
		if err := s.checkRoom(committed); err != nil {
			return err
		}
		if err := s.install(s.path, committed); err != nil {
			return err
		}
		s.old = committed
	}
	if err := os.RemoveAll(s.at(draftFolder)); err != nil {
		return err
	}
	return os.Mkdir(s.at(draftFolder), 0o700) // Nobody else may read a file before it has its mode.
}

func (s *site) readManifest() (err error) {
	s.old, err = folder.ReadManifest(os.DirFS(s.path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%s has a %s that was not published by Scorebook, or was changed since: name another folder (%w)", s.name, folder.ManifestFile, err)
	case s.old.Layout == 1:
		return fmt.Errorf("%s was published by a release that kept no list of its files, so they cannot be told from yours: "+
			"rename the folder, and publish again with --since and its new name", s.name)
	}
	return nil
}

// close removes the draft unless it is committed, and gives up the lock.
func (s *site) close() {
	if _, err := os.Lstat(s.at(draftFolder, folder.ManifestFile)); err != nil {
		os.RemoveAll(s.at(draftFolder))
	}
	errOpen := os.Remove(s.at(lockFile))
	_ = s.lock.Close()  // Nothing was written to it.
	if errOpen != nil { // Windows removes no file that is open.
		os.Remove(s.at(lockFile))
	}
	if s.isNew {
		os.Remove(s.path) // This does nothing unless it is empty.
	}
}

// draft writes a file of the new publication, with the mode of the one that it will replace.
func (s *site) draft(name string, write func(io.Writer) error) (err error) {
	target := s.at(draftFolder, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if err := replace.File(target, write); err != nil {
		return err
	}
	if existing, err := os.Stat(s.at(name)); err == nil {
		_ = os.Chmod(target, existing.Mode().Perm()) // Not every file system has modes.
	}
	if name != folder.ManifestFile {
		s.drafted[name], err = folder.Digest(os.DirFS(s.at(draftFolder)), name)
	}
	return err
}

// commit replaces the old publication with the draft.
func (s *site) commit(manifest folder.Manifest) error {
	manifest.Files = s.drafted
	if err := s.checkRoom(manifest); err != nil {
		return err
	}
	if err := s.draft(folder.ManifestFile, writing([]byte(manifest.String()))); err != nil {
		return err
	}
	return s.underCover(manifest, func(dir string) error { return s.install(dir, manifest) })
}

// checkRoom refuses a publication that would replace or remove what is not the last one's, as that wrote it.
func (s *site) checkRoom(next folder.Manifest) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(next.Files)), maps.Keys(s.old.Files))
	slices.Sort(names)
	var faults []string
	for _, name := range append(slices.Compact(names), folder.ManifestFile) {
		if err := cmp.Or(s.checkPlain(name), s.checkPlain(path.Join(draftFolder, name))); err != nil {
			return err
		}
		digest, err := folder.Digest(os.DirFS(s.path), name)
		switch written, isListed := s.old.Files[name]; {
		case errors.Is(err, fs.ErrNotExist) || name == folder.ManifestFile:
		case err != nil:
			faults = append(faults, fmt.Sprintf("%s cannot be read (%v)", name, err))
		case digest == written || digest == next.Files[name]:
		case isListed:
			faults = append(faults, name+" was changed after it was published")
		default:
			faults = append(faults, name+" was not published by Scorebook")
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("publishing in %s would destroy files, so nothing is changed; move or delete them, or name another folder:\n  %s", s.name, strings.Join(faults, "\n  "))
	}
	return nil
}

// checkPlain refuses a symbolic link on the way to one of the folder's files. Replacing
// the link would lose it, and following it would write outside the folder.
func (s *site) checkPlain(name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%q cannot be a file of %s", name, s.name)
	}
	for ; name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(s.at(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("%s is a symbolic link, and a published folder must hold its own files: "+
				"put the real one there, and link to it from wherever else you need it", filepath.Join(s.name, name))
		}
	}
	return nil
}

// install moves a committed draft into place, in the folder that is now at dir.
// The manifest goes last, so that it can be run again after a kill.
func (s *site) install(dir string, next folder.Manifest) error {
	for name := range s.old.Files {
		if _, stays := next.Files[name]; stays {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
			os.Remove(filepath.Join(dir, parent)) // This does nothing unless it is empty.
		}
	}
	for _, name := range append(slices.Sorted(maps.Keys(next.Files)), folder.ManifestFile) {
		target := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(dir, draftFolder, name), target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
