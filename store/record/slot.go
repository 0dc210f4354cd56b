package record

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Slot is the identity of a record, such as a question's key: a hash of the fields
// that say what the record is about. A log accepts one record for each slot, so a change
// to that record must be a [Correction]. A record that has no slot gives the zero Slot.
type Slot [32]byte

// SlotOf returns the slot of r. Only the fields that make up the slot need be
// set. Evidence, results and blocks have none.
func SlotOf(r Record) Slot {
	var buffer [128]byte
	key := buffer[:0]
	switch r := r.(type) {
	case Question:
		key = appendNames(append(key, byte(KindQuestion)), r.Key)
	case Forecast:
		key = append(append(key, byte(KindForecast)), r.Question[:]...)
		key = binary.BigEndian.AppendUint64(key, uint64(r.IssuedAt.packed))
		key = appendNames(key, r.Forecaster, r.Run, r.Sample, r.Condition)
		key = appendForm(key, r.Output)
	case Outcome:
		key = append(append(key, byte(KindOutcome)), r.Question[:]...)
	case Correction:
		key = append(append(key, byte(KindCorrection)), r.Corrects[:]...)
	case Document:
		key = appendNames(append(key, byte(KindDocument)), r.Type, r.Key)
	default:
		return Slot{}
	}
	return sha256.Sum256(key) // On so few bytes this is quicker than BLAKE3, and allocates nothing.
}

func appendNames(key []byte, names ...string) []byte {
	for _, name := range names {
		key = append(binary.AppendUvarint(key, uint64(len(name))), name...)
	}
	return key
}
