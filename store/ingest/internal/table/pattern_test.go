package table

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, header, want string }{
		{"q{quantile_level}", "Q0.25", "map[quantile_level:0.25]"},
		{"q{quantile_level}", "quality", "map[]"},
		{"q{quantile_level%}", "q5", "map[quantile_level:5%]"},
		{"{model}{draw}", "gfs12", "map[draw:12 forecaster:gfs]"},
		{"{forecaster}-lo-{level%}", "a-lo-b-lo-80", "map[forecaster:a-lo-b level:80%]"},
		{"P({label})", "P(a.b)", "map[label:a.b]"},
		{"a.{draw}", "ab1", "map[]"},
		{"h={tag.horizon}", "h=3", "map[tag.horizon:3]"},
		{"point=F{question}", "F1", "map[question:1]"},
		{"x<{threshold}", "x<-1.5e3", "map[threshold:-1.5e3]"},
	} {
		p, err := parsePattern(c.pattern)
		if err != nil {
			t.Fatal(c.pattern, err)
		}
		if got := fmt.Sprint(p.match(c.header)); got != c.want {
			t.Errorf("%s on %s: got %s, want %s", c.pattern, c.header, got, c.want)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"q": "no column is named", "{draw": "pair up", "draw}": "pair up", "{{draw}}": "pair up", "{}": "not a column", "{colour}": "not a column",
		"{model}{forecaster}": "twice", "{draw}_{threshold}": "only one", "{draw%}": "percent", "{outcome}": "begin the pattern with outcome=",
		"point=m{draw}": "is a value", strings.Repeat("x", 300) + "{draw}": "limit of 256",
	} {
		if _, err := parsePattern(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", pattern, err, want)
		}
	}
}

// FuzzPattern checks that a pattern is refused, or else fits the header that it
// spells with a 7 for each column, and reads from any header only its own columns.
func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"{quantile_level}", "lower={forecaster}-lo-{level%}", "P({label}|{tag.x})", "a={draw}", "}{", "\\Q{question}\xff"} {
		f.Add(seed, "ets-lo-80")
	}
	braces := regexp.MustCompile(`\{[^}]*\}`)
	f.Fuzz(func(t *testing.T, source, header string) {
		p, err := parsePattern(source)
		if err != nil {
			return
		}
		spelled := braces.ReplaceAllString(text.Tidy(source), "7")
		if p.into != colImplied {
			_, spelled, _ = strings.Cut(spelled, "=")
		}
		if len(p.match(spelled)) != strings.Count(source, "{") {
			t.Errorf("%q reads %v from %q", source, p.match(spelled), spelled)
		}
		if gives := p.match(header); gives != nil && len(gives) != len(p.captures) {
			t.Errorf("%q reads %v from %q", source, gives, header)
		}
	})
}
