//go:build linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// These logs are for the commands that need more than a table of forecasts.

var numberJobs = []growthJob{
	{"import", "import table.csv --store new.book"},
	{"evaluate", "evaluate --lenient --rule wis-v1 --save"},
	{"evaluate-median", "evaluate --lenient --rule wis-v1 --aggregate crowd=median"},
	{"calibration", "calibration --lenient --rule wis-v1"},
	{"compare", "compare f0 f1 --lenient --rule wis-v1"},
	{"leaderboard", "leaderboard --lenient --rule wis-v1"},
	{"refresh", "refresh"},
	{"publish", "publish paper"},
	{"reproduce", "reproduce --all"},
	{"diff", "diff before after"},
}

// fillNumbers has twenty forecasters who give five quantiles each. One observation in ten is revised between two results.
func fillNumbers(b *testing.B, log growthLog, rows int) {
	const forecasters = 20
	random := rand.New(rand.NewPCG(1, 5))
	table, revised := []byte("question,forecaster,quantile_level,value,outcome\n"), []byte("question,outcome\n")
	for q := range rows / forecasters {
		for f := range forecasters {
			centre := float64(q%50) + random.NormFloat64()
			for _, level := range []float64{0.1, 0.25, 0.5, 0.75, 0.9} {
				table = fmt.Appendf(table, "q%d,f%d,%v,%.3f,%d\n", q, f, level, centre+4*(level-0.5), q%50)
			}
		}
		if q%10 == 0 {
			revised = fmt.Appendf(revised, "q%d,%d.5\n", q, q%50)
		}
	}
	log.write("table.csv", string(table))
	log.write("revised.csv", string(revised))

	log.run(b, "import table.csv")
	log.run(b, "evaluate --lenient --rule wis-v1 --name before")
	log.run(b, "import revised.csv --correct revised")
	log.run(b, "evaluate --lenient --rule wis-v1 --name after")
}

var dayJobs = []growthJob{
	{"tick", "benchmark tick --offline --now $LATER"},
	{"questions", "benchmark questions --now $TODAY"},
	{"generations", "benchmark generations --now $TODAY"},
	{"resolutions", "benchmark resolutions"},
	{"ranking", "benchmark ranking"},
	{"history", "benchmark history human f0"},
	{"results", "results"},
	{"verify", "verify"},
}

const growthTemplate = `name: t%d
text: Above {above}?
category: test
every: day
start: 2131-01-01
end: 2131-01-01
deadline: 1d
observation: 2d
resolution: 3d
source: stooq
series: x
above: 10
rule: binary-brier-v1
min_predictions: 1
`

// fillDays makes a standing benchmark of a hundred entrants. For each 500 rows it has
// ranked one day by $TODAY, and will have missed one by $LATER. The days grow with the log,
// so a tick that read all of it for each day would take a hundred times as long.
func fillDays(b *testing.B, log growthLog, rows int) {
	const entrants = 100
	days := rows / 500
	today := time.Date(2131, 1, 4+days, 0, 0, 0, 0, time.UTC)
	log.variables["TODAY"] = today.Format(time.DateOnly)
	log.variables["LATER"] = today.AddDate(0, 0, days).Format(time.DateOnly)

	must(0, os.Mkdir(filepath.Join(log.folder, "templates"), 0o700))
	random := rand.New(rand.NewPCG(1, 3))
	table := []byte("question,forecaster,forecaster_type,probability\n")
	for q := range rows / entrants {
		log.write(fmt.Sprintf("templates/t%d.yaml", q), fmt.Sprintf(growthTemplate, q))
		for f := range entrants {
			table = fmt.Appendf(table, "t%d/2131-01-01,f%d,human,%.4f\n", q, f, random.Float64())
		}
	}
	log.write("table.csv", string(table))
	log.write("x.csv", "Date,Close\n2131-01-03,11\n2131-01-04,9\n")

	log.run(b, "benchmark tick templates --offline --now 2131-01-01")
	log.run(b, "import table.csv")
	log.run(b, "benchmark tick --offline --stooq-file x=x.csv --now 2131-01-04")
	log.run(b, "benchmark tick --offline --now $TODAY")
}

var studyJobs = []growthJob{
	{"check", "study check third.yaml"},
	{"register", "study register third.yaml"},
	{"run", "study run second"},
	{"status", "study status first --cells"},
	{"tune", "study tune direct --run first --lenient"},
	{"plan-list", "plan list"},
}

const growthProtocol = `name: %s
mode: historical
cutoff: 2024-06-01
baseline: coin
arms:
  - {name: direct, model: {name: m, url: %q}, training_cutoff: 2023-01-01, training_source: the model card}
  - {name: coin, uniform: true}
limits: {budget_usd: 1000, reserve_usd: 0.01}
`

const growthReply = `{"choices":[{"finish_reason":"stop","message":{"content":"{\"probabilities\":{\"Yes\":0.7,\"No\":0.3}}"}}],"usage":{"cost":0.001}}`

// fillStudy has a question for each fifty rows, since every cell is a write of its own.
// The first study has been run, the second is registered, and the third is only a file.
func fillStudy(b *testing.B, log growthLog, rows int) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		must(io.WriteString(w, growthReply))
	}))
	b.Cleanup(provider.Close)
	for _, name := range []string{"first", "second", "third"} {
		log.write(name+".yaml", fmt.Sprintf(growthProtocol, name, provider.URL))
	}
	table := []byte("question,text,deadline,known_at,outcome\n")
	for q := range rows / 50 {
		table = fmt.Appendf(table, "q%d,Will it rain?,2025-01-01,2025-01-02,%d\n", q, q%2)
	}
	log.write("table.csv", string(table))

	log.run(b, "import table.csv")
	log.run(b, "study register first.yaml")
	log.run(b, "study run first")
	log.run(b, "study register second.yaml")
}

var stampJobs = []growthJob{
	{"stamp", "stamp $AUTHORITY --roots root.pem"},
	{"check", "stamp check --roots root.pem"},
}

// fillStamps stamps the first shape's table, with an authority on loopback.
func fillStamps(b *testing.B, log growthLog, rows int) {
	root, handler := newAuthority(time.Now(), false)
	authority := httptest.NewServer(handler)
	b.Cleanup(authority.Close)
	log.variables["AUTHORITY"] = authority.URL
	log.write("root.pem", string(root))
	growthShapes[0].writeTable(filepath.Join(log.folder, "table.csv"), rows, 1)

	log.run(b, "import table.csv")
	log.run(b, "stamp $AUTHORITY --roots root.pem")
}
