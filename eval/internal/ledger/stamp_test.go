package ledger

import (
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

func TestWhichStampsWitnessAForecast(t *testing.T) {
	known := wet(20).KnownAt.Earliest()
	for name, test := range map[string]struct {
		write func(*diary)
		want  bool
	}{
		"one before the outcome": {func(d *diary) { d.on(2, d.stamp(noon(2))).on(21, wet(20)) }, true},
		"one with no outcome":    {func(d *diary) { d.on(2, d.stamp(noon(2))) }, true},
		"none":                   {func(d *diary) { d.on(21, wet(20)) }, false},

		"one that is before known-at, even if it is slow": {func(d *diary) { d.on(19, d.stamp(known.Add(-2*time.Second))).on(21, wet(20)) }, true},
		"one that may be at known-at, by its accuracy":    {func(d *diary) { d.on(19, d.stamp(known.Add(-time.Second))).on(21, wet(20)) }, false},

		"one whose clock is a little ahead":  {func(d *diary) { d.on(5, d.stamp(noon(5).Add(30*time.Second))).on(5, wet(20)) }, true},
		"one well after the outcome's write": {func(d *diary) { d.on(5, d.stamp(noon(5).Add(time.Hour))).on(5, wet(20)) }, false},
		"one that covers the outcome":        {func(d *diary) { d.on(5, wet(20)).on(5, d.stamp(noon(5))) }, false},

		"one of another log": {func(d *diary) {
			checkpoint := proof.Checkpoint{Prefix: record.Prefix{Size: 2}}.String()
			d.on(2, stampOf(checkpoint, tokenOver(checkpoint, noon(2), nil)))
		}, false},
		"one whose token is of another text": {func(d *diary) {
			checkpoint := proof.Checkpoint{Prefix: must(d.book.Snapshot().Prefix())}.String()
			d.on(2, stampOf(checkpoint, tokenOver("other", noon(2), nil)))
		}, false},
		"one that is no token": {func(d *diary) { d.on(2, stampOf("", []byte("junk"))) }, false},
	} {
		d := newDiary(t).on(1, rain, seventy)
		test.write(d)
		l := d.ledger(Policy{})
		if timing := l.Timing(0); l.Witnessed(1, &timing) != test.want {
			t.Errorf("%s: want %v", name, test.want)
		}
	}
}

func TestTheSignerIsTheEndOfTheChainOfCertificates(t *testing.T) {
	root, authority := issued("Root", "Root"), issued("Authority", "Root")
	for _, test := range []struct {
		chain []certificate
		want  Signer
	}{
		{[]certificate{authority}, Signer{Name: "CN=Authority"}},
		{[]certificate{root, authority}, Signer{Name: "CN=Authority"}},
		{[]certificate{authority, root}, Signer{Name: "CN=Authority"}},
		{[]certificate{root}, Signer{Name: "CN=Root", SelfSigned: true}},
		{nil, Signer{Name: "an unnamed signer", SelfSigned: true}},
	} {
		d := newDiary(t).on(1, rain, seventy)
		if got := d.on(2, d.stamp(noon(2), test.chain...)).ledger(Policy{}).SignerOf(1); got != test.want {
			t.Errorf("got %+v, want %+v", got, test.want)
		}
	}
}
