//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A season gains questions every night, each with a forecast from everyone. A question
// resolves two nights later, and one outcome in 200 is flipped five nights after that.
type season struct{ nights, questions, forecasters int } // the questions are each night's

// writeNight writes a night's new forecasts, and the whole file of outcomes as it then stands.
func (s season) writeNight(log growthLog, night int) (importLine string) {
	random := rand.New(rand.NewPCG(uint64(night), 4))
	issued := time.Date(2024, 1, 1+night, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
	forecasts, outcomes := []byte("question,forecaster,issued_at,probability\n"), []byte("question,outcome\n")
	for q := range (night + 1) * s.questions {
		age, answer := night-q/s.questions, q%2
		if q%200 == 1 && age >= 7 {
			answer = 1 - answer
		}
		if age >= 2 {
			outcomes = fmt.Appendf(outcomes, "q%06d,%d\n", q, answer)
		} else {
			outcomes = fmt.Appendf(outcomes, "q%06d,\n", q)
		}
		for f := 0; age == 0 && f < s.forecasters; f++ {
			forecasts = fmt.Appendf(forecasts, "q%06d,f%03d,%s,%.4f\n", q, f, issued, 0.25*float64(answer)+0.75*random.Float64())
		}
	}
	name := fmt.Sprintf("%03d-forecasts.csv", night)
	log.write(name, string(forecasts))
	log.write("outcomes.csv", string(outcomes))
	return "import " + name + " outcomes.csv --correct nightly"
}

const nightlyResult = "evaluate --lenient --name board"

// fill imports every night but the last, names a result after each, and publishes
// the last of those in the folder "paper". It returns the line that imports the last night.
func (s season) fill(b *testing.B, log growthLog) (lastImport string) {
	for night := range s.nights - 1 {
		log.run(b, s.writeNight(log, night))
		log.run(b, nightlyResult)
	}
	log.run(b, "publish paper")
	return s.writeNight(log, s.nights-1)
}

// fillSeason has 30 nights for 20,000 rows, and 300 for ten times as many. Its result has just gone stale.
func fillSeason(b *testing.B, log growthLog, rows int) {
	s := season{nights: rows * 3 / 2000, questions: 33, forecasters: 20}
	log.run(b, s.fill(b, log))
	log.variables["IMPORT"] = s.writeNight(log, s.nights)
}

var seasonJobs = []growthJob{
	{"import", "$IMPORT"},
	{"evaluate", nightlyResult},
	{"results", "results"},
	{"refresh", "refresh"},
	{"publish", "publish next --since paper"},
}

// everyResultJobs check ten times as many results, each on ten times the rows.
var everyResultJobs = []growthJob{
	{"verify", "verify"},
	{"reproduce", "reproduce --all"},
	{"reproduce-folder", "reproduce --all paper"},
}

// seasonPeer is DuckDB's version of the last night. It reads every night's forecasts
// and the newest outcomes, checks them, and takes each forecaster's mean.
const seasonPeer = `
CREATE TABLE forecasts AS FROM read_csv('*-forecasts.csv', header = true, columns =
	{question: 'TEXT', forecaster: 'TEXT', issued_at: 'TIMESTAMP', probability: 'DOUBLE'});
CREATE TABLE outcomes AS FROM read_csv('outcomes.csv', header = true, columns = {question: 'TEXT', outcome: 'DOUBLE'});
SELECT count(*) FROM forecasts WHERE NOT coalesce(probability BETWEEN 0 AND 1, false)
	OR question IS NULL OR forecaster IS NULL OR issued_at IS NULL;
SELECT count(*) FROM (SELECT 1 FROM forecasts GROUP BY question, forecaster, issued_at HAVING count(*) > 1);
SELECT count(*) FROM (SELECT 1 FROM outcomes GROUP BY question HAVING count(*) > 1);
SELECT forecaster, avg(pow(probability - outcome, 2)) FROM forecasts JOIN outcomes USING (question) GROUP BY 1 ORDER BY 1;`

// BenchmarkSeason sets the last night of a season of 50, and the rechecking of them all, against one pass of DuckDB.
func BenchmarkSeason(b *testing.B) {
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		b.Skip(err)
	}
	const nights = 50
	log := growthLog{filepath.Join(b.TempDir(), "scorebook"), b.TempDir(), nil}
	must(exec.CommandContext(b.Context(), "go", "build", "-o", log.command, ".").Output())
	lastImport := season{nights, *benchQuestions / nights, *benchForecasters}.fill(b, log)
	log.write("peer.sql", seasonPeer)
	peer := growthLog{duckdb, log.folder, nil}
	book, eve := filepath.Join(log.folder, "scorebook.book"), filepath.Join(log.folder, "eve.book")
	must(0, os.Rename(book, eve))

	jobs := []string{"duckdb", lastImport, nightlyResult, "results", "reproduce --all", "publish next --since paper", "reproduce --all next"}
	seconds, peak := make([][]float64, len(jobs)), make([]int64, len(jobs))
	for b.Loop() {
		must(exec.CommandContext(b.Context(), "cp", eve, book).Output())
		os.RemoveAll(filepath.Join(log.folder, "next"))
		for i, job := range jobs {
			runner := log
			if i == 0 {
				runner, job = peer, "-csv -f peer.sql"
			}
			cost := runner.run(b, job)
			seconds[i], peak[i] = append(seconds[i], cost.processor.Seconds()), max(peak[i], cost.memory)
		}
	}
	printMedians(jobs, seconds, peak)
}
