package publish

import (
	"context"
	"fmt"
	"strings"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish/folder"
	"github.com/scorebook/scorebook/internal/release"
	"github.com/scorebook/scorebook/internal/words"
)

const instructions = `
## Check this folder

Run this command in the folder:

    scorebook reproduce --all .

It verifies the log and computes every result again. It fails if a table, a number, a picture or a sentence here
is not what the log gives, and it names every file that it did not check.

%s drew this folder, in layout %d. %s
Any later release can check the log, the results and the two files of numbers. Only a release with the same layout can check the rest.

The log alone cannot show when it was written, or what was never put in it. If you have a checkpoint that the
authors gave out earlier, such as the log.checkpoint of an earlier folder, also run this:

    scorebook verify log.cbor.gz --checkpoint FILE
`

func (p *paper) readme(ctx context.Context) (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "# Forecast evaluation\n\n[The page](%s) shows each result with its table and its plot. %s\n", pageFile, p.history())
	for _, r := range p.results {
		describe(&b, r)
	}
	fmt.Fprintf(&b, instructions, nameOf(p.manifest.Release), folder.Layout, howToGet(p.manifest.Release))
	p.listImports(&b)
	err := p.listPlans(ctx, &b)
	return b.String(), err
}

// history says what the erratum compares with, which the log cannot prove.
func (p *paper) history() string {
	text := "According to the authors, this is the first publication of these results."
	if since := p.manifest.Since; since.Size > 0 {
		text = fmt.Sprintf("According to the authors, this replaces an earlier publication, made when the log had %s.", words.Plural(since.Size, "record"))
	}
	if !p.erratum.IsEmpty() {
		text += fmt.Sprintf("\n\n**Some figures have changed: see [the erratum](%s).**", erratumFile)
	}
	return text
}

func describe(b *strings.Builder, r *result) {
	s := r.section
	fmt.Fprintf(b, "\n## %s: %s\n\n", words.Markdown(r.name), words.Markdown(r.table.Title))
	if s.Stale {
		b.WriteString("**This result is stale.**\n\n")
	}
	for _, sentence := range s.Sentences {
		fmt.Fprintf(b, "> %s\n\n", words.Markdown(sentence))
	}
	for _, f := range s.Findings {
		fmt.Fprintf(b, "- Finding `%s`: %s.\n", f.Code, words.Markdown(f.Message))
	}
	if s.PlanNote != "" {
		fmt.Fprintf(b, "- The result is %s.\n", words.Markdown(s.PlanNote))
	}
	fmt.Fprintf(b, "- Its ID is %s, and its figures are in [its table](tables/%s.md).\n", r.id.Short(), r.name)
}

func nameOf(r folder.Release) string {
	switch {
	case r.Version != release.Unknown:
		return "Scorebook " + r.String()
	case r.Commit != "":
		return fmt.Sprintf("Scorebook at commit %.12s", r.Commit)
	}
	return "Scorebook of an unrecorded version"
}

func howToGet(r folder.Release) string {
	const install = "To get it, check out %s of the Go module %s, and run `go install ./cmd/scorebook` there."
	switch {
	case strings.HasSuffix(r.Version, "+dirty"):
		return "That build had changes which were not committed, so ask the authors for it."
	case r.Commit != "":
		return fmt.Sprintf(install, "that commit", release.Module)
	case r.Version != release.Unknown:
		return fmt.Sprintf(install, "that version", release.Module)
	}
	return "Ask the authors for their build of the Go module " + release.Module + "."
}

// listImports tells of the rows that are in no count, because they never reached the log.
func (p *paper) listImports(b *strings.Builder) {
	for i, filter := range p.imports {
		if i == 0 {
			b.WriteString("\n## Imports that chose or reshaped their rows\n\n")
		}
		fmt.Fprintf(b, "- %s\n", words.Markdown(filter.String()))
	}
}

func (p *paper) listPlans(ctx context.Context, b *strings.Builder) error {
	plans, err := analysis.Plans(ctx, p.log)
	for i, plan := range plans {
		if i == 0 {
			b.WriteString("\n## Registered plans\n\nA result that does not say confirmatory is not what a plan fixed. " +
				"`scorebook results --store log.cbor.gz` lists every saved result, named or not.\n\n")
		}
		fmt.Fprintf(b, "- %s, on %s\n", words.Markdown(plan.Name), words.Markdown(strings.Join(plan.Forecasters, ", ")))
	}
	return err
}
