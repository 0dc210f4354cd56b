// Study is a tutorial. It registers a study of two forecasters that are written
// in Go, runs it, and compares them. It needs no network and keeps nothing.
//
// To try a real model, make the one change that is shown at challenger.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// The challenger says that tomorrow will be like today. For a real model,
// replace Custom with the line below, and give that model's training cutoff:
//
//	Model: &study.Model{Name: "llama3.2", URL: "http://localhost:11434/v1"},
var challenger = study.Arm{
	Name:           "challenger",
	Custom:         map[string]string{"method": "persistence"},
	TrainingCutoff: record.Day(2025, 12, 31), TrainingSource: "this file",
}

// The baseline ignores the evidence.
var climate = study.Arm{
	Name:           "climate",
	Custom:         map[string]string{"method": "climate"},
	TrainingCutoff: record.Day(2025, 12, 31), TrainingSource: "this file",
}

// A method is a forecaster: it gives the chance of rain from today's weather.
type method func(today string) record.Probability

func (m method) Forecast(_ context.Context, task study.Task) (study.Answer, error) {
	if len(task.Evidence) == 0 {
		return study.Answer{Output: record.Abstention("no weather report"), Cost: new(0.0)}, nil
	}
	return study.Answer{Output: m(string(task.Evidence[0].Content)), Cost: new(0.0)}, nil
}

// build makes each forecaster from the settings that were registered.
func build(arm study.Arm) (study.Forecaster, error) {
	switch arm.Custom["method"] {
	case "climate":
		return method(func(string) record.Probability { return 0.4 }), nil
	case "persistence":
		return method(func(today string) record.Probability {
			if today == "wet today" {
				return 0.8
			}
			return 0.2
		}), nil
	}
	return llm.Build(arm)
}

// addTowns appends a question and an outcome for each of twenty invented towns,
// and returns the weather reports of the day before.
func addTowns(ctx context.Context, book *store.Book) (reports []study.Exhibit, err error) {
	const today, tomorrow = "WWWWWWWWDDDDDDDDDDDD", "WWWWWWDDWWDDDDDDDDDD"
	for town := range len(today) {
		question := record.Question{Key: fmt.Sprint("rain-", town), Text: fmt.Sprintf("Will it rain in town %d on 2 March 2026?", town),
			ResolutionRule: "At least 1 mm falls.", Deadline: record.Day(2026, 3, 1), PeriodEnd: record.Day(2026, 3, 2)}
		outcome := record.Outcome{Question: question.ID(), Answer: record.No, KnownAt: record.Day(2026, 3, 3)}
		report := study.Exhibit{Question: question.Key, Text: "dry today", RetrievedAt: record.Day(2026, 3, 1)}
		if today[town] == 'W' {
			report.Text = "wet today"
		}
		if tomorrow[town] == 'W' {
			outcome.Answer = record.Yes
		}
		if _, err := book.Append(ctx, question, outcome); err != nil {
			return nil, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func run(ctx context.Context, out io.Writer) error {
	book, err := store.OpenTemp()
	if err != nil {
		return err
	}
	defer book.Close()
	reports, err := addTowns(ctx, book)
	if err != nil {
		return err
	}

	// 1. Say what will be done, before any forecaster is called.
	protocol := study.Protocol{Name: "rain", Mode: study.Historical, Cutoff: record.Day(2026, 3, 1), Evidence: reports,
		Arms: []study.Arm{challenger, climate}, Baseline: climate.Name, Limits: study.Limits{Budget: 1, Reserve: 0.01}}
	if _, err := study.Register(ctx, book, protocol); err != nil {
		return err
	}

	// 2. Run it. After a crash, the same call would go on where it left off.
	status, err := study.Run(ctx, book, protocol.Name, build)
	if err != nil {
		return err
	}

	// 3. Score the study's forecasts, and compare the arms.
	request := analysis.Request{
		Evaluation: eval.Spec{Cohort: eval.Cohort{Run: protocol.Name}},
		Analysis:   analysis.ComparisonSpec{Names: []string{challenger.Name, climate.Name}},
	}
	result, err := request.Run(ctx, book.Snapshot())
	if err != nil {
		return err
	}
	c := result.Comparisons[0]
	_, err = fmt.Fprintf(out, "%s study: %d of %d cells issued\nBrier score: challenger %v, climate %v\ndifference %v, standard error %v\n%s\n",
		status.Protocol.Mode, status.Total.Issued, status.Total.Cells, c.A.Mean, c.B.Mean, c.Difference, c.SE, c.Conclusion)
	return err
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
