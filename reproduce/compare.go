package reproduce

import (
	"bytes"
	"fmt"
	"iter"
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
	f.Status = Match
	if len(details) > 0 {
		f.mismatch(strings.Join(details, "; "))
	}
	return nil
}

// compareRows notes in f the rows that differ. Every saved block is read once,
// but only those that differ from the computed ones are unpacked.
func (s *Reproducer) compareRows(saved []record.ID, report *eval.Report, tolerance float64, f *Finding) error {
	if slices.Equal(saved, report.Record().References) {
		return s.readBlocks(saved)
	}
	unmatched := map[int64]record.Block{}
	for _, r := range report.Records() {
		if block, isBlock := r.(record.Block); isBlock {
			unmatched[block.First] = block
		}
	}
	var differing []record.Block
	for _, id := range saved {
		block, err := store.Load[record.Block](s.log, id)
		if err != nil {
			return err
		}
		if bytes.Equal(block.Rows, unmatched[block.First].Rows) {
			delete(unmatched, block.First)
		} else {
			differing = append(differing, block)
		}
	}
	was, err := rowsByPosition(slices.Values(differing))
	if err != nil {
		return err
	}
	is, err := rowsByPosition(maps.Values(unmatched))
	if err != nil {
		return err
	}
	f.noteDifferences(was, is, tolerance)
	return nil
}

// readBlocks checks that the log holds each block, with the bytes that its ID stands for.
func (s *Reproducer) readBlocks(ids []record.ID) error {
	for _, id := range ids {
		if s.read[id] {
			continue
		}
		if _, err := s.log.Get(id); err != nil {
			return err
		}
		s.read[id] = true
	}
	return nil
}

func rowsByPosition(blocks iter.Seq[record.Block]) ([]eval.RetainedRow, error) {
	var all []eval.RetainedRow
	for block := range blocks {
		rows, err := eval.ReadBlock(block)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	slices.SortFunc(all, func(a, b eval.RetainedRow) int { return int(a.Position - b.Position) })
	return all, nil
}

func (f *Finding) noteDifferences(was, is []eval.RetainedRow, tolerance float64) {
	for len(was) > 0 || len(is) > 0 {
		var d RowDifference
		if len(is) == 0 || (len(was) > 0 && was[0].Position <= is[0].Position) {
			d.Saved = &was[0]
			was = was[1:]
		}
		if len(is) > 0 && (d.Saved == nil || d.Saved.Position == is[0].Position) {
			d.Computed = &is[0]
			is = is[1:]
		}
		if d.Saved != nil && d.Computed != nil && (*d.Saved == *d.Computed || cmp.Equal(d.Saved, d.Computed, within(tolerance))) {
			continue
		}
		f.RowsDiffering++
		if len(f.Rows) < maxRows {
			f.Rows = append(f.Rows, d)
		}
	}
}
