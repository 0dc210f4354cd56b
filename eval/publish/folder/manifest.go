package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/store/record"
)

// Layout numbers the way in which this release draws a folder. A release that changes any
// table, sentence or picture raises it, and need not draw the old one.
const Layout = 2

// A Release identifies the build of Scorebook that drew a folder.
type Release = release.Release

// A Manifest says how a folder was drawn, and what was written. It tells a later publication which
// files it may replace. It proves nothing, since whoever changes a file can change its digest too.
type Manifest struct {
	// Layout numbers the way in which the tables, the page and the pictures are drawn.
	Layout  int     `json:"scorebook_layout"`
	Release Release `json:"release"`
	// Since is the log of the last publication, with which the erratum compares. It is zero for a first one.
	Since record.Prefix `json:"since,omitzero"`
	// Files gives the [Digest] of each file but the manifest, by its path.
	Files map[string]string `json:"files"`
}

// A folder of the first layout is known by the start of its README.
var (
	firstMark   = []byte("<!-- Published by Scorebook, layout 1 -->\n")
	firstLayout = Manifest{Layout: 1, Release: Release{Version: release.Unknown, Commit: "dd2b027"}}
)

// ReadManifest returns a folder's manifest. For a folder of the first layout it returns one that
// lists no files. For any other folder that has none, the error is [fs.ErrNotExist].
func ReadManifest(files fs.FS) (Manifest, error) {
	text, err := Read(files, ManifestFile)
	var m Manifest
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err == nil {
		err = m.validate()
	}
	if err == nil {
		return m, nil
	}
	if readme, _ := Read(files, ReadmeFile); bytes.HasPrefix(readme, firstMark) {
		return firstLayout, nil
	}
	return Manifest{}, err
}

func (m Manifest) validate() error {
	if m.Layout <= firstLayout.Layout || !m.Release.IsValid() {
		return errors.New("it names no layout or no release of Scorebook")
	}
	for name := range m.Files {
		if !fs.ValidPath(name) || name == ManifestFile {
			return fmt.Errorf("it lists %.200q, which cannot be one of a folder's files", name)
		}
	}
	return nil
}

// String returns the manifest's file.
func (m Manifest) String() string {
	text, _ := json.MarshalIndent(m, "", "  ") // All its fields can be written.
	return string(text) + "\n"
}

// Digest returns the SHA-256, in hexadecimal, of a file's content as [Read] gives it.
func Digest(files fs.FS, name string) (string, error) {
	if IsText(name) {
		text, err := Read(files, name)
		return fmt.Sprintf("%x", sha256.Sum256(text)), err
	}
	file, err := open(files, name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
