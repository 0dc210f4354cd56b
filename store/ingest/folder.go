package ingest

import (
	"os"
	"path/filepath"

	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
)

// openFolder adds a hub to the import's files, or the files of Metaculus's export.
func (im *importer) openFolder(f *file) error {
	holds := func(name string) bool {
		_, err := os.Lstat(filepath.Join(f.name, name))
		return err == nil
	}
	if holds(hubverse.TasksFile) {
		f.isHub = true
		im.files = append(im.files, f)
		return nil
	}
	f.close()
	if !holds(metaculusFiles[0]) {
		return im.conclude(f, place{file: f}.fault("this is a folder, and has neither a hub's %s nor Metaculus's %s: name the files in it",
			hubverse.TasksFile, metaculusFiles[0]))
	}
	for _, name := range metaculusFiles {
		if !holds(name) {
			continue
		}
		if err := im.open(File(filepath.Join(f.name, name))); err != nil {
			return err
		}
	}
	return nil
}
