package render_test

import (
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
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

func page(t testing.TB, report *eval.Report) string {
	var html strings.Builder
	must(0, render.Page(t.Context(), &html, report, render.PageSpec{}))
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
	if html := page(t, report); strings.Contains(html, "<script") || !strings.Contains(html, "&lt;script&gt;") {
		t.Error("the page has the name as markup, or not at all")
	}
	plots := must(render.Plots(t.Context(), report, render.PageSpec{}))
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
		html := regexp.MustCompile(`src="[^"]*"`).ReplaceAllString(page(t, evaluate(table, rules.BinaryLogV1)), "")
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
	var out strings.Builder
	spec := render.PageSpec{Leaderboard: analysis.LeaderboardSpec{Grouping: analysis.Grouping{Tag: "category"}}}
	must(0, render.Page(ctx, &out, must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Waive: rules.Waivable})), spec))
	for _, want := range []string{
		`(?s)<h3>big</h3><p>Will it flood\?.*value 1 → 0.*misread.*2 forecasts rescored, from a mean loss of 0.0500 to 0.650.*<h3>small</h3>.*no score changed`,
		`used by the pick<td>4\n.*left out by the pick.*<td>1\n`,
		`Over all questions together: There is no reliable difference`,
		`Will it flood\?<small>big: said 70% yes; it was no; loss 0.49`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("the page lacks %s", want)
		}
	}
}

func TestPlotsSayWhatTheirFontLacks(t *testing.T) {
	plots := must(render.Plots(t.Context(), evaluate("question,model,p,y\nq,José Жук 中,0.5,1", rules.BinaryBrierV1), render.PageSpec{}))
	if got := string(plots[0].Undrawable()); got != "中" {
		t.Errorf("%q", got)
	}
}

// The page runs no script, so a frame around it does the measuring.
const frame = `<iframe src="report.html" style="border:0;width:%dpx" onload="
	const d = this.contentDocument, drawn = [...d.images].filter(i => i.naturalWidth > 0).length;
	document.title = 'overflows=' + (d.documentElement.scrollWidth > d.documentElement.clientWidth) + ' drawn=' + drawn +
		' scripts=' + d.scripts.length + ' places=' + d.querySelectorAll('#leaderboard tbody tr').length +
		' cut=' + [...d.querySelectorAll('td, th, p, li, pre, img')].filter(e => e.getBoundingClientRect().right > d.documentElement.clientWidth).length +
		' lost=' + [...d.links].filter(a => !d.querySelector(a.hash)).length;
	d.querySelector('[for=by-name]').click();
	const top = a => a.getBoundingClientRect().top, names = [...d.querySelectorAll('#board a')].sort((a, b) => top(a) - top(b)).map(a => a.text);
	document.title += ' sorted=' + (names.join() == [...names].sort().join())"></iframe>`

func TestInABrowser(t *testing.T) {
	chromium := program(t, "chromium")
	for _, forecasters := range []int{1, 40} {
		dir := t.TempDir()
		must(0, os.WriteFile(filepath.Join(dir, "report.html"), []byte(page(t, crowd(forecasters, 30))), 0o600))
		for _, width := range []int{360, 718, 1280} { // The second is what A4 leaves between its margins.
			must(0, os.WriteFile(filepath.Join(dir, "frame.html"), fmt.Appendf(nil, frame, width), 0o600))
			args := append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
				--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom`),
				"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+filepath.Join(dir, "frame.html"))
			if os.Geteuid() == 0 {
				args = append(args, "--no-sandbox")
			}
			dom := string(must(exec.CommandContext(t.Context(), chromium, args...).Output()))
			if want := fmt.Sprintf("<title>overflows=false drawn=%d scripts=0 places=%d cut=0 lost=0 sorted=true<", forecasters+1, forecasters); !strings.Contains(dom, want) {
				t.Errorf("at %d px, want %s in %.120s", width, want, dom)
			}
		}
	}
}

// BenchmarkPage renders a million rows, and reports the page's size.
func BenchmarkPage(b *testing.B) {
	report := crowd(100, 10_000)
	for b.Loop() {
		b.ReportMetric(float64(len(page(b, report))), "page-bytes")
	}
}
