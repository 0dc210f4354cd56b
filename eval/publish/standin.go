package publish

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/internal/replace"
)

// mostLinks bounds the user's own files in a stand-in. A folder with more is updated without one.
const mostLinks = 50_000

func (s *site) standInPath() string {
	return filepath.Join(filepath.Dir(s.path), "."+filepath.Base(s.path)+".scorebook-draft")
}

// underCover runs install, which changes the folder one file at a time, so that
// whoever opens the folder finds the old publication or the new one whole.
//
// It builds a stand-in beside the folder, from hard links to the new files and to the user's own,
// and the two change places in one step. They change back once the real folder is up to
// date, so that it keeps its owner, and a shell that is in it stays in it.
//
// Where the system cannot do that, as on Windows or for a mount point, install runs uncovered.
func (s *site) underCover(next folder.Manifest, install func(dir string) error) error {
	aside := s.standInPath()
	if err := s.buildStandIn(next); err != nil || replace.Exchange(s.path, aside) != nil {
		return cmp.Or(s.removeStandIn(), install(s.path))
	}
	if err := install(aside); err != nil {
		return errors.Join(err, replace.Exchange(s.path, aside), s.removeStandIn())
	}
	return cmp.Or(replace.Exchange(s.path, aside), s.removeStandIn())
}

func (s *site) buildStandIn(next folder.Manifest) error {
	parent, err := os.OpenRoot(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	defer parent.Close()
	own, standIn := filepath.Base(s.path), filepath.Base(s.standInPath())
	links := 0
	err = fs.WalkDir(os.DirFS(s.path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == draftFolder:
			return fs.SkipDir
		case name == folder.ManifestFile || s.old.Files[name] != "" || next.Files[name] != "":
			return nil
		case entry.IsDir():
			return copyFolder(parent, path.Join(own, name), path.Join(standIn, name))
		case links == mostLinks:
			return errors.New("there are too many files")
		}
		links++
		return parent.Link(path.Join(own, name), path.Join(standIn, name))
	})
	// The manifest is first, since it says which of the others may be removed.
	for _, name := range slices.AppendSeq([]string{folder.ManifestFile}, maps.Keys(next.Files)) {
		if err == nil {
			err = parent.MkdirAll(path.Join(standIn, path.Dir(name)), 0o777)
		}
		if err == nil {
			err = parent.Link(path.Join(own, draftFolder, name), path.Join(standIn, name))
		}
	}
	return err
}

// copyFolder makes an empty folder that others may use as they may another.
func copyFolder(root *os.Root, from, to string) error {
	info, err := root.Stat(from)
	if err != nil {
		return err
	}
	if err := root.Mkdir(to, 0o700); err != nil {
		return err
	}
	return root.Chmod(to, info.Mode().Perm()|0o700)
}

// removeStandIn removes whichever of the two is beside the folder. It takes only the files that
// were published, or that the folder has too, since the user may have saved one there meanwhile.
func (s *site) removeStandIn() error {
	aside := s.standInPath()
	if info, err := os.Lstat(aside); err != nil || !info.IsDir() {
		return nil
	}
	files := os.DirFS(aside)
	theirs, _ := folder.ReadManifest(files) // Without a manifest, nothing counts as published.
	ours, _ := folder.ReadManifest(os.DirFS(s.path))
	var spare []string
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == folder.ManifestFile || name == "." {
			return err
		}
		if entry.IsDir() || strings.HasPrefix(name, draftFolder+"/") || isSameFile(filepath.Join(aside, name), s.at(name)) {
			spare = append(spare, name)
			return nil
		}
		if digest, err := folder.Digest(files, name); err == nil && (digest == theirs.Files[name] || digest == ours.Files[name]) {
			spare = append(spare, name)
			return nil
		}
		return fmt.Errorf("publishing left the folder %s, whose %s is not the one in %s: move or delete that file, and publish again", aside, name, s.name)
	})
	if err != nil {
		return err
	}
	slices.Reverse(spare) // A folder comes after its files.
	for _, name := range append(spare, folder.ManifestFile, ".") {
		if err := os.Remove(filepath.Join(aside, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Lstat(a)
	second, errSecond := os.Lstat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
