package rowset_test

import (
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
)

// The frozen log has a time-stamp from a throw-away authority, over its first 197 records.
func TestOnlyTheSignersOfScoredRowsAreNamed(t *testing.T) {
	book := rowtest.Must(store.Read(t.Context(), "../../../fixtures/frozen/v1.jsonl"))
	defer book.Close()
	rows := rowtest.Must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable})).Judged
	witness := func(isScored bool) {
		i := slices.IndexFunc(rows.Rows, func(row rowset.Row) bool { return (rows.Status(&row) == rules.Scored) == isScored })
		rows.Rows[i].Marks |= rowset.Witnessed
	}
	if witness(false); rows.Signers() != nil {
		t.Errorf("with no scored row witnessed: %v", rows.Signers())
	}
	if witness(true); len(rows.Signers()) != 1 || rows.Signers()[0].Name != "CN=Synthetic authority" {
		t.Errorf("with one: %v", rows.Signers())
	}
}
