package main

import (
	"testing"
)

// The package's own tests, in cmd/python, hold the rest of the call and the reply.
func TestMessagesNameKeywordArguments(t *testing.T) {
	score, _, err := new(app).root().Find([]string{"score"})
	if err != nil {
		t.Fatal(err)
	}
	k := keywordsOf(score)
	for message, want := range map[string]string{
		`give --rule wis-v1.`: `give rule="wis-v1".`,
		`--waive REASON scores them, and --lenient waives all`:            `waive="REASON" scores them, and lenient=True waives all`,
		`--rule chooses another`:                                          "`rule` chooses another",
		`import it with --column probability=HEADER`:                      `import it with column={"probability": "HEADER"}`,
		`give --column "a=b c" --percent --column "d=\"e\"" to read it`:   `give column={"a": "b c", "d": "\"e\""}, percent=True to read it`,
		`give --date-order "dmy" or --melt "q{level}" --melt "m{draw}"`:   `give date_order="dmy" or melt=["q{level}", "m{draw}"]`,
		`give --where "a == 1"`:                                           `give where="a == 1"`,
		`to the file's end, give --known-to 2025-01-06T12:00:00Z, that's`: `to the file's end, give known_to="2025-01-06T12:00:00Z", that's`,
		`the value "--lenient" is no number`:                              `the value "--lenient" is no number`,
		`'log --writes' finds it, and --dry-run shows it`:                 `book.run("log", writes=True) finds it, and dry_run=True shows it`,
		`'fork NEW --before last' or 'scorebook plan list'`:               `book.run("fork", "NEW", before="last") or book.run("plan list")`,
		`check so with 'verify --checkpoint'`:                             `check so with book.run("verify", checkpoint="FILE")`,
		`a 'plain quotation' and 'log --no-such-flag'`:                    `a 'plain quotation' and 'log --no-such-flag'`,
		`a reviewer checks it with: scorebook reproduce --all paper`:      `a reviewer checks it with: scorebook reproduce --all paper`,
		`the names are ["a" "b c"]`:                                       `the names are ["a", "b c"]`,
		`and 3 more: --json lists them`:                                   `and 3 more: result.json lists them`,
		`save it with --name NAME, or in Go with Request.Save`:            `save it with name="NAME"`,
		`give --from 7`:                `give from_="7"`,
		`team--run has --no-such-flag`: `team--run has --no-such-flag`,
	} {
		if got := k.respell(message); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
