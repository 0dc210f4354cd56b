package store_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func Example() {
	ctx := context.Background()
	book, err := store.OpenTemp() // or store.Open("study.book")
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()

	question := record.Question{Key: "rain"}
	yes := record.Outcome{Question: question.ID(), Answer: record.Yes}
	no := record.Outcome{Question: question.ID(), Answer: record.No}
	_, err = book.Append(ctx, question, yes)
	fmt.Println("first outcome:", err)
	_, err = book.Append(ctx, no)
	fmt.Println("second outcome refused:", err != nil)
	_, err = book.Append(ctx, record.Correct(yes.ID(), no, "the gauge was misread"))
	fmt.Println("correction:", err)

	problems, err := book.Verify(ctx)
	fmt.Println(book.Snapshot().Size(), "records, problems:", problems, err)
	// Output:
	// first outcome: <nil>
	// second outcome refused: true
	// correction: <nil>
	// 3 records, problems: [] <nil>
}

// Resolve can be run again with whatever the source says today.
func ExampleBook_Resolve() {
	ctx := context.Background()
	book := must(store.OpenTemp())
	defer book.Close()
	must(book.Append(ctx, record.Question{Key: "rain", Text: "Will it rain on 12 June?"}))
	must(book.Forecast(ctx, "rain", record.Forecast{Forecaster: "me", Output: record.Probability(0.7)}))

	yes, no := record.Outcome{Answer: record.Yes}, record.Outcome{Answer: record.No}
	fmt.Println("added:", must(book.Resolve(ctx, "rain", yes, "")).Added)
	fmt.Println("added:", must(book.Resolve(ctx, "rain", yes, "")).Added)
	_, err := book.Resolve(ctx, "rain", no, "")
	fmt.Println(err)
	must(book.Resolve(ctx, "rain", no, "the gauge was misread"))
	must(book.Resolve(ctx, "rain", yes, "the first reading was right"))
	fmt.Println("answer:", must(book.Question("rain")).Outcome.Answer)

	_, err = book.Question("rian")
	fmt.Println(err)
	// Output:
	// added: true
	// added: false
	// question "rain": changing its outcome (value 1 → 0): invalid record: correction: reason is required
	// answer: 1
	// no question has the key "rian": no such record
}

// Drafts are made on all cores, and only added in order.
func ExampleDraft() {
	book, err := store.OpenTemp()
	if err != nil {
		log.Fatal(err)
	}
	defer book.Close()

	keys := []string{"rain", "snow", "rain"}
	drafts := make([]store.Draft, len(keys))
	var drafting sync.WaitGroup
	for i, key := range keys {
		drafting.Go(func() { drafts[i].Set(record.Question{Key: key}) })
	}
	drafting.Wait()

	err = book.Write(context.Background(), func(batch *store.Batch) error {
		for i := range drafts {
			receipt, err := batch.AddDraft(&drafts[i])
			if err != nil {
				return err
			}
			fmt.Println(keys[i], "is at", receipt.Position, "and new:", receipt.Added)
		}
		return nil
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// rain is at 0 and new: true
	// snow is at 1 and new: true
	// rain is at 0 and new: false
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
