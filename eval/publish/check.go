package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Checked folder holds what [Check] found.
type Checked struct {
	*folder.Checked
	// Unchecked is set if the folder could not be drawn again. It says why, and what to do.
	Unchecked string
	// Stale names the results that are stale.
	Stale []string
	// Tables holds the table of each result that has a name, if the folder was drawn again.
	Tables map[record.ID]render.Table

	reason reproduce.Reason // for Unchecked
}

// Passed reports whether every result matches, there are no problems, and the drawings were checked.
// Files that were not published, which Skipped names, do not keep a folder from passing.
func (c *Checked) Passed() bool {
	return !slices.ContainsFunc(c.Findings(), func(f reproduce.Finding) bool { return f.Status != reproduce.Match })
}

// Findings returns the results' findings, and then those about the folder's files, whose method is "folder".
func (c *Checked) Findings() []reproduce.Finding {
	findings := slices.Clone(c.Results)
	add := func(status reproduce.Status, reason reproduce.Reason, detail string) {
		findings = append(findings, reproduce.Finding{Method: "folder", Status: status, Reason: reason, Detail: detail})
	}
	for _, problem := range c.Problems {
		add(reproduce.Mismatch, "", problem)
	}
	if len(c.Problems) == 0 {
		what := fmt.Sprintf("all %d files that were published with it are", c.Files)
		if c.Unchecked != "" {
			what = folder.MacrosFile + " and " + folder.NumbersFile + " are"
		}
		add(reproduce.Match, "", "the log is intact, and "+what+" what it gives")
	}
	if c.Unchecked != "" {
		add(reproduce.Unavailable, c.reason, c.Unchecked)
	}
	return findings
}

// Check does all that [folder.Check] does. If the folder has this release's layout, it also draws
// every file again, pictures included, and compares each whole. The error is for what
// kept it from checking, such as a log that cannot be read.
func Check(ctx context.Context, dir string, own ...rules.Rule) (*Checked, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	lasting, err := folder.Check(ctx, root.FS(), own...)
	if errors.Is(err, folder.ErrNoLog) {
		return nil, fmt.Errorf("%s is not a published folder: %w (name the folder that holds it, or if it was unpacked, give it that name again)", dir, err)
	} else if err != nil {
		return nil, err
	}
	c := &Checked{Checked: lasting, Tables: map[record.ID]render.Table{}}
	switch m := c.Manifest; m.Layout {
	case 0: // That the manifest cannot be read is already a problem.
	case folder.Layout:
		err = c.checkDrawings(ctx, root.FS(), own)
	default:
		c.reason = reproduce.OtherLayout
		c.Unchecked = fmt.Sprintf("its tables, page, pictures, README and erratum have layout %d, from %s, and this release draws layout %d: "+
			"check them with that release, or draw them afresh with 'scorebook publish NEW --store FOLDER/%s'", m.Layout, nameOf(m.Release), folder.Layout, folder.LogFile)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// checkDrawings takes from the manifest only what it cannot work out: the release, and the last publication.
func (c *Checked) checkDrawings(ctx context.Context, files fs.FS, own []rules.Rule) error {
	manifest := c.Manifest
	manifest.Files = map[string]string{}
	// The log was checked by what it holds, since another compressor may spell that otherwise.
	var err error
	if manifest.Files[folder.LogFile], err = folder.Digest(files, folder.LogFile); err != nil {
		return err
	}
	p := paper{log: c.Log(), rules: own, manifest: manifest, emit: func(name string, content []byte) error {
		c.Compare(name, content)
		manifest.Files[name] = digestOf(content)
		return nil
	}}
	err = p.draw(ctx)
	if failure, ok := errors.AsType[*reproduce.Error](err); ok {
		c.reason, c.Unchecked = failure.Reason, "its tables, page, pictures, README and erratum cannot be drawn again, because of "+err.Error()
		return nil
	}
	if err != nil {
		c.Problems = append(c.Problems, "the files cannot be compared with the log: "+err.Error())
		return ctx.Err()
	}
	for _, r := range p.results {
		c.Tables[r.id] = r.table
	}
	c.Stale = p.stale()
	if len(c.Problems) == 0 { // Otherwise its digests would only tell of the same faults again.
		c.Compare(folder.ManifestFile, []byte(manifest.String()))
	}
	c.refuseImpostors()
	if current := release.Current(); len(c.Problems) > 0 && current != manifest.Release {
		c.Problems[len(c.Problems)-1] += fmt.Sprintf("\n(the folder says that %s drew it, and this is %s)", nameOf(manifest.Release), nameOf(current))
	}
	return nil
}

// refuseImpostors makes a problem of each file that a reader would take for a published table or erratum.
func (c *Checked) refuseImpostors() {
	for _, name := range c.Skipped {
		if render.IsTableFile(name) || strings.EqualFold(name, erratumFile) {
			c.Problems = append(c.Problems, name+" is of no named result in the log")
		}
	}
}
