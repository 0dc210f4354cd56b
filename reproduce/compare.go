package reproduce

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const (
	maxRows   = 100
	maxDetail = 8 << 10
)

func within(tolerance float64) cmp.Option { return cmpopts.EquateApprox(tolerance, tolerance) }

// compare sets the status from the figures, and from the rows already compared.
func (f *Finding) compare(saved, computed record.Result, tolerance float64) error {
	var details []string
	if f.RowsDiffering > 0 {
		details = append(details, fmt.Sprintf("%d rows differ", f.RowsDiffering))
	}
	if saved.Prefix != computed.Prefix || saved.Parameters != computed.Parameters {
		details = append(details, "the method would pin another prefix or other parameters")
	}
	if saved.Figures != computed.Figures {
		was, err := record.ReadBody[any](saved.Figures)
		if err != nil {
			return err
		}
		is, err := record.ReadBody[any](computed.Figures)
		if err != nil {
			return err
		}
		if diff := cmp.Diff(was, is, within(tolerance)); diff != "" {
			details = append(details, fmt.Sprintf("the figures differ (-saved +computed):\n%.*s", maxDetail, diff))
		}
	}
	if f.Status, f.Detail = Match, strings.Join(details, "; "); f.Detail != "" {
		f.Status = Mismatch
	}
	return nil
}

// compareRows notes in f the rows that differ. Every saved block is read, but
// only those that differ from the computed ones are unpacked.
func (s *reproducer) compareRows(saved []record.ID, computed []record.Record, tolerance float64, f *Finding) error {
	unmatched := map[int64]record.Block{}
	for _, r := range computed {
		block, _ := r.(record.Block)
		unmatched[block.First] = block
	}
	for _, id := range saved {
		was, err := store.Load[record.Block](s.log, id)
		if err != nil {
			return err
		}
		is := unmatched[was.First]
		if delete(unmatched, was.First); !slices.Equal(was.Rows, is.Rows) {
			if err := f.compareBlocks(was, is, tolerance); err != nil {
				return err
			}
		}
	}
	for _, first := range slices.Sorted(maps.Keys(unmatched)) {
		if err := f.compareBlocks(record.Block{}, unmatched[first], tolerance); err != nil {
			return err
		}
	}
	return nil
}

func (f *Finding) compareBlocks(saved, computed record.Block, tolerance float64) error {
	was, err := eval.ReadBlock(saved)
	if err != nil {
		return err
	}
	is, err := eval.ReadBlock(computed)
	if err != nil {
		return err
	}
	for len(was) > 0 || len(is) > 0 {
		var d RowDifference
		if len(is) == 0 || (len(was) > 0 && was[0].Position <= is[0].Position) {
			d.Saved, was = &was[0], was[1:]
		}
		if len(is) > 0 && (d.Saved == nil || d.Saved.Position == is[0].Position) {
			d.Computed, is = &is[0], is[1:]
		}
		if d.Saved != nil && d.Computed != nil && (*d.Saved == *d.Computed || cmp.Equal(d.Saved, d.Computed, within(tolerance))) {
			continue
		}
		if f.RowsDiffering++; len(f.Rows) < maxRows {
			f.Rows = append(f.Rows, d)
		}
	}
	return nil
}
