package study_test

import (
	"context"
	"fmt"
	"log"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func Example() {
	ctx := context.Background()
	book, err := store.OpenTemp()
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()

	_, err = book.Append(ctx, record.Question{Key: "mars", Text: "Will anyone walk on Mars by 2200?", Deadline: record.Day(2199, 12, 31)})
	if err == nil {
		_, err = study.Register(ctx, book, study.Protocol{Name: "pilot", Mode: study.Prospective, Baseline: "coin",
			Arms: []study.Arm{{Name: "optimist", Constant: new(0.9)}, {Name: "coin", Uniform: true}}})
	}
	if err == nil {
		_, err = study.Run(ctx, book, "pilot", nil)
	}
	if err == nil {
		_, err = study.ReadStatus(ctx, book.Snapshot(), "pilot", func(c study.Cell) { fmt.Println(c.Question, c.Arm, c.State) })
	}
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// mars optimist issued
	// mars coin issued
}
