package record

import (
	"fmt"
	"strings"
	"testing"
)

func TestAChangeIsShownWhereverInAValueItIs(t *testing.T) {
	asking := func(end string) Question { return Question{Key: "q", Text: strings.Repeat("é", 200) + end} }
	want := fmt.Sprintf(`text …%srain" → …%[1]ssnow"`, strings.Repeat("é", 20))
	if got := Changes(asking("rain"), asking("snow")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
