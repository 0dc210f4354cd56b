package publish

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// The files whose names belong to this layout.
const (
	pageFile      = "report.html"
	erratumFile   = "erratum.md"
	figuresFolder = "figures"
)

// A paper draws every file of a folder but its log and its manifest. [Write] and [Check]
// both use it, and differ only in what they do with each file.
type paper struct {
	log      store.Snapshot
	rules    []rules.Rule
	manifest folder.Manifest // gives the release and the last publication
	emit     func(name string, content []byte) error

	reproducer *reproduce.Reproducer // while the results are being drawn
	results    []*result             // in the order that they were first named
	published  map[string]record.ID  // what each name led to in the last publication
	page       render.FolderPage
	erratum    render.Erratum
	imports    []analysis.ImportFilter
	shown      map[string]bool // the forecasters and the families that a result names
	warnings   []string
}

// A result is what is kept of a named one, once it has been drawn.
type result struct {
	name    string
	id      record.ID
	saved   record.Result
	table   render.Table
	section *render.Section
}

func (p *paper) draw(ctx context.Context) error {
	if err := p.findResults(ctx); err != nil {
		return err
	}
	p.reproducer = reproduce.Checker{Rules: p.rules}.On(p.log)
	for _, r := range slices.SortedStableFunc(slices.Values(p.results), byBreadth) {
		if err := p.drawResult(ctx, r); err != nil {
			return fmt.Errorf("the result %s: %w", r.name, err)
		}
	}
	p.reproducer = nil // It holds the last result's rows.
	prefix, err := p.log.Prefix()
	if err != nil {
		return err
	}
	readme, err := p.readme(ctx)
	if err != nil {
		return err
	}
	texts := map[string]string{folder.ReadmeFile: readme, folder.CheckpointFile: proof.Checkpoint{Prefix: prefix}.String()}
	texts[folder.MacrosFile], texts[folder.NumbersFile] = folder.NumberFiles(p.numbers())
	if !p.erratum.IsEmpty() {
		texts[erratumFile] = p.erratum.Markdown()
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if err := p.emit(name, []byte(texts[name])); err != nil {
			return err
		}
	}
	var sections []*render.Section
	for _, r := range p.results {
		sections = append(sections, r.section)
	}
	return p.add(pageFile, p.page.Document(sections, !p.erratum.IsEmpty()).Write)
}

func (p *paper) findResults(ctx context.Context) error {
	named, err := folder.Named(ctx, p.log)
	if err != nil {
		return err
	}
	if len(named) == 0 {
		return errors.New("no result has a name: save each one that the paper uses with --name NAME, or in Go with Request.Save")
	}
	for _, naming := range named {
		saved, err := store.Load[record.Result](p.log, naming.Result)
		if err == nil {
			err = store.CheckName(naming.Name) // It becomes the name of a file.
		}
		if err != nil {
			return fmt.Errorf("the result %s: %w", naming.Name, err)
		}
		p.results = append(p.results, &result{name: naming.Name, id: naming.Result, saved: saved})
	}
	p.shown = map[string]bool{}
	return p.findPublished(ctx)
}

// byBreadth puts first the result that best describes the log, since the page goes into the first one's details.
func byBreadth(a, b *result) int {
	breadth := func(r *result) int {
		method, _, _ := strings.Cut(r.saved.Method, "-v")
		return slices.Index([]string{"evaluation", "summary", "leaderboard"}, method)
	}
	return cmp.Or(cmp.Compare(b.saved.Prefix.Size, a.saved.Prefix.Size), breadth(b)-breadth(a))
}

// load computes a saved result again. It returns nil for one that is no evaluation or analysis.
func (p *paper) load(ctx context.Context, id record.ID) (*analysis.Result, error) {
	f, err := p.reproducer.Result(ctx, id)
	if err == nil && f.Status != reproduce.Match && f.Reason != reproduce.MethodNotFound {
		err = &reproduce.Error{Finding: f}
	}
	return f.Result, err
}

// drawResult is the only step that holds a result's rows, so that memory does not grow with the number of results.
func (p *paper) drawResult(ctx context.Context, r *result) error {
	loaded, err := p.load(ctx, r.id)
	if err != nil {
		return err
	}
	if loaded == nil {
		r.table = render.TableOfRecord(r.saved)
		r.section = render.SectionOfTable(r.name, r.table)
	} else if err := p.present(ctx, r, loaded); err != nil {
		return err
	}
	for name, content := range r.table.Files(r.name) {
		if err := p.emit(name, content); err != nil {
			return err
		}
	}
	for _, plot := range r.section.Plots {
		name := path.Join(figuresFolder, r.name, plot.Name+".pdf")
		if err := p.add(name, func(w io.Writer) error { return plot.Write(w, render.PDF) }); err != nil {
			return err
		}
		if lacking := plot.Undrawable(); len(lacking) > 0 {
			p.warnings = append(p.warnings, fmt.Sprintf("%s: the font lacks %q, so each is drawn as ?", name, string(lacking)))
		}
	}
	return nil
}

func (p *paper) present(ctx context.Context, r *result, loaded *analysis.Result) (err error) {
	if err := loaded.CheckStale(ctx, p.log, time.Time{}); err != nil {
		return err
	}
	if r.table, err = render.TableOf(loaded); err != nil {
		return err
	}
	if r.section, err = p.page.Add(ctx, r.name, loaded); err != nil {
		return err
	}
	if p.imports == nil { // The first result rests on the most of the log.
		p.imports = analysis.ImportFilters(loaded.Report)
	}
	for _, name := range namesIn(loaded) {
		p.shown[name] = true
	}
	return p.noteChanges(ctx, r, loaded)
}

func (p *paper) add(name string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	return p.emit(name, content.Bytes())
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (p *paper) numbers() (numbers []folder.Number) {
	for _, r := range p.results {
		for _, n := range r.table.Numbers() {
			numbers = append(numbers, folder.Number{Key: r.name + "." + n.Key, Value: n.Value, Text: n.Text})
		}
	}
	return numbers
}

func (p *paper) stale() []string {
	names := []string{}
	for _, r := range p.results {
		if r.section.Stale {
			names = append(names, r.name)
		}
	}
	return names
}
