package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

// races returns a table with no question column, in which each of six races is forecast on seven days.
func races(header string, row func(race, day int) string) string {
	lines := []string{header}
	for day := 1; day <= 7; day++ {
		for race := range 6 {
			lines = append(lines, row(race, day))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func dailyForecast(race, day int) string {
	return fmt.Sprintf("r%d,2025-01-0%d,0.%d,%d", race, day, day, race%2)
}

const dailyHeader = "race,forecast_date,prob,outcome"

func countsIn(t *testing.T, book *store.Book) eval.Counts {
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable})).Counts
}

func TestRowsThatRepeatAnEventAreOneCluster(t *testing.T) {
	daily := races(dailyHeader, dailyForecast)
	for name, c := range map[string]struct {
		table    string
		opts     ingest.Options
		clusters int
	}{
		"a race on each day": {table: daily, clusters: 6},
		"a numbered game": {table: races("game_id,prob,outcome", func(race, day int) string {
			return fmt.Sprintf("%d,0.%d,%d", race, day, race%2)
		}), clusters: 6},
		"models on one race": {table: races("race,method,prob,outcome", func(race, day int) string {
			return fmt.Sprintf("r%d,m%d,0.5,%d", race, day, race%2)
		}), clusters: 6},
		"a day in several windows": {table: races("ds,window,prob,outcome", func(race, day int) string {
			return fmt.Sprintf("2025-02-0%d,w%d,0.5,%d", race+1, day, race%2)
		}), clusters: 6},
		"clusters of the user's": {table: daily, opts: mapping(columns{"cluster": "forecast_date"}), clusters: 7},
		"none, as the user says": {table: daily, opts: ingest.Options{Set: columns{"cluster": ""}}},
		"a team that wins and loses": {table: races("team,prob,outcome", func(race, day int) string {
			return fmt.Sprintf("t%d,0.5,%d", race, (race+day/7)%2)
		})},
		"a margin that decides the outcome": {table: races("margin,prob,outcome", func(race, _ int) string {
			return fmt.Sprintf("%d,0.5,%d", race-2, race/3)
		})},
		"a name for each outcome": {table: races("class,prob,outcome", func(race, _ int) string {
			return fmt.Sprintf("c%d,0.5,%d", race%2, race%2)
		})},
		"outcomes that are all alike": {table: races("region,prob,outcome", func(race, _ int) string { return fmt.Sprintf("r%d,0.1,0", race) })},
	} {
		t.Run(name, func(t *testing.T) {
			book := newBook(t)
			must(load(t, book, c.opts, c.table))
			if counts := countsIn(t, book); counts.Clusters != c.clusters || counts.Scored != 42 {
				t.Errorf("%d scored in %d clusters, want 42 in %d", counts.Scored, counts.Clusters, c.clusters)
			}
		})
	}
}

func TestAKeyIsSuggestedOnlyIfItWouldPairForecasters(t *testing.T) {
	for table, want := range map[string]string{
		"day,model,p,y / 1,a,0.8,1 / 1,b,0.6,1":             `give Options.Columns["question"] = "day"`,
		"day,forecast_type,p,y / 1,a,0.8,1 / 1,b,0.6,1":     `"day" Options.Columns["forecaster"] = "forecast_type"`,
		"day,model,p,y / 1,a,0.8,1 / 1,b,0.6,1 / 1,a,0.7,1": "",
		"day,model,p,y / 1,a,0.8,1 / 2,b,0.6,1":             "",
	} {
		notes := fmt.Sprint(must(scoring{files: table}.load(t, newBook(t))).Notes)
		if _, advice, _ := strings.Cut(notes, "to compare forecasters"); !strings.Contains(advice, want) || (advice == "") != (want == "") {
			t.Errorf("%s: %s", table, notes)
		}
	}
}

// Earlier releases stored such a table with no clusters.
func TestAStoredTableGainsNoClusters(t *testing.T) {
	book, table := newBook(t), races(dailyHeader, dailyForecast)
	must(load(t, book, ingest.Options{Set: columns{"cluster": ""}}, table))
	if again := must(load(t, book, ingest.Options{}, table)); again.Appended+again.Corrected > 0 {
		t.Errorf("%+v", again)
	}
}

func TestIndependentRowsAreHardlyEverClustered(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 1))
	for run := range 200 {
		chance := []float64{0.02, 0.1, 0.5}[run%3]
		book := newBook(t)
		must(load(t, book, ingest.Options{}, races("region,prob,outcome", func(race, _ int) string {
			return fmt.Sprintf("r%d,0.5,%v", race, random.Float64() < chance)
		})))
		if clusters := countsIn(t, book).Clusters; clusters > 0 {
			t.Fatalf("run %d has %d clusters", run, clusters)
		}
	}
}
