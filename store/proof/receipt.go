package proof

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// A Receipt shows that a log held a record: it is a checkpoint and a proof of
// inclusion in it. If the checkpoint is signed, any later log of that signer
// which does not extend it has been rewritten. It marshals as JSON.
type Receipt struct {
	Checkpoint string    `json:"checkpoint"`
	Proof      Inclusion `json:"proof"`
	// Question is the record that a forecast names, so that the receipt says what was asked.
	Question record.Record `json:"question,omitempty"`
}

// UnmarshalJSON reads a receipt, with records of any kind.
func (r *Receipt) UnmarshalJSON(text []byte) error {
	var fields struct {
		Checkpoint string
		Proof      *Inclusion
		Question   json.RawMessage
	}
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	if fields.Checkpoint == "" || fields.Proof == nil {
		return errors.New("a receipt has a checkpoint and a proof")
	}
	*r = Receipt{Checkpoint: fields.Checkpoint, Proof: *fields.Proof}
	if fields.Question == nil {
		return nil
	}
	var err error
	r.Question, err = record.ParseJSON(fields.Question)
	return err
}

// Check returns the receipt's checkpoint if that holds its record. As in
// [ParseCheckpoint], one of keys must have signed it, if any are given.
func (r Receipt) Check(keys ...PublicKey) (Checkpoint, error) {
	checkpoint, err := ParseCheckpoint([]byte(r.Checkpoint), keys...)
	if err != nil {
		return Checkpoint{}, err
	}
	if f, _ := r.Proof.Record.(record.Forecast); r.Question != nil && f.Question != r.Question.ID() {
		return Checkpoint{}, errors.New("the receipt's question is not the one that its forecast names")
	}
	return checkpoint, r.Proof.Check(checkpoint.Prefix)
}

// ReadCheckpoint is [ParseCheckpoint] for a file that holds either a checkpoint
// or a receipt, which must pass [Receipt.Check]. It also reports whether the checkpoint
// has a signature, so that a caller who gave no key can say that it went unchecked.
func ReadCheckpoint(text []byte, keys ...PublicKey) (c Checkpoint, signed bool, err error) {
	text = asUTF8(text)
	const signatureLine = "\n— "
	var receipt Receipt
	if json.Unmarshal(text, &receipt) == nil {
		c, err = receipt.Check(keys...)
		return c, strings.Contains(receipt.Checkpoint, signatureLine), err
	}
	c, err = ParseCheckpoint(text, keys...)
	return c, bytes.Contains(text, []byte(signatureLine)), err
}

// Asked returns the question of a receipt for a forecast, or the zero one if it has none.
func (r Receipt) Asked() record.Question {
	asked := r.Question
	if correction, ok := asked.(record.Correction); ok {
		asked = correction.Replacement
	}
	q, _ := asked.(record.Question)
	return q
}
