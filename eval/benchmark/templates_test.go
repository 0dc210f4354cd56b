package benchmark_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// onceInYAML is once(resolve.FRED), as a person might type it.
const onceInYAML = `name: fred
text: >
  Above
  {above}?
category: " test "
every: day
start: 2031-01-01
end: 2031-01-01
deadline: 1d
observation: 2d
resolution: 3d
source: fred
series: x
above: 10
rule: binary-brier-v1
min_predictions: 1
`

func TestATemplateIsReadAsItWasMeant(t *testing.T) {
	for line, vintage := range map[string]resolve.Offset{"": {}, "vintage: first": {}, "vintage: 1w": {Days: 7}} {
		want := once(resolve.FRED)
		want.Vintage, want.Resolution = vintage, resolve.Offset{Months: 1}
		text := strings.Replace(onceInYAML, "resolution: 3d", "resolution: 1m", 1) + line
		if got, err := benchmark.ParseTemplate("t.yaml", []byte(text)); got != want {
			t.Errorf("%q: got %+v, %v", line, got, err)
		}
	}
}

func TestEveryFaultInAFolderIsReported(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"a.yaml":    onceInYAML,
		"b.YML":     onceInYAML,
		"c.yaml":    onceInYAML + "vintage: 0d",
		"d.yaml":    strings.NewReplacer("deadline: 1d", "", "min_predictions: 1", "").Replace(onceInYAML),
		".swp.yaml": "not a template",
		"notes.txt": "not a template",
	} {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	_, err := benchmark.ReadTemplates(folder)
	const want = `b.YML: name: fred is also the name in a.yaml
c.yaml:17: vintage: want first, or a time after the release like 2m, not "0d"
d.yaml:1: deadline: is required
d.yaml:1: min_predictions: is required`
	if err == nil || strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), "") != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestAFaultyTickWritesNothing(t *testing.T) {
	for want, change := range map[string]func(*benchmark.Config){
		"differs in text, min_predictions": func(c *benchmark.Config) { c.Templates[0].Text, c.Templates[0].MinPredictions = "Other?", 5 },
		"two templates are named fred":     func(c *benchmark.Config) { c.Templates = append(c.Templates, c.Templates[0]) },
		"over 1000 releases": func(c *benchmark.Config) {
			c.Templates[0].Name, c.Templates[0].Start = "old", record.Day(2021, 1, 1)
		},
		"no template has that series": func(c *benchmark.Config) { c.StooqFiles = map[string][]byte{"x": nil} },
		"no password or query": func(c *benchmark.Config) {
			c.Endpoints[resolve.FRED] = benchmark.Endpoint{URL: c.Endpoints[resolve.FRED].URL + "?key=1"}
		},
		"is negative":  func(c *benchmark.Config) { c.Endpoints[resolve.Stooq] = benchmark.Endpoint{Interval: -time.Second} },
		"is too small": func(c *benchmark.Config) { c.Ranking.Window = 10 },
	} {
		r := newRig(t, eleven, once(resolve.FRED))
		r.tick(january(1))
		size := r.Snapshot().Size()
		r.now, r.config.Offline = january(5), true
		change(&r.config)
		if _, err := benchmark.Tick(t.Context(), r, r.config); err == nil || !strings.Contains(err.Error(), want) || r.Snapshot().Size() != size {
			t.Errorf("got %v and %d more records, want %s", err, r.Snapshot().Size()-size, want)
		}
	}
}
