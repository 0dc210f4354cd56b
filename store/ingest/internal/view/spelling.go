package view

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// Number reads a number. Where it has two readings, the file's other numbers settle it.
func (v *View) Number(s string) (float64, error) {
	x, err := v.plainNumber(s)
	if errors.Is(err, cell.ErrMarks) {
		return cell.Number(s, v.marks())
	}
	return x, err
}

func (v *View) plainNumber(s string) (float64, error) {
	return cell.Number(s, cell.MarksFor(s, v.job.Marks, v.Grid.Delimiter))
}

// surveyMarks runs no expression, since expressions need its answer to read their numbers.
func (v *View) surveyMarks() cell.Marks {
	numbers := slices.Concat(v.numbers, slices.Collect(maps.Values(v.named)))
	marks := cell.Point | cell.Comma
	v.some(func(row *source.Row) bool {
		for _, i := range numbers {
			if i < len(row.Cells) && strings.ContainsAny(row.Cells[i], ".,") && cell.MarksOf(row.Cells[i]) != 0 {
				marks &= cell.MarksOf(row.Cells[i])
			}
		}
		return false
	})
	return marks
}

// time reads a time that an expression compares.
func (v *View) time(s string) (record.Time, error) {
	t, err := cell.Time(s, v.job.Orders, v.job.Zone)
	if errors.Is(err, cell.ErrOrder) {
		return cell.Time(s, cmp.Or(v.orders(), cell.AnyOrder), v.job.Zone)
	}
	return t, err
}

// surveyOrders returns the orders of day and month that fit every cell that an expression names.
func (v *View) surveyOrders() cell.Orders {
	orders := cell.AnyOrder
	v.some(func(row *source.Row) bool {
		for _, i := range v.named {
			if i < len(row.Cells) {
				orders &= cell.OrdersOf(row.Cells[i])
			}
		}
		return false
	})
	return orders
}
