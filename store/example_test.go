package store_test

import (
	"context"
	"fmt"
	"log"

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
