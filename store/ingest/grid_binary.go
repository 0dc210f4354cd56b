package ingest

import (
	"context"
	"io"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/columnar"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/ingest/internal/workbook"
)

func newParquetGrid(f *file) (*grid, error) {
	table, err := columnar.Open(f.bytes(), int64(expansionOf(f.size)))
	if err != nil {
		return nil, err
	}
	rows := func(ctx context.Context, visit func(text.Row) error) error {
		return table.Rows(func(row text.Row) error {
			if row.Object%(1<<14) == 0 {
				store.Progress{Task: "reading " + f.name, Done: int64(row.Object), Total: table.Len()}.Report(ctx)
				if err := ctx.Err(); err != nil {
					return err
				}
			}
			return visit(row)
		})
	}
	return &grid{header: table.Header(), rows: rows}, nil
}

// maxWorkbook bounds what a workbook unpacks to, since it is held in memory.
const maxWorkbook = 256 << 20

func newSheetGrid(ctx context.Context, f *file, sheet string, mapped map[string]bool) (*grid, error) {
	all, err := workbook.Read(ctx, f.bytes(), sheet, min(int64(expansionOf(f.size)), maxWorkbook))
	if err != nil {
		return nil, err
	}
	search, unread := headerSearch{mapped: mapped}, all
	_, _ = search.scan(func() (text.Row, error) { // Rows in memory cannot fail.
		if len(unread) == 0 {
			return text.Row{}, io.EOF
		}
		row := unread[0]
		unread = unread[1:]
		return row, nil
	})
	if search.best == 0 {
		return nil, search.noHeader(f, strings.Join(all[0].Cells, ","))
	}
	g := search.grid()
	g.rows = func(ctx context.Context, visit func(text.Row) error) error {
		for _, row := range all[g.titles+1:] {
			if err := visit(row); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	return g, nil
}
