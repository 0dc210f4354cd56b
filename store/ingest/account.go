package ingest

import (
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// An Account says what an import did, or in a dry run would do.
type Account struct {
	Rows    int            `json:"rows"`    // the rows that were read, including those that were skipped
	Skipped map[string]int `json:"skipped"` // the rows that were skipped, by the reason

	// These count the records that rows became. A row may hold a question, a forecast and an outcome.
	Appended  int `json:"appended"`
	Present   int `json:"already_present"`
	Corrected int `json:"corrected"`
	Withdrawn int `json:"withdrawn"`

	Changes []Change `json:"changes"` // the first 10,000 differences from the store
	Missing []string `json:"missing"` // the keys of questions whose stored outcome a file should have, and lacks
	// MissingForecasts counts, by model, the stored forecasts that a hub no longer has.
	MissingForecasts map[string]int `json:"missing_forecasts,omitempty"`
	// Hubs counts the sources that are forecast hubs.
	Hubs int `json:"hubs,omitzero"`

	Notes []string `json:"notes"` // such as the columns that were not used
	// Warnings say where a file was read in a way that its author may not have meant.
	Warnings []string `json:"warnings"`
	// Cautions matter only if the store is kept, such as names that had to be made up.
	Cautions []string `json:"cautions"`
}

// A Change is a difference between a row and the record that the store holds for it.
type Change struct {
	File       string      `json:"file"`
	Line       int         `json:"line"`
	Kind       record.Kind `json:"kind"`
	Question   string      `json:"question"`
	Forecaster string      `json:"forecaster,omitempty"`
	Change     string      `json:"change"` // such as "value 0 → 1"
}

// String names what changed and how.
func (c Change) String() string { return report.Change(c).String() }

func accountOf(r *report.Report) Account {
	account := Account{
		Rows: r.Rows, Skipped: r.Skipped, Appended: r.Appended, Present: r.Present, Corrected: r.Corrected, Withdrawn: r.Withdrawn,
		Changes: make([]Change, len(r.Changes)), Missing: orEmpty(r.Missing), MissingForecasts: r.MissingForecasts, Hubs: r.Hubs,
		Notes: orEmpty(r.Notes), Warnings: orEmpty(r.Warnings), Cautions: orEmpty(r.Cautions),
	}
	for i, change := range r.Changes {
		account.Changes[i] = Change(change)
	}
	return account
}

// orEmpty keeps a list from being null in JSON.
func orEmpty(list []string) []string { return append([]string{}, list...) }
