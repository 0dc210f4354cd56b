package record_test

import (
	"fmt"

	"github.com/scorebook/scorebook/store/record"
)

func Example() {
	question := record.Question{Key: "q"}
	data, _ := record.Encode(nil, question)
	fmt.Printf("%x\n", data)

	yes := record.Outcome{Question: question.ID(), Answer: record.Yes}
	no := record.Outcome{Question: question.ID(), Answer: record.No}
	fmt.Println("same ID:", yes.ID() == no.ID(), "same slot:", record.SlotOf(yes) == record.SlotOf(no))
	fmt.Println(record.Changes(yes, no))
	// Output:
	// 830101a1016171
	// same ID: false same slot: true
	// value 1 → 0
}
