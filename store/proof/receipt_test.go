package proof_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// receiptOn returns a receipt, as it arrives in JSON, for a forecast that is alone in its log.
func receiptOn(t *testing.T, asked record.Record) (r proof.Receipt) {
	forecast := record.Forecast{Question: asked.ID(), Forecaster: "f", Output: record.Probability(0.7)}
	recorded := time.UnixMicro(1)
	sent := proof.Receipt{
		Checkpoint: proof.Checkpoint{Prefix: record.Prefix{Size: 1, Root: proof.Leaf(forecast.ID(), recorded)}}.String(),
		Proof:      proof.Inclusion{Record: forecast, Recorded: recorded, Size: 1},
		Question:   asked,
	}
	if err := json.Unmarshal(must(json.Marshal(sent)), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAReceiptSaysWhatWasAsked(t *testing.T) {
	rain := record.Question{Key: "rain", Text: "Will it rain?"}
	reworded := record.Correction{Corrects: record.ID{1}, Reason: "r", Replacement: rain, NewMeaning: true}
	for _, asked := range []record.Record{rain, reworded} {
		r := receiptOn(t, asked)
		if checkpoint, err := r.Check(); err != nil || checkpoint.Size != 1 || r.Asked().Text != rain.Text {
			t.Errorf("on a %v: %v, %v, %+v", asked.Kind(), checkpoint, err, r.Asked())
		}
	}
}

func TestAChangedReceiptIsRefused(t *testing.T) {
	for want, change := range map[string]func(*proof.Receipt){
		"is not the one that its forecast names": func(r *proof.Receipt) { r.Question = question(2) },
		"does not lead from this record":         func(r *proof.Receipt) { r.Proof.Recorded = time.UnixMicro(0) },
		"for a checkpoint of size 2, not 1":      func(r *proof.Receipt) { r.Proof.Size = 2 },
		"holds no record":                        func(r *proof.Receipt) { r.Proof.Record, r.Question = nil, nil },
		"not a checkpoint":                       func(r *proof.Receipt) { r.Checkpoint = "scorebook\n1\n" },
	} {
		r := receiptOn(t, question(1))
		change(&r)
		if _, err := r.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if json.Unmarshal([]byte(`{"checkpoint":"scorebook\n1\n"}`), new(proof.Receipt)) == nil {
		t.Error("a receipt with no proof was read")
	}
}
