package ingest_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// writeFolder returns a new folder that holds the given files.
func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(content, " / ", "\n") + "\n")}
	}
	folder := t.TempDir()
	must(0, os.CopyFS(folder, tree))
	return folder
}

// documentsOf returns the bodies of a log's documents of one type, one on a line.
func documentsOf(t *testing.T, book *store.Book, documentType string) string {
	var bodies []string
	for filed, err := range book.Snapshot().Documents(t.Context(), documentType) {
		bodies = append(bodies, string(must(must(filed, err).Document.Body.MarshalJSON())))
	}
	return strings.Join(bodies, "\n")
}

// The weekly hub has one round, on Saturday 4 January, which closes on the Wednesday before. The day observed
// follows from the horizon. Its model m forecasts the cases in the north: 12 for 11 January, and 25 for 18 January.
const (
	weeklyTasks = `{"schema_version": "v5.0.0", "rounds": [{"round_id_from_variable": true, "round_id": "origin_date",
		"submissions_due": {"relative_to": "origin_date", "start": -6, "end": -3}, "model_tasks": [{
		"task_ids": {"origin_date": {"optional": ["2031-01-04"]}, "horizon": {"optional": [0, 1, 2]},
			"location": {"optional": ["north", "south"]}, "what": {"optional": ["cases", "deaths"]}},
		"output_type": {"median": {}, "pmf": {"output_type_id": {"required": ["low", "high"]}}},
		"target_metadata": [{"target_keys": {"what": ["cases", "deaths"]}, "time_unit": "week", "target_type": "ordinal"}]}]}]}`
	weeklyHeader    = "origin_date,horizon,location,what,output_type,output_type_id,value / "
	weeklyForecasts = weeklyHeader + "2031-01-04,1,north,cases,median,,12 / 2031-01-04,2,north,cases,median,,25"
	weeklySeries    = "date,location,what,observation / 2031-01-11,north,cases,10 / 2031-01-18,north,cases,20 / 2031-01-11,south,cases,99"

	tasksFile  = "hub-config/tasks.json"
	modelFile  = "model-output/m/2031-01-04-m.csv"
	seriesFile = "target-data/time-series.csv"
	oracleFile = "target-data/oracle-output.csv"
	bothWeeks  = "m 3.5/2" // The errors are 2 and 5.
)

// A hubCase is the weekly hub with some files added or replaced. Its options name files from the hub's folder.
type hubCase struct {
	files map[string]string
	opts  ingest.Options
}

type files = map[string]string

func (c hubCase) load(t *testing.T, book *store.Book) (ingest.Account, error) {
	all := files{tasksFile: weeklyTasks, modelFile: weeklyForecasts}
	maps.Copy(all, c.files)
	t.Chdir(writeFolder(t, all))
	return ingest.Import(t.Context(), book, c.opts, ingest.File("."))
}

func TestHowAHubsObservationsAreMatched(t *testing.T) {
	const snapshots = "as_of,date,location,what,observation / 2031-01-15,2031-01-11,north,cases,8 / " +
		"2031-01-22,2031-01-11,north,cases,10 / 2031-01-22,2031-01-18,north,cases,20 / 2031-01-29,2031-01-11,north,deaths,1"
	own := ingest.Options{TargetData: []string{"own.csv"}, Columns: columns{"date": "week", "observation": "n"}, Set: columns{"what": "cases"}}
	for name, c := range map[string]struct {
		hubCase
		want string
	}{
		"by the day that follows from the horizon": {hubCase{files: files{seriesFile: weeklySeries}}, bothWeeks},
		"one week is not scored against another": {hubCase{files: files{seriesFile: "date,location,what,observation / 2031-01-11,north,cases,10"}},
			"m 2/1, awaiting_outcome 1"},
		"by the round and the horizon": {hubCase{files: files{
			oracleFile: "origin_date,horizon,location,what,oracle_value / 2031-01-04,1,north,cases,10 / 2031-01-04,2,north,cases,20"}}, bothWeeks},
		"the oracle comes before the time series": {hubCase{files: files{
			seriesFile: weeklySeries, oracleFile: "date,location,what,oracle_value / 2031-01-11,north,cases,11"}}, "m 1/1, awaiting_outcome 1"},
		"each target has its own newest snapshot": {hubCase{files: files{seriesFile: snapshots}}, bothWeeks},
		"a vintage includes its own day": {hubCase{files{seriesFile: snapshots}, ingest.Options{Vintage: record.Day(2031, 1, 15)}},
			"m 4/1, awaiting_outcome 1"},
		"an observation that is NA": {hubCase{files: files{seriesFile: strings.Replace(weeklySeries, "20 /", "NA /", 1)}}, "m 2/1, awaiting_outcome 1"},
		"days that the hub counts differently": {hubCase{
			files{seriesFile: strings.NewReplacer("01-11", "01-10", "01-18", "01-17").Replace(weeklySeries)}, ingest.Options{DateOffset: -1}}, bothWeeks},
		"a file of the hub's own": {hubCase{
			files{seriesFile: "not read", "own.csv": "week,date,location,n / 2031-01-11,2031-01-18,north,10 / 2031-01-18,2031-01-25,north,20"}, own}, bothWeeks},
		"a target that the hub no longer lists": {hubCase{files{
			tasksFile: strings.Replace(weeklyTasks, `"optional": ["cases", "deaths"]`, `"optional": ["deaths"]`, 1),
			"own.csv": "week,location,n / 2031-01-11,north,10 / 2031-01-18,north,20"}, own}, bothWeeks},
		"only the task IDs that are observable": {hubCase{files: files{
			"hub-config/target-data.json": `{"observable_unit": ["location", "week"], "date_col": "week"} // with a comment`,
			seriesFile:                    "week,location,observation / 2031-01-11,north,10 / 2031-01-18,north,20"}}, bothWeeks},
		"each of the oracle's rows has its own version": {hubCase{files: files{oracleFile: "as_of,date,location,what,oracle_value / " +
			"2031-01-15,2031-01-11,north,cases,10 / 2031-01-22,2031-01-18,north,cases,20"}}, bothWeeks},
		"the hub's one place is not another that a file names": {hubCase{files: files{
			tasksFile:  strings.Replace(weeklyTasks, `["north", "south"]`, `["south"]`, 1),
			seriesFile: "date,what,observation / 2031-01-11,cases,99"}}, "awaiting_outcome 2"},
		"a script among the forecasts": {hubCase{files: files{seriesFile: weeklySeries, "model-output/m/run.R": "1", "model-output/.cache/x.csv": "1"}}, bothWeeks},
	} {
		t.Run(name, func(t *testing.T) {
			book := newBook(t)
			must(c.load(t, book))
			if got := scores(t, book, rules.AbsoluteErrorV1); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			size := book.Snapshot().Size()
			if must(c.load(t, book)); book.Snapshot().Size() != size {
				t.Error("the same hub appended more")
			}
		})
	}
}

func TestAHubsCategoriesAndThresholds(t *testing.T) {
	const task = "2031-01-04,1,north,cases,"
	book := newBook(t)
	account := must(hubCase{files: files{
		modelFile: weeklyHeader + task + "pmf,high,0.75 / " + task + "pmf,low,0.25 / " + task + "cdf,5,0.25 / " + task + "cdf,15,0.5 / " +
			task + "mean,NA,9 / " + task + "sample,10,7 / " + task + "sample,9,8 / 2031-01-04,2,north,cases,cdf,EW03,0.5",
		oracleFile: "date,location,what,output_type,output_type_id,oracle_value / 2031-01-11,north,cases,pmf,low,0 / 2031-01-11,north,cases,pmf,high,1 / " +
			"2031-01-11,north,cases,cdf,1,0 / 2031-01-11,north,cases,cdf,5,0 / 2031-01-11,north,cases,cdf,15,1 / 2031-01-11,north,cases,cdf,25,1",
	}}.load(t, book))
	var got []any
	for _, f := range recordsOf[record.Forecast](t, book) {
		got = append(got, f.Output)
	}
	for _, o := range recordsOf[record.Outcome](t, book) {
		got = append(got, o.Answer)
	}
	got = append(got, recordsOf[record.Question](t, book)[0].Order, account.Skipped)
	want := []any{
		record.Distribution{"low": 0.25, "high": 0.75}, record.CDF{Thresholds: []float64{5, 15}, Probabilities: []float64{0.25, 0.5}}, record.Mean(9), record.Draws{8, 7},
		record.Labels{"high"}, record.Range{Above: 5, AtMost: 15},
		[]string{"low", "high"}, map[string]int{"cdf whose thresholds are not numbers": 1},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAHubIsRefusedByCause(t *testing.T) {
	series := func(content string) hubCase { return hubCase{files: files{seriesFile: content}} }
	forecasts := func(content string) hubCase { return hubCase{files: files{modelFile: content}} }
	tasks := func(old, replacement string) hubCase {
		return hubCase{files: files{tasksFile: strings.Replace(weeklyTasks, old, replacement, 1), seriesFile: weeklySeries}}
	}
	const row = "2031-01-04,1,north,cases,"
	for want, c := range map[string]hubCase{
		"there is no column for location":            series("date,what,observation / 2031-01-11,cases,10"),
		"there is no column for target_end_date":     series("location,what,observation / north,cases,10"),
		"line 2 has 10 for the same task":            series(weeklySeries + " / 2031-01-11,north,cases,11"),
		"it is not a date like":                      series("date,location,what,observation / 11/01/2031,north,cases,10"),
		`the header "Date" is there twice`:           series("date,Date,location,what,observation"),
		"the row has 3 cells and the header 4":       series("date,location,what,observation / 2031-01-11,north,cases"),
		"needs an as_of column":                      {files{seriesFile: weeklySeries}, ingest.Options{Vintage: record.Day(2031, 1, 15)}},
		"needs target-data/time-series.csv":          {opts: ingest.Options{Vintage: record.Day(2031, 1, 15)}},
		"no snapshot as of 2031-01-01":               {files{seriesFile: "as_of,date,location,what,observation / 2031-01-15,2031-01-11,north,cases,8"}, ingest.Options{Vintage: record.Day(2031, 1, 1)}},
		"are there: remove one":                      {files: files{seriesFile: weeklySeries, "target-data/time-series/part.csv": weeklySeries}},
		"the oracle's value of a pmf is 0 or 1":      {files: files{oracleFile: "date,location,what,output_type,output_type_id,oracle_value / 2031-01-11,north,cases,pmf,low,0.5"}},
		"names no column of target data":             {files{"own.csv": weeklySeries}, ingest.Options{TargetData: []string{"own.csv"}, Columns: columns{"outcome": "observation"}}},
		"names none of the headers":                  {files{"own.csv": weeklySeries}, ingest.Options{TargetData: []string{"own.csv"}, Columns: columns{"observation": "n"}}},
		"not those of the other files":               {files{"a.csv": weeklySeries, "b.csv": "date,horizon,location,what,observation"}, ingest.Options{TargetData: []string{"a.csv", "b.csv"}}},
		"this target are shares from 0 to 1":         tasks("ordinal", "compositional"),
		"this value is not a share":                  tasks(`"time_unit"`, `"target_units": "proportion", "time_unit"`),
		`gives a what that the hub does not have`:    {files{"own.csv": "date,location,observation / 2031-01-11,north,10"}, ingest.Options{TargetData: []string{"own.csv"}, Set: columns{"what": "case"}}},
		"versions 2 to 6 can be read":                tasks("v5.", "v7."),
		"tasks.json, line 2":                         tasks(`"submissions_due":`, `"submissions_due"`),
		"the schema allows no string":                tasks("true", `"yes"`),
		"there is no column horizon":                 forecasts("origin_date,location,what,output_type,output_type_id,value"),
		`the column "age" is none of the hub's`:      forecasts("age," + weeklyHeader),
		"it is not quantile, sample":                 forecasts(weeklyHeader + row + "mode,,3"),
		"a draw or a category needs a name":          forecasts(weeklyHeader + row + "sample,NA,3"),
		"level is from 0 to 1":                       forecasts(weeklyHeader + row + "quantile,50,3"),
		"two values for 0.5":                         forecasts(weeklyHeader + row + "quantile,0.5,3 / " + row + "quantile,0.5,4"),
		"the hub has numbers here":                   forecasts(weeklyHeader + "2031-01-04,one,north,cases,median,,3"),
		"the hub has dates like":                     forecasts(weeklyHeader + "4/1/2031,1,north,cases,median,,3"),
		"has already given the median forecast":      {files: files{"model-output/m/copy.csv": weeklyForecasts}},
		"it is in no model's folder":                 {files: files{"model-output/loose.csv": weeklyForecasts}},
		"a hub's files are CSV, Parquet or Arrow":    forecasts(`{"value": 3}`),
		"(reading stopped here, so there may be oth": forecasts(weeklyHeader + strings.Repeat(row+"median,,many / ", 30)),
	} {
		t.Run(want, func(t *testing.T) {
			book := newBook(t)
			_, err := c.load(t, book)
			wantRefusal(t, want, err)
			wantExactly(t, want, book)
		})
	}
}

// spellBriefly writes a setting so that a test can read it back from a warning.
func spellBriefly(s ingest.Setting) string { return "<" + s.Option + "|" + s.Key + "|" + s.Value + ">" }

var briefSetting = regexp.MustCompile(`<(\w+)\|(\w*)\|([^>]*)>`)

func TestAHubsOwnOutcomesAreReadAsTheWarningSays(t *testing.T) {
	c := hubCase{files{
		"target-data/truth.csv":                    "week_ending,region,population,value / 2031-01-11,north,5000,10 / 2031-01-18,north,5000,20",
		"target-data/2031-01-12-truth.csv":         "week_ending,region,population,value / 2031-01-11,north,5000,8",
		"target-data/archive/2031-01-05-truth.csv": "week_ending,region,value",
	}, ingest.Options{Spell: spellBriefly}}
	warnings := must(c.load(t, newBook(t))).Warnings
	if len(warnings) != 3 || !strings.Contains(warnings[1], `the what is one of ["cases" "deaths"]`) {
		t.Fatalf("%q", warnings)
	}
	for _, s := range briefSetting.FindAllStringSubmatch(warnings[1], -1) {
		c.opts = give(c.opts, ingest.Setting{Option: s[1], Key: s[2], Value: strings.Replace(s[3], "VALUE", "cases", 1)})
	}
	book := newBook(t)
	must(c.load(t, book))
	if got := scores(t, book, rules.AbsoluteErrorV1); got != bothWeeks {
		t.Error(got)
	}
	const layout = `"file":"truth.csv","layout":["column location=region","column observation=value","column target_end_date=week_ending","set what=cases"]`
	if got := documentsOf(t, book, imported.SourcesType); !strings.Contains(got, layout) {
		t.Error(got)
	}
}

func TestObservationsOnAnotherWeekdayGetTheOffsetThatFits(t *testing.T) {
	c := hubCase{files{seriesFile: "date,location,what,observation / 2031-01-09,north,cases,10"}, ingest.Options{Spell: spellBriefly}}
	const want = "give <DateOffset||-2> if the hub means the Thursday before, or <DateOffset||5> if it means the one after"
	if warnings := must(c.load(t, newBook(t))).Warnings; len(warnings) != 2 || !strings.Contains(warnings[1], want) {
		t.Errorf("%q", warnings)
	}
}

func TestWhatVanishesFromAHub(t *testing.T) {
	const other = "model-output/n/2031-01-04-n.csv"
	firstWeek, _, _ := strings.Cut(weeklyForecasts, " / 2031-01-04,2")
	withdraw := ingest.Options{WithdrawMissing: true}
	for name, c := range map[string]struct {
		hubCase
		want string // the missing forecasts, the number of missing outcomes, and how many are withdrawn
	}{
		"nothing":             {hubCase{files{other: weeklyForecasts, seriesFile: weeklySeries}, withdraw}, "map[] 0 0"},
		"a team":              {hubCase{files{seriesFile: weeklySeries}, withdraw}, "map[n:2] 0 2"},
		"a team, unasked":     {hubCase{files: files{seriesFile: weeklySeries}}, "map[n:2] 0 0"},
		"one row":             {hubCase{files{other: firstWeek, seriesFile: weeklySeries}, withdraw}, "map[n:1] 0 1"},
		"a whole question":    {hubCase{files{modelFile: firstWeek, other: firstWeek, seriesFile: weeklySeries}, withdraw}, "map[m:1 n:1] 0 2"},
		"an observation":      {hubCase{files{other: weeklyForecasts, seriesFile: strings.Replace(weeklySeries, "01-18", "01-25", 1)}, withdraw}, "map[] 1 1"},
		"all the target data": {hubCase{files{other: weeklyForecasts}, withdraw}, "map[] 0 0"},
		"a file that is now bad": {hubCase{files{other: "x", seriesFile: weeklySeries},
			ingest.Options{WithdrawMissing: true, SkipBadFiles: true}}, "map[] 0 0"},
		"a season that the hub has dropped": {hubCase{files{tasksFile: strings.ReplaceAll(weeklyTasks, "2031", "2032"),
			modelFile: strings.ReplaceAll(weeklyForecasts, "2031", "2032")}, withdraw}, "map[] 0 0"},
		"a target that this file is not for": {hubCase{files{other: weeklyForecasts, "own.csv": strings.ReplaceAll(weeklySeries, "cases", "deaths")},
			ingest.Options{WithdrawMissing: true, TargetData: []string{"own.csv"}}}, "map[] 0 0"},
	} {
		t.Run(name, func(t *testing.T) {
			book := newBook(t)
			must(hubCase{files: files{other: weeklyForecasts, seriesFile: weeklySeries}}.load(t, book))
			// A forecast that came from a table is not the hub's, although it is on the hub's question.
			key := recordsOf[record.Question](t, book)[0].Key
			must(load(t, book, ingest.Options{}, fmt.Sprintf("question,model,point\n%q,n,11\n", key)))
			account := must(c.load(t, book))
			if got := fmt.Sprint(account.MissingForecasts, len(account.Missing), account.Withdrawn); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func issuedAt(at time.Time) ingest.Options { return issuedUnder(nil, at) }

func issuedUnder(tasks map[time.Time][]byte, at time.Time) ingest.Options {
	return ingest.Options{HubHistory: func(context.Context, string) (ingest.HubHistory, error) {
		return ingest.HubHistory{IssueTimes: map[string]time.Time{modelFile: at}, Tasks: tasks}, nil
	}}
}

func TestARoundHasTheDeadlineThatItHadAtTheTime(t *testing.T) {
	january := func(day int) time.Time { return time.Date(2031, 1, day, 12, 0, 0, 0, time.UTC) }
	// The round usually closes on 1 January, and under the extension on 5 January.
	usual, extended := []byte(weeklyTasks), []byte(strings.Replace(weeklyTasks, `"end": -3`, `"end": 1`, 1))
	type versions = map[time.Time][]byte
	for name, c := range map[string]struct {
		tasks versions
		want  string
	}{
		"an extension that was undone later":    {versions{january(-30): usual, january(0): extended, january(9): usual}, "01-05 23:59"},
		"one that reopened the round":           {versions{january(-30): usual, january(3): extended, january(9): usual}, "01-05 23:59"},
		"one that was cut short":                {versions{january(-30): usual, january(0): extended, january(3): usual}, "01-03 12:00"},
		"one for an earlier round":              {versions{january(-30): usual, january(-9): extended, january(-3): usual}, "01-01 23:59"},
		"one for a later round":                 {versions{january(-30): usual, january(7): extended, january(16): usual}, "01-01 23:59"},
		"a version that cannot be read":         {versions{january(-30): extended, january(0): []byte("<<<"), january(9): usual}, "01-05 23:59"},
		"a history that begins after the round": {versions{january(20): extended}, "01-01 23:59"},
	} {
		book := newBook(t)
		must(hubCase{opts: issuedUnder(c.tasks, january(1))}.load(t, book))
		if got := recordsOf[record.Question](t, book)[0].Deadline.Latest().Format("01-02 15:04"); got != c.want {
			t.Errorf("%s: the deadline is %s, want %s", name, got, c.want)
		}
	}
}

func TestEachRoundHasItsOwnDeadline(t *testing.T) {
	january := func(day int) time.Time { return time.Date(2031, 1, day, 12, 0, 0, 0, time.UTC) }
	const straggler, nextRound = "model-output/n/2031-01-04-n.csv", "model-output/m/2031-01-11-m.csv"
	history := ingest.HubHistory{
		IssueTimes: map[string]time.Time{modelFile: january(1), straggler: january(2), nextRound: january(8)},
		Tasks:      map[time.Time][]byte{january(-30): []byte(weeklyTasks)},
	}
	book := newBook(t)
	account := must(hubCase{
		files{seriesFile: weeklySeries, straggler: weeklyForecasts, nextRound: weeklyHeader + "2031-01-11,1,north,cases,median,,22"},
		ingest.Options{HubHistory: func(context.Context, string) (ingest.HubHistory, error) { return history, nil }},
	}.load(t, book))
	if got := scores(t, book, rules.AbsoluteErrorV1); got != "m 3/3, issued_after_deadline 2" || len(account.Warnings) > 0 {
		t.Errorf("got %s, with the warnings %v", got, account.Warnings)
	}
}

func TestOfTwoFilesThatRepeatAForecastThePlainerNameIsKept(t *testing.T) {
	book := newBook(t)
	retro := files{seriesFile: weeklySeries, "model-output/m/2031-01-04-m-RETRO.csv": strings.Replace(weeklyForecasts, ",12", ",10", 1)}
	must(hubCase{retro, ingest.Options{SkipBadFiles: true}}.load(t, book))
	if got := scores(t, book, rules.AbsoluteErrorV1); got != bothWeeks {
		t.Errorf("got %s, want %s", got, bothWeeks)
	}
}

func TestAHubsDeadlineEndsInItsOwnZone(t *testing.T) {
	// Midnight in New York, at the end of Wednesday 1 January, is 05:00 in UTC.
	midnight := time.Date(2031, 1, 2, 5, 0, 0, 0, time.UTC)
	hub := files{
		"hub-config/admin.json": `{"timezone": "America/New_York"}`,
		tasksFile:               strings.Replace(weeklyTasks, "[0, 1, 2]", "[-1, 1]", 1),
		modelFile:               weeklyHeader + "2031-01-04,-1,north,cases,median,,4 / 2031-01-04,1,north,cases,median,,12",
		seriesFile:              weeklySeries + " / 2030-12-28,north,cases,5", // The nowcast's day is before the forecast was made.
	}
	for issued, want := range map[time.Time]string{midnight.Add(-time.Second): "m 1.5/2", midnight: "issued_after_deadline 2"} {
		book := newBook(t)
		warnings := fmt.Sprint(must(hubCase{hub, issuedAt(issued)}.load(t, book)).Warnings)
		if strings.Contains(warnings, "every file is late, so that none of their forecasts is scored: 1; the last of them closed at 2031-01-02 04:59 UTC") != issued.Equal(midnight) {
			t.Errorf("issued at %v: the warnings are %s", issued, warnings)
		}
		if got := scores(t, book, rules.AbsoluteErrorV1); !strings.Contains(got, want) {
			t.Errorf("issued at %v: got %s, want %s", issued, got, want)
		}
	}
}

func TestAHubHasIssueTimesAtEveryImportOrAtNone(t *testing.T) {
	timed, untimed := hubCase{opts: issuedAt(time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC))}, hubCase{}
	for want, order := range map[string][2]hubCase{"give Options.HubHistory": {timed, untimed}, "needs a new store": {untimed, timed}} {
		book := newBook(t)
		must(order[0].load(t, book))
		_, err := order[1].load(t, book)
		wantRefusal(t, want, err)
	}
	timed.files = files{"model-output/n/new.csv": weeklyForecasts}
	_, err := timed.load(t, newBook(t))
	wantRefusal(t, "gives it no issue time", err)
}

func TestAModelsMetadataIsRecordedWhenItChanges(t *testing.T) {
	book := newBook(t)
	bring := func(name, metadata string) {
		must(hubCase{files: files{"model-metadata/" + name: metadata}}.load(t, book))
	}
	const private = " / model_contributors: [{email: a@example.org}] / citation: null / methods: "
	bring("m.yml", "designated_model: TRUE"+private+strings.Repeat("long ", 30))
	bring("m.yml", "designated_model: yes")
	bring("m.yml", "designated_model: [")
	bring("m.yaml", "designated_model: false / license: MIT")
	const want = `{"forecaster":"m","tags":{"designated_model":"true"}}` + "\n" + `{"forecaster":"m","tags":{"designated_model":"false","license":"MIT"}}`
	if got := documentsOf(t, book, imported.ForecasterType); got != want {
		t.Error(got)
	}
}

func TestOnlyTheFilesThatMadeCorrectionsAreRecorded(t *testing.T) {
	const other = "model-output/n/2031-01-04-n.csv"
	book := newBook(t)
	must(hubCase{files: files{other: weeklyForecasts}}.load(t, book))
	must(hubCase{files{other: strings.Replace(weeklyForecasts, ",25", ",26", 1)}, ingest.Options{Correct: "resubmitted"}}.load(t, book))
	if got := documentsOf(t, book, imported.SourcesType); !strings.Contains(got, other) || strings.Contains(got, modelFile) {
		t.Error(got)
	}
}

func TestARoundThatOnlyAFilesNameGives(t *testing.T) {
	book := newBook(t)
	must(hubCase{files: files{
		tasksFile: `{"schema_version": "v3.0.1", "rounds": [
			{"round_id": "r1", "submissions_due": {"end": "2031-01-01"}, "model_tasks": [{"task_ids": {"location": {"required": ["north"]}}, "target_metadata": [{}]}]},
			{"round_id": "r1-b", "submissions_due": {"end": "2031-02-01"}, "model_tasks": [{"task_ids": {"location": {"required": ["north"]}}, "target_metadata": [{}]}]}]}`,
		modelFile:                   "location,output_type,output_type_id,value",
		"model-output/m/r1-b-m.csv": "location,output_type,output_type_id,value / north,median,,3",
	}}.load(t, book))
	q := recordsOf[record.Question](t, book)[0]
	if got := fmt.Sprint(q.Key, "; ", q.Cluster, "; ", q.Deadline); got != "location=north, round_id=r1-b; r1-b; 2031-02-01T23:59:59.999999Z" {
		t.Error(got)
	}
}
