package resolve

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func stooqRequests(r Release) []string {
	const layout = "20060102"
	q := url.Values{
		"s":  {r.Template.Series},
		"i":  {"d"},
		"d1": {r.on(Offset{Days: -longestHoliday}).Format(layout)},
		"d2": {r.on(r.Template.Observation.plus(longestHoliday)).Format(layout)},
	}
	return []string{"/q/d/l/?" + q.Encode()}
}

func readStooq(r Release, _ int, response Response, into *reading) *obstacle {
	if o := screen(response, ""); o != nil {
		return o
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), response.Evidence.Content)
	switch start := fmt.Sprintf("%.100s", bytes.TrimSpace(text)); {
	case err != nil:
		return malformed("it is not text")
	case strings.HasPrefix(start, "No data") || strings.HasPrefix(start, "Brak danych"):
		return because(Refused, "there is no data for weeks around the date: check the symbol %s", r.Template.Series).retiring(aMonth)
	case strings.HasPrefix(start, "Exceeded the daily hits limit"):
		return quotaSpent()
	case strings.HasPrefix(start, "Get your apikey"):
		return because(Refused, "a key is required, or a file saved by hand")
	}
	values, o := stooqCloses(text)
	if o != nil {
		return o
	}
	date := r.date(r.Template.Observation)
	if response.byHand() && values[date] != "" && values.after(date) == "" {
		return because(NotPublished, "the file ends on %s, and may have been saved before the close: save it again with a later day", date)
	}
	return values.readDaily(r, into, aMonth)
}

func stooqCloses(text []byte) (datedValues, *obstacle) {
	// A spreadsheet may have saved the file with other line ends or separators.
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	reader := csv.NewReader(strings.NewReader(lines))
	reader.FieldsPerRecord = -1
	if i := strings.IndexAny(lines, ",;\t"); i >= 0 {
		reader.Comma = rune(lines[i])
	}
	values := datedValues{}
	var date, price, width int // The header gives the two columns, and their number.
	for {
		row, err := reader.Read()
		switch end := errors.Is(err, io.EOF); {
		case end && len(values) == 0:
			return nil, malformed("it has no rows")
		case end:
			return values, nil
		case err != nil:
			return nil, malformed("%v", err)
		}
		for i := range row {
			row[i] = strings.ToLower(strings.TrimSpace(row[i]))
		}
		line, _ := reader.FieldPos(0)
		switch {
		case strings.Join(row, "") == "": // A blank row is skipped.
		case width == 0:
			date = max(slices.Index(row, "date"), slices.Index(row, "data"))
			price = max(slices.Index(row, "close"), slices.Index(row, "zamkniecie"))
			width = len(row)
			if date < 0 || price < 0 {
				return nil, malformed("line %d is not a header with Date and Close: keep the file as Stooq gave it", line)
			}
		case len(row) != width:
			return nil, malformed("line %d has %d fields, and the header %d", line, len(row), width)
		default:
			if o := values.add(row[date], row[price]); o != nil {
				o.detail += fmt.Sprintf(" (line %d)", line)
				return nil, o
			}
		}
	}
}
