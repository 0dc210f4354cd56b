//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var growthRows = flag.Int("rows", 20_000, "the forecasts in the smaller of BenchmarkGrowth's two logs")

const (
	// mostGrowth is how many times longer a command may take on ten times the rows.
	mostGrowth = 12
	// mostGrowthOfAll is the same for ten times as many results too. They
	// cover 100 times as many rows in all, and share the hashing and decoding of those.
	mostGrowthOfAll = 60
	// mostRetries is how often a command that seems to grow faster is run again, since one run can be a quarter out.
	mostRetries = 4
	// leastWork stands in for a smaller time, of which a ratio would be mostly noise.
	leastWork = 50 * time.Millisecond
	// patience ends a command that has gone quadratic. It allows for a busy machine.
	patience = 3 * time.Minute
)

// A growthShape is a way in which a log can grow.
type growthShape struct {
	name string
	// place gives the question and the forecaster of the i-th of n rows.
	place func(i, n int) (question, forecaster int)
	// isCorrected says that every forecast is corrected once.
	isCorrected bool
}

var growthShapes = []growthShape{
	{name: "forecasters", place: fiveOfAHundred},
	{name: "questions", place: func(i, _ int) (int, int) { return i / 2, i % 2 }},
	{name: "chain", place: func(i, _ int) (int, int) { return i/5 + i%5, i / 5 }},
	{name: "leagues", place: func(i, _ int) (int, int) { return i / 2, i/10*2 + i%2 }},
	{name: "updates", place: func(i, _ int) (int, int) { return i % 10, i / 10 % 10 }},
	{name: "corrections", place: func(i, _ int) (int, int) { return i / 20, i % 20 }, isCorrected: true},
}

// fiveOfAHundred gives each forecaster one question, by chance, from each fifth of a hundred.
func fiveOfAHundred(i, _ int) (question, forecaster int) {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	return i%5*20 + random.IntN(20), i / 5
}

// A growthJob is a command to time. Its line may name the variables of a [growthLog].
type growthJob struct{ name, line string }

// growthJobs run on each shape. Each starts from the same log, in which the
// evaluations named before and after are saved.
var growthJobs = []growthJob{
	{"score", "score table.csv --store new.book"},
	{"import", "import table.csv --store new.book"},
	{"import-again", "import last.csv"},
	{"evaluate", "evaluate --lenient --save"},
	{"evaluate-by-tag", "evaluate --lenient --by pooled,category"},
	{"evaluate-baseline", "evaluate --lenient --baseline f0"},
	{"evaluate-window", "evaluate --lenient --pick window"},
	{"evaluate-median", "evaluate --lenient --aggregate crowd=median"},
	{"correct", "correct --outcome-of q1 --set outcome=annulled --reason void"},
	{"show", "show before"},
	{"log", "log"},
	{"fork", "fork new.book --before last"},
	{"calibration", "calibration --lenient"},
	{"compare", "compare f0 f1 --lenient --save"},
	{"leaderboard", "leaderboard --lenient"},
	{"leaderboard-peer", "leaderboard --lenient --score peer"},
	{"audit", "audit --lenient"},
	{"plan-register", "plan register plan.yaml"},
	{"plan-list", "plan list"},
	{"report", "report --lenient -o -"},
	{"rows", "rows --lenient"},
	{"results", "results"},
	{"publish", "publish paper"},
	{"verify", "verify"},
	{"verify-export", "verify log.jsonl"},
	{"verify-compact", "verify log.cbor.gz"},
	{"reproduce", "reproduce --all"},
	{"diff", "diff before after"},
	{"diff-json", "diff before after --json"},
	{"export", "export -"},
	{"export-compact", "export - --compact"},
	{"restore", "restore log.jsonl --store new.book"},
	{"checkpoint", "checkpoint"},
	{"prove", "prove before"},
	{"prove-growth", "prove --from first.checkpoint"},
	{"ranking", "benchmark ranking --preview"},
	{"tick", "benchmark tick --offline"},
}

// BenchmarkGrowth runs each command on a log of each shape, and on one ten times
// as large. It fails where the processor time grows over twelve times. doc/performance.md has the figures.
func BenchmarkGrowth(b *testing.B) {
	command := filepath.Join(b.TempDir(), "scorebook")
	must(exec.CommandContext(b.Context(), "go", "build", "-o", command, ".").Output())
	measure := func(name string, fill func(*testing.B, growthLog, int), jobs []growthJob, eachResult ...growthJob) {
		b.Run(name, func(b *testing.B) {
			small := growthLog{command, b.TempDir(), map[string]string{}}
			large := growthLog{command, b.TempDir(), map[string]string{}}
			fill(b, small, *growthRows)
			fill(b, large, 10**growthRows)
			for _, job := range jobs {
				b.Run(job.name, func(b *testing.B) { measureGrowth(b, small, large, job.line, mostGrowth) })
			}
			for _, job := range eachResult {
				b.Run(job.name, func(b *testing.B) { measureGrowth(b, small, large, job.line, mostGrowthOfAll) })
			}
		})
	}
	for _, shape := range growthShapes {
		measure(shape.name, shape.fill, growthJobs)
	}
	measure("numbers", fillNumbers, numberJobs)
	measure("season", fillSeason, seasonJobs, everyResultJobs...)
	measure("days", fillDays, dayJobs)
	measure("study", fillStudy, studyJobs)
	measure("stamps", fillStamps, stampJobs)
}

// measureGrowth takes the least of the runs, since other work on the machine can only add to them.
func measureGrowth(b *testing.B, small, large growthLog, line string, most float64) {
	startUp, less, more := patience, patience, patience
	var peak int64
	var growth float64
	runBoth := func() {
		startUp = min(startUp, small.run(b, "--version").processor)
		less = min(less, small.runOnCopy(b, line).processor)
		cost := large.runOnCopy(b, line)
		more = min(more, cost.processor)
		peak = max(peak, cost.memory)
		growth = float64(more-startUp) / float64(max(less-startUp, leastWork))
	}
	for b.Loop() {
		runBoth()
	}
	for retry := 0; retry < mostRetries && growth > most; retry++ {
		runBoth()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(less.Seconds(), "small-s")
	b.ReportMetric(more.Seconds(), "large-s")
	b.ReportMetric(float64(peak)/1e6, "large-MB")
	b.ReportMetric(growth, "times")
	if growth > most {
		b.Errorf("it grew %.1f times, from %.2f s to %.2f s and %d MB", growth, less.Seconds(), more.Seconds(), peak/1e6)
	}
}

// A growthLog is a folder with a store, and the files that the jobs read.
type growthLog struct {
	command, folder string
	variables       map[string]string
}

func (l growthLog) write(name, content string) {
	must(0, os.WriteFile(filepath.Join(l.folder, name), []byte(content), 0o600))
}

func (s growthShape) fill(b *testing.B, log growthLog, rows int) {
	s.writeTable(filepath.Join(log.folder, "table.csv"), rows, 1)
	log.run(b, "import table.csv")
	log.run(b, "checkpoint -o first.checkpoint")
	log.run(b, "evaluate --lenient --name before")
	if s.isCorrected {
		s.writeTable(filepath.Join(log.folder, "last.csv"), rows, 2)
		log.run(b, "import last.csv --correct again")
	} else {
		s.writeTable(filepath.Join(log.folder, "last.csv"), rows, 1)
	}
	log.run(b, "evaluate --lenient --accept-late-corrections --name after")
	log.run(b, "export log.jsonl")
	log.run(b, "export log.cbor.gz --compact")
	log.write("plan.yaml", "name: june\nforecasters: [f0, f1]\nlook: {resolved: 60}\n")
}

// writeTable writes the same rows for any seed, but for their probabilities. Each is issued a second after the last.
func (s growthShape) writeTable(path string, rows int, seed uint64) {
	file := must(os.Create(path))
	w := bufio.NewWriter(file)
	random := rand.New(rand.NewPCG(seed, 2))
	must(w.WriteString("question,category,deadline,forecaster,issued_at,probability,outcome\n"))
	for i := range rows {
		question, forecaster := s.place(i, rows)
		issued := time.Date(2024, 1, 1, 0, 0, i, 0, time.UTC).Format(time.RFC3339)
		must(fmt.Fprintf(w, "q%d,c%d,2025-01-01,f%d,%s,%.4f,%d\n", question, question/10, forecaster, issued, 0.01+0.98*random.Float64(), question%2))
	}
	must(0, w.Flush())
	must(0, file.Close())
}

// A growthCost is what one run took.
type growthCost struct {
	processor time.Duration
	memory    int64 // bytes
}

func (l growthLog) run(b *testing.B, line string) growthCost {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	var complaint bytes.Buffer
	line = os.Expand(line, func(name string) string { return l.variables[name] })
	cmd := exec.CommandContext(ctx, l.command, strings.Fields(line)...)
	cmd.Dir = l.folder
	cmd.Env = append(os.Environ(), "SCOREBOOK_STORE=")
	cmd.Stderr = &complaint
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", line, err, &complaint)
	}
	state := cmd.ProcessState
	return growthCost{state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss * 1024}
}

// runOnCopy leaves the log as it was, whatever the command writes.
func (l growthLog) runOnCopy(b *testing.B, line string) growthCost {
	const store = "scorebook.book"
	scratch := l
	scratch.folder = must(os.MkdirTemp(filepath.Dir(l.folder), "scratch"))
	defer os.RemoveAll(scratch.folder)
	for _, file := range must(os.ReadDir(l.folder)) {
		if name := file.Name(); name != store {
			must(0, os.Symlink(filepath.Join(l.folder, name), filepath.Join(scratch.folder, name)))
		}
	}
	must(exec.CommandContext(b.Context(), "cp", filepath.Join(l.folder, store), scratch.folder).Output())
	return scratch.run(b, line)
}
