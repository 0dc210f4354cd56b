package hubverse

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

// A listing holds the values that the configuration gives one task ID. A file may use a value
// that is not listed, because the newest configuration may have dropped those of old seasons.
type listing struct {
	values               map[string]bool
	lookalikes           map[string]string // by their skeletons
	areNumbers, areDates bool
	tasks                int  // how many give it values
	isNeeded             bool // whether all do
	namesTarget          bool
}

func (l *listing) add(own choices) {
	if len(own.all) == 0 {
		return
	}
	if l.values == nil {
		*l = listing{values: map[string]bool{}, lookalikes: map[string]string{}, areNumbers: true, areDates: true}
	}
	l.tasks++
	for _, s := range slices.Concat(own.required, own.optional) {
		if s.text == "NA" {
			continue
		}
		l.values[s.text] = true
		l.areNumbers = l.areNumbers && s.isNumber
		l.areDates = l.areDates && IsDate(s.text)
		l.lookalikes[skeleton(s.text)] = s.text
	}
}

// skeleton drops what a spreadsheet or a slip of typing may change: case, leading zeros and a final point.
func skeleton(s string) string {
	return strings.TrimLeft(strings.TrimSuffix(record.FoldLabel(s), "."), "0")
}

// IsDate reports whether s is a date as hubs write them.
func IsDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

// Needs reports whether every forecast has the i-th task ID.
func (h *Hub) Needs(i int) bool { return h.listed[i].isNeeded }

// Value returns the one spelling of a value of the i-th task ID, which is empty if it is missing.
func (h *Hub) Value(i int, s string) (string, error) {
	l := &h.listed[i]
	switch {
	case l.values[s]:
		return s, nil
	case s == "" || s == "NA":
		return "", nil
	case l.areNumbers:
		x, err := strconv.ParseFloat(s, 64)
		if err != nil {
			return "", errors.New("the hub has numbers here")
		}
		return cell.Format(x, 64), nil
	case l.areDates && !IsDate(s):
		return "", errors.New("the hub has dates like 2025-01-15 here")
	case l.lookalikes[skeleton(s)] != "":
		return "", fmt.Errorf("the hub has %q, and this would be another task", l.lookalikes[skeleton(s)])
	}
	return s, nil
}
