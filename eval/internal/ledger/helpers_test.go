package ledger

import (
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func noon(day int) time.Time { return time.Date(2025, 1, day, 12, 0, 0, 0, time.UTC) }

var (
	rain    = record.Question{Key: "rain", Deadline: record.Day(2025, 1, 10)}
	seventy = record.Forecast{Question: rain.ID(), Forecaster: "f", Output: record.Probability(0.7)}
	retract = record.Withdraw(seventy.ID(), "second thoughts")
)

// wet is the outcome of rain, known from the start of a day in January.
func wet(known int) record.Outcome {
	return record.Outcome{Question: rain.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 1, known)}
}

// A diary is a book whose every write is dated by the test.
type diary struct {
	*testing.T
	book *store.Book
	now  time.Time
}

func newDiary(t *testing.T) *diary {
	d := &diary{T: t}
	d.book = must(store.OpenTemp(store.WithClock(func() time.Time { return d.now })))
	t.Cleanup(func() { d.book.Close() })
	return d
}

// on appends records at noon on a day in January.
func (d *diary) on(day int, records ...record.Record) *diary {
	d.now = noon(day)
	must(d.book.Append(d.Context(), records...))
	return d
}

func (d *diary) ledger(policy Policy) *Ledger {
	return must(Load(d.Context(), d.book.Snapshot(), policy))
}

// stamp returns a time-stamp of the log as it stands.
func (d *diary) stamp(at time.Time, chain ...certificate) record.Document {
	checkpoint := proof.Checkpoint{Prefix: must(d.book.Snapshot().Prefix())}.String()
	return stampOf(checkpoint, tokenOver(checkpoint, at, chain))
}

func stampOf(checkpoint string, token []byte) record.Document {
	body := must(record.NewBody(map[string]any{"checkpoint": checkpoint, "token": token}))
	return record.Document{Type: stampType, Key: record.Sum(token).String(), Body: body}
}

// tokenOver makes an RFC 3161 token that is accurate to a second. It has no signature, since a ledger reads none.
func tokenOver(text string, at time.Time, chain []certificate) []byte {
	oid, digest := asn1.ObjectIdentifier{1, 2}, sha256.Sum256([]byte(text))
	info := struct {
		Version  int
		Policy   asn1.ObjectIdentifier
		Imprint  []any
		Serial   int
		Time     time.Time `asn1:"generalized"`
		Accuracy []int
	}{1, oid, []any{[]any{oid}, digest[:]}, 1, at, []int{1}}
	type content struct {
		Type asn1.ObjectIdentifier
		Info []byte `asn1:"explicit,tag:0"`
	}
	type signedData struct {
		Version      int
		Digests      []int `asn1:"set"`
		Content      content
		Certificates []certificate `asn1:"optional,tag:0"`
	}
	return must(asn1.Marshal(struct {
		Type   asn1.ObjectIdentifier
		Signed signedData `asn1:"explicit,tag:0"`
	}{oid, signedData{Version: 3, Content: content{oid, must(asn1.Marshal(info))}, Certificates: chain}}))
}

func issued(subject, issuer string) (c certificate) {
	name := func(common string) asn1.RawValue {
		return asn1.RawValue{FullBytes: must(asn1.Marshal(pkix.Name{CommonName: common}.ToRDNSequence()))}
	}
	c.Content.Serial, c.Content.Algorithm, c.Content.Validity = asn1.NullRawValue, asn1.NullRawValue, asn1.NullRawValue
	c.Content.Subject, c.Content.Issuer = name(subject), name(issuer)
	return c
}
