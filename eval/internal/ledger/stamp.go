package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/asn1"
	"sort"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
)

// A stamp says that an authority saw the first records of the log by a time.
type stamp struct {
	size   int64
	time   time.Time
	signer Signer
}

// firstStampOver returns the place of the first stamp that covers a position, or the number of stamps.
func (d *Documents) firstStampOver(position int64) int {
	return sort.Search(len(d.stamps), func(i int) bool { return d.stamps[i].size > position })
}

// HasStamps reports whether any time-stamp covers a part of the log.
func (d *Documents) HasStamps() bool { return len(d.stamps) > 0 }

// SignerOf returns who signed the stamp that witnesses a position.
func (d *Documents) SignerOf(position int64) Signer {
	return d.stamps[d.firstStampOver(position)].signer
}

// Witnessed reports whether the first time-stamp that covers a position was made
// before the question's answer could be known.
func (d *Documents) Witnessed(position int64, t *Timing) bool {
	i := d.firstStampOver(position)
	if i == len(d.stamps) {
		return false
	}
	holdsOutcome := !t.Answered.IsZero() && d.stamps[i].size > t.answeredAt
	// A token's accuracy, or the authority's clock, may put it just after the outcome's write.
	const clockSlack = time.Minute
	lenient := *t
	if !t.Answered.IsZero() {
		lenient.Answered = t.Answered.Add(clockSlack)
	}
	return !holdsOutcome && lenient.BeforeOutcome(d.stamps[i].time)
}

// addStamp keeps a stamp whose token names a checkpoint of this log. It does not
// check who signed the token. That depends on whom the reader trusts, and an
// evaluation depends on the log alone.
func (d *Documents) addStamp(log store.Snapshot, filed store.Filed) error {
	var body struct {
		Checkpoint string `json:"checkpoint"`
		Token      []byte `json:"token"`
	}
	if !ReadSome(filed.Document.Body, &body) {
		return nil
	}
	digest, seen, isToken := readToken(body.Token)
	checkpoint, errCheckpoint := proof.ParseCheckpoint([]byte(body.Checkpoint))
	hash := sha256.Sum256([]byte(body.Checkpoint))
	isSound := isToken && errCheckpoint == nil && bytes.Equal(digest, hash[:]) && checkpoint.Size <= filed.Entry.Position
	if !isSound {
		return nil
	}
	prefix, err := log.First(checkpoint.Size).Prefix()
	if err == nil && prefix == checkpoint.Prefix {
		d.stamps = append(d.stamps, stamp{checkpoint.Size, seen, readSigner(body.Token)})
	}
	return err
}

// readToken returns the digest that an RFC 3161 token stamps, and the latest
// time that it allows. The structures name only their leading fields.
func readToken(der []byte) (digest []byte, seen time.Time, ok bool) {
	var token struct {
		Type   asn1.ObjectIdentifier
		Signed struct {
			Version int
			Digests asn1.RawValue
			Content struct {
				Type asn1.ObjectIdentifier
				Info []byte `asn1:"explicit,tag:0"`
			}
		} `asn1:"explicit,tag:0"`
	}
	var info struct {
		Version int
		Policy  asn1.RawValue
		Imprint struct {
			Algorithm asn1.RawValue
			Digest    []byte
		}
		Serial   asn1.RawValue
		Time     time.Time `asn1:"generalized"`
		Accuracy struct {
			Seconds int32 `asn1:"optional"`
			Millis  int32 `asn1:"optional,tag:0"`
			Micros  int32 `asn1:"optional,tag:1"`
		} `asn1:"optional"`
	}
	if _, err := asn1.Unmarshal(der, &token); err != nil {
		return nil, time.Time{}, false
	}
	if _, err := asn1.Unmarshal(token.Signed.Content.Info, &info); err != nil {
		return nil, time.Time{}, false
	}
	accuracy := time.Duration(info.Accuracy.Seconds)*time.Second +
		time.Duration(info.Accuracy.Millis)*time.Millisecond +
		time.Duration(info.Accuracy.Micros)*time.Microsecond
	return info.Imprint.Digest, info.Time.Add(accuracy.Abs()), true
}
