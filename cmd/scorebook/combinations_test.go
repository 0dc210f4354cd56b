package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
)

var (
	combinations = flag.Int("combinations", 24, "how many seeded logs and requests to try")
	keptLogs     = flag.String("keep", "", "a folder in which to keep their exports")
)

// A combination is a seeded log, and a request on it.
type combination struct {
	*testing.T
	random    *rand.Rand
	folder    string
	isNumeric bool
	command   []string
	flags     []string
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newCombination(t *testing.T, seed int) *combination {
	c := &combination{T: t, random: rand.New(rand.NewPCG(uint64(seed), 22)), folder: t.TempDir(), isNumeric: seed%2 == 1}
	c.command = [][]string{{"evaluate"}, {"leaderboard"}, {"compare", "a", "b"}}[seed/2%3]
	rule, pick := oneOf(c.random, "binary-brier-v1", "binary-log-v1"), oneOf(c.random, "latest", "first", "all", "time-average", "window", "lead=2d")
	by, aggregate := oneOf(c.random, "forecaster", "region"), oneOf(c.random, "", "mean", "median", "logit-mean", "logit-mean:2")
	if c.isNumeric {
		rule, pick = oneOf(c.random, "wis-v1", "log-wis-v1"), strings.Replace(pick, "window", "all", 1)
		by, aggregate = by+",target", oneOf(c.random, "", "mean", "median")
	}
	c.flags = []string{"--lenient", "--rule", rule, "--pick", pick, "--by", by}
	if aggregate != "" {
		c.flags = append(c.flags, "--aggregate", "x="+aggregate, "--members", "a,c")
		if c.command[0] == "compare" {
			c.command = []string{"compare", "x", "b"}
		}
	}
	if balance := oneOf(c.random, "", "", "region", "cluster"); balance != "" {
		c.flags = append(c.flags, "--balance", balance)
	}
	c.add([]string{"a", "b", "c"}, "cases", "deaths")
	return c
}

// add imports forecasts on forty questions for each target. Some are repeated, skipped or unresolved.
func (c *combination) add(forecasters []string, targets ...string) {
	var text strings.Builder
	text.WriteString("question,target,region,cluster,w,deadline,known_at,outcome,forecaster,issued_at,")
	text.WriteString(map[bool]string{false: "probability\n", true: "quantile_level,predicted\n"}[c.isNumeric])
	for _, target := range targets {
		scale := map[string]float64{"cases": 1000, "deaths": 0.01}[target] + 1e-3
		for q := range 40 {
			outcome := fmt.Sprint("2025-01-20,", c.random.IntN(2))
			if c.isNumeric {
				outcome = fmt.Sprint("2025-01-20,", scale*float64(1+c.random.IntN(9)))
			}
			if q%13 == 12 {
				outcome = ","
			}
			question := fmt.Sprintf("%s-%d,%s,r%d,%s-%d,%d,2025-01-10,%s", target, q, target, q%2, target, q/3, 1+q%3, outcome)
			for _, name := range forecasters {
				for day := range oneOf(c.random, 0, 1, 1, 1, 2, 3) {
					row := fmt.Sprintf("%s,%s,2025-01-%02d,", question, name, 1+4*day)
					if !c.isNumeric {
						fmt.Fprintf(&text, "%s%.2f\n", row, float64(1+c.random.IntN(19))/20)
						continue
					}
					middle := scale * (3 + 4*c.random.Float64())
					fmt.Fprintf(&text, "%s0.25,%v\n%s0.5,%v\n%s0.75,%v\n", row, middle-scale, row, middle, row, middle+scale)
				}
			}
		}
	}
	must(0, os.WriteFile(c.path("t.csv"), []byte(text.String()), 0o600))
	args := []string{"import", c.path("t.csv"), "--column", "weight=w", "--column", "question_tag.region=region", "--column", "question_tag.target=target"}
	if c.isNumeric {
		args = append(args, "--column", "quantile_level=quantile_level")
	}
	c.scorebook(args...)
}

func (c *combination) path(name string) string { return filepath.Join(c.folder, name) }

func (c *combination) scorebook(args ...string) string {
	c.Helper()
	var out, complaint strings.Builder
	if run(c.Context(), append(args, "--store", c.path("s.book")), nil, &out, &complaint) != success {
		c.Fatalf("%s: %s%s", args, &out, &complaint)
	}
	return out.String()
}

func (c *combination) ask(more ...string) string {
	c.Helper()
	return c.scorebook(slices.Concat(c.command, c.flags, more)...)
}

func decode[T any](text string) (value T) {
	must(0, json.Unmarshal([]byte(text), &value))
	return value
}

// A headline is a figure as --json gives it: a group's mean, or a difference.
type headline struct {
	Forecaster, Tag  string
	Mean, Difference eval.Figure
	Rank             eval.Figure
	Relative         eval.Figure `json:"relative_skill"`
	Interval         analysis.Interval
	A, B             *headline
}

func (h headline) value() eval.Figure { return cmp.Or(h.Mean, h.Difference) }

func (c *combination) headlines(more ...string) []headline {
	c.Helper()
	text := c.ask(append(more, "--json")...)
	switch {
	case c.command[0] == "evaluate":
		return decode[struct{ Summary []headline }](text).Summary
	case text[0] == '{':
		return []headline{decode[headline](text)}
	}
	return decode[[]headline](text)
}

func eachCombination(t *testing.T, check func(*combination)) {
	for seed := range *combinations {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			check(newCombination(t, seed))
		})
	}
}

func TestAFigureIsTheSameEverywhere(t *testing.T) {
	eachCombination(t, func(c *combination) {
		before := c.headlines("--name", "before")
		c.scorebook("correct", "--outcome-of", "cases-0", "--set", "outcome=annulled", "--reason", "void")
		c.add([]string{"a", "b"}, "tests")
		after := c.headlines("--name", "main")
		c.scorebook("publish", c.path("paper"))
		c.checkTables(after)
		c.checkAudit(after)
		c.checkDiff(before, after)
		c.scorebook(slices.Concat([]string{"calibration", "--save"}, c.flags, []string{"--pick", "latest"})...)
		c.checkWithoutFusing()
	})
}

func (c *combination) checkTables(want []headline) {
	read := func(name string) string { return string(must(os.ReadFile(c.path("paper/" + name)))) }
	lines := must(csv.NewReader(strings.NewReader(read("tables/main.csv"))).ReadAll())
	column := slices.IndexFunc(lines[0], regexp.MustCompile(`^(difference in )?(Brier score|log score|(log )?WIS)$`).MatchString)
	shown := []string{c.ask(), read("tables/main.md"), strings.ReplaceAll(read("tables/main.tex"), `\ensuremath{-}`, "-"), read("report.html")}
	numbers := slices.Collect(maps.Values(decode[map[string]eval.Figure](read("numbers.json"))))
	for i, h := range want {
		cell := lines[i+1][column]
		_, digits, _ := strings.Cut(cell, ".")
		rounded, _ := strconv.ParseFloat(cell, 64)
		if math.Abs(rounded-h.value().Value) > 0.5001*math.Pow10(-len(digits)) || (rounded == 0 && h.Mean.Value > 0) {
			c.Errorf("the table has %s for %v", cell, h.value())
		}
		for k, text := range shown {
			if !strings.Contains(text, cell) {
				c.Errorf("output %d lacks %s", k, cell)
			}
		}
		if h.value().Defined && !slices.Contains(numbers, h.value()) {
			c.Errorf("numbers.json lacks %v", h.value())
		}
	}
}

func (c *combination) checkAudit(want []headline) {
	text := c.scorebook("audit", "main", "--save", "--json")
	if text[0] == '{' {
		text = "[" + text + "]"
	}
	audits := decode[[]analysis.Audit](text)
	for i, h := range want {
		got := audits[i].Alternatives[0]
		if cmp.Or(got.Mean, got.Difference) != h.value() || got.Interval != h.Interval || got.Rank != h.Rank {
			c.Errorf("the audit has %+v for %+v", got, h)
		}
	}
}

func (c *combination) checkDiff(before, after []headline) {
	moves := decode[analysis.Difference](c.scorebook("diff", "before", "main", "--json")).Moves
	for side, headlines := range [][]headline{before, after} {
		for _, h := range headlines {
			h = *cmp.Or(h.A, &h)
			i := slices.IndexFunc(moves, func(m analysis.Move) bool { return m.Forecaster == h.Forecaster && m.Tag == h.Tag })
			m := moves[max(i, 0)]
			if h.Mean.Defined && ([]eval.Figure{m.From, m.To}[side] != h.Mean || []eval.Figure{m.RankBefore, m.RankAfter}[side] != h.Rank) {
				c.Errorf("side %d of the diff has %+v for %+v", side, m, h)
			}
		}
	}
}

func (c *combination) checkWithoutFusing() {
	export := filepath.Join(cmp.Or(*keptLogs, c.folder), filepath.Base(c.Name())+".jsonl")
	c.scorebook("export", export)
	check := exec.CommandContext(c.Context(), "scorebook", "reproduce", "--all", export)
	check.Env = append(os.Environ(), "GODEBUG=cpu.fma=off")
	if out, err := check.CombinedOutput(); err != nil {
		c.Errorf("%v: %s", err, out)
	}
}

func TestWhatIsUnrelatedChangesNothing(t *testing.T) {
	eachCombination(t, func(c *combination) {
		before := c.headlines("--name", "main")
		// Another target is unrelated to numbers, and another forecaster to all but a leaderboard.
		forecasters := []string{"z"}
		switch {
		case c.isNumeric:
			forecasters = []string{"a", "b", "z"}
		case c.command[0] == "leaderboard":
			c.flags = append(c.flags, "--not-forecaster", "z")
		}
		c.add(forecasters, "tests")
		c.scorebook("correct", "--outcome-of", "tests-1", "--set", "outcome=annulled", "--reason", "void")
		after := slices.DeleteFunc(c.headlines(), func(h headline) bool { return h.Forecaster == "z" || strings.HasSuffix(h.Tag, "tests") })
		if !reflect.DeepEqual(before, after) {
			c.Errorf("%v became %v", before, after)
		}
		isSame := c.command[0] == "compare" && !c.isNumeric
		if listed := decode[[]reproduce.Listing](c.scorebook("results", "--json")); listed[1].Stale == isSame {
			c.Errorf("stale is %v", listed[1].Stale)
		}
	})
}

func TestAnAggregateOfOneIsThatMember(t *testing.T) {
	eachCombination(t, func(c *combination) {
		c.command = []string{"evaluate"}
		method := oneOf(c.random, "mean", "median", map[bool]string{false: "logit-mean", true: "mean"}[c.isNumeric])
		all := c.headlines("--aggregate", "only="+method, "--members", "b")
		of := func(name string) (own []eval.Figure) {
			for _, h := range all {
				if h.Forecaster == name {
					own = append(own, h.Mean, h.Interval[0])
				}
			}
			return own
		}
		if len(of("b")) == 0 || !slices.Equal(of("b"), of("only")) {
			c.Errorf("the %s of b has %v, and b has %v", method, of("only"), of("b"))
		}
	})
}

func TestExtremeValuesGiveAFigureOrARefusal(t *testing.T) {
	for _, extreme := range [][4]string{
		{"1e160", "1e160", "1e160", "9"}, {"-1.7e308", "0", "1.7e308", "1.7e308"}, {"1", "2", "3", "1e99"},
		{"5e-324", "5e-324", "1e-320", "0"}, {"9", "9", "9", "9"}, {"-1e200", "0", "1e200", "-1e154"},
	} {
		t.Run(extreme[0], func(t *testing.T) {
			t.Parallel()
			c := &combination{T: t, folder: t.TempDir()}
			text := "question,forecaster,quantile_level,predicted,outcome\n"
			for i := range 8 * 2 * 3 {
				q, name, k := i/6, "ab"[i/3%2:][:1], i%3
				value, outcome := fmt.Sprint(q+3*k+i/3%2*q), "9"
				if q == 0 {
					outcome = extreme[3]
				}
				if i < 3 {
					value = extreme[k]
				}
				text += fmt.Sprintf("q%d,%s,%v,%s,%s\n", q, name, float64(k+1)/4, value, outcome)
			}
			must(0, os.WriteFile(c.path("t.csv"), []byte(text), 0o600))
			c.scorebook("import", c.path("t.csv"))
			for i, line := range []string{"evaluate --baseline b", "compare a b", "leaderboard --aggregate x=mean", "calibration", "audit", "report -o -"} {
				if out := c.scorebook(append(strings.Fields(line), "--lenient", "--name", fmt.Sprint("n", i))...); regexp.MustCompile(`\bNaN\b`).MatchString(out) {
					t.Errorf("%s printed NaN", line)
				}
			}
			c.scorebook("publish", c.path("paper"))
			c.scorebook("reproduce", "--all", c.path("paper"))
		})
	}
}
