package render_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func evaluate(table string, rule rules.Rule) *eval.Report {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("t", strings.NewReader(table))))
	return must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Rule: rule, Waive: rules.Waivable}))
}

const hostile = "<script>alert(1)</script>"

// crowd's first two forecasters have names that must stay text.
func crowd(forecasters, questions int) *eval.Report {
	text := []byte("question,forecaster,p,y,issued_at\nopen," + hostile + ",0.5,,\n")
	for q := range questions {
		for f := range forecasters {
			name := append([]string{hostile, "=1+1"}, fmt.Sprint("forecaster-", f))[min(f, 2)]
			text = fmt.Appendf(text, "%d,%s,%.4f,%d,2025-%02d-%02d\n", q, name, math.Mod(float64(q*(f+1))*math.Phi, 1), q%2, 1+q%12, 1+q%28)
		}
	}
	return evaluate(string(text), rules.BinaryBrierV1)
}

func compose(t testing.TB, report *eval.Report, tags ...string) render.Document {
	request := analysis.Request{Report: report, Analysis: analysis.SummarySpec{Grouping: analysis.Grouping{Tags: tags}}}
	return must(render.Compose(t.Context(), must(request.Run(t.Context(), store.Snapshot{})), render.PageSpec{}))
}

func page(t testing.TB, report *eval.Report, tags ...string) string {
	var html strings.Builder
	must(0, compose(t, report, tags...).Write(&html))
	return html.String()
}

// program finds an outside program. CI has them all, so there its absence is a failure.
func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	return must(path, err)
}

func TestNamesStayText(t *testing.T) {
	report := crowd(2, 10)
	if html := page(t, report); strings.Count(html, "<script") != 1 || !strings.Contains(html, "&lt;script&gt;") {
		t.Error("the page has the name as markup, or not at all")
	}
	plots := compose(t, report).Plots()
	for format, magic := range map[render.ImageFormat]string{render.SVG: "<?xml", render.PNG: "\x89PNG", render.PDF: "%PDF"} {
		for _, plot := range plots[:2] {
			var image bytes.Buffer
			must(0, plot.Write(&image, format))
			if !strings.HasPrefix(image.String(), magic) || strings.ContainsAny(plot.Name, "</") ||
				(format == render.SVG && (strings.Contains(image.String(), "<script") || xml.Unmarshal(image.Bytes(), new(struct{})) != nil)) {
				t.Errorf("%s as %s is malformed", plot.Name, format)
			}
		}
	}
}

func TestPagesOfAwkwardReports(t *testing.T) {
	for table, want := range map[string]string{
		"question,p\n": "There are no forecasts", "question,p\nq,0.5": "awaiting_outcome",
		"question,model,p,y,issued_at\nq,a,1,0,2025-01-01\nq,b,1,0,2025-01-01": "Infinity",
	} {
		html := page(t, evaluate(table, rules.BinaryLogV1))
		html, _, _ = strings.Cut(html, "<script>")
		if !strings.Contains(html, want) || strings.Contains(html, "NaN") {
			t.Errorf("%q: the page lacks %q, or has NaN", table, want)
		}
	}
}

func TestThePageTellsWhatCorrectionsDid(t *testing.T) {
	ctx, book := t.Context(), must(store.OpenTemp())
	defer book.Close()
	load := func(opts ingest.Options, table string) {
		must(ingest.Import(ctx, book, opts, ingest.Reader("t", strings.NewReader(table))))
	}
	load(ingest.Options{}, "question,text,category,model,issued_at,p,y\nbig,Will it flood?,x,a,2025-01-01,0.9,1\nbig,,,a,2025-01-02,0.7,\nbig,,,b,,0.5,\nsmall,,y,a,,0.5,1\nsmall,,,b,,0.5,")
	load(ingest.Options{Correct: "misread"}, "question,y\nbig,0")
	load(ingest.Options{Correct: "later"}, "question,y\nsmall,0")
	out := page(t, must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Waive: rules.Waivable})), "category")
	for _, want := range []string{
		`(?s)<b>big</b> \(Will it flood\?.*value 1 → 0.*misread.*2 forecasts rescored, from a mean Brier score of 0.0500 to 0.650.*<b>small</b>.*no score changed`,
		`used by the pick<td>4\n.*left out by the pick.*<td>1\n`,
		`Will it flood\?<small>big: said 70% yes; it was no; scored 0.49`,
	} {
		if !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestPlotsSayWhatTheirFontLacks(t *testing.T) {
	plots := compose(t, evaluate("question,model,p,y\nq,José Жук 中,0.5,1", rules.BinaryBrierV1)).Plots()
	if got := string(plots[0].Undrawable()); got != "中" {
		t.Errorf("%q", got)
	}
}

func TestAConstantSeriesIsDrawn(t *testing.T) {
	for _, value := range []string{"0", "7", "1e17", "1e-320"} {
		table := "question,forecaster,quantile_level,predicted,outcome\n"
		for i := range 9 {
			table += fmt.Sprintf("q%d,a,%v,%s,%[3]s\n", i/3, float64(i%3+1)/4, value)
		}
		for _, plot := range compose(t, evaluate(table, rules.WISV1)).Plots() {
			var svg, pdf strings.Builder
			must(0, errors.Join(plot.Write(&svg, render.SVG), plot.Write(&pdf, render.PDF), plot.Write(io.Discard, render.PNG)))
			if far := regexp.MustCompile(`[MLHV ]-?\d{4}[\d. ]*[MLHV"]`).FindString(svg.String()); far != "" || !strings.Contains(svg.String(), "<path") {
				t.Errorf("%s of %s is empty, or has the coordinate %q", plot.Name, value, far)
			}
		}
	}
}

func TestAnotherProgramReadsAPDF(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.pdf")
	var pdf bytes.Buffer
	must(0, compose(t, crowd(2, 30)).Plots()[1].Write(&pdf, render.PDF))
	must(0, os.WriteFile(path, pdf.Bytes(), 0o600))
	var complaints bytes.Buffer
	reader := exec.CommandContext(t.Context(), program(t, "pdftoppm"), "-png", "-r", "72", path)
	reader.Stderr = &complaints
	picture := must(png.Decode(bytes.NewReader(must(reader.Output()))))
	titled := false // Only letters are drawn so near the top.
	for x := range picture.Bounds().Dx() {
		red, _, _, _ := picture.At(x, 6).RGBA()
		titled = titled || red < 0x8000
	}
	if complaints.Len() > 0 || picture.Bounds().Dx() != 200 || !titled {
		t.Errorf("%v, with a title %v: %s", picture.Bounds(), titled, &complaints)
	}
}

// BenchmarkPage renders a million rows, and reports the page's size.
func BenchmarkPage(b *testing.B) {
	report := crowd(100, 10_000)
	for b.Loop() {
		b.ReportMetric(float64(len(page(b, report))), "page-bytes")
	}
}
