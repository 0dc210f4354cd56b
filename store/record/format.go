package record

import (
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// A format gives the greatest key that each kind of record may have in it.
type format map[Kind]int

// formats lists the formats of an export, from format 1. A released row never
// changes. A new key or kind needs a new row, and a test fails until it has one.
var formats = []format{
	{KindQuestion: 12, KindForecast: 22, KindOutcome: 6, KindCorrection: 4, KindEvidence: 4, KindDocument: 4, KindResult: 6, KindBlock: 2},
	{KindQuestion: 16, KindForecast: 29, KindOutcome: 8, KindCorrection: 4, KindEvidence: 4, KindDocument: 4, KindResult: 6, KindBlock: 2},
	{KindQuestion: 16, KindForecast: 29, KindOutcome: 8, KindCorrection: 4, KindEvidence: 4, KindDocument: 4, KindResult: 6, KindBlock: 2},
}

// invertedIntervalsFormat adds no key. It allows an interval whose lower end is above its upper end, which earlier releases take for damage.
const invertedIntervalsFormat = 3

// The keys under which a correction holds another record, and a forecast its intervals and its raw output.
const (
	replacementKey = 3
	intervalKey    = 13
	rawOutputKey   = 17
)

// NewestFormat returns the newest format that this release reads and writes.
func NewestFormat() int { return len(formats) }

// formatWith returns the first format in which a kind has a key.
func formatWith(kind Kind, key int) int {
	return 1 + slices.IndexFunc(formats, func(f format) bool { return key <= f[kind] })
}

// FormatOf returns the oldest format that holds an encoded record, which must be valid.
func FormatOf(data []byte) int {
	kind := KindOf(data)
	if kind == 0 {
		return 1
	}
	if key, ok := lastPlainKey(data); ok {
		return formatWith(kind, key)
	}
	return formatOfFields(kind, data[headerSize:])
}

func formatOfFields(kind Kind, data []byte) int {
	var fields map[int]cbor.RawMessage
	_ = decoding.Unmarshal(data, &fields) // Anything but a map leaves fields empty.
	oldest := 1
	for key, value := range fields {
		oldest = max(oldest, formatWith(kind, key))
		switch {
		case kind == KindCorrection && key == replacementKey:
			oldest = max(oldest, FormatOf(value))
		case kind == KindForecast && key == rawOutputKey:
			oldest = max(oldest, formatOfFields(kind, value))
		case kind == KindForecast && (key == intervalKey || key == centralIntervalKey) && isInverted(value):
			oldest = max(oldest, invertedIntervalsFormat)
		}
	}
	return oldest
}

// isInverted takes an encoded interval, which is an array that begins with its two ends.
func isInverted(data []byte) bool {
	var ends []float64
	return decoding.Unmarshal(data, &ends) == nil && len(ends) >= 2 && ends[0] > ends[1]
}
