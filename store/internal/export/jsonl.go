package export

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// jsonLines writes an export with one [exportLine] on each line.
type jsonLines struct{}

// exportLine is any line of an export: the header, a record, or the checkpoint.
type exportLine struct {
	Version int `json:"scorebook_export,omitzero"`

	Position *int64          `json:"position,omitzero"`
	ID       record.ID       `json:"id,omitzero"`
	Recorded time.Time       `json:"recorded,omitzero"`
	Leaf     string          `json:"leaf,omitzero"` // the start of its hash, which shows an edited time at its own line
	Record   json.RawMessage `json:"record,omitzero"`

	Checkpoint string `json:"checkpoint,omitzero"`
}

const (
	shortLeaf = 4 // bytes
	recordKey = `,"record":`
	sniffSize = 512 // bytes, which is enough for the first line of an export, or its last
)

// isLines reports whether a file begins as an export in JSON Lines does.
func isLines(r *bufio.Reader) bool {
	start, _ := r.Peek(sniffSize)
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), start)
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(first, []byte(`"scorebook_export"`))
}

func (jsonLines) writeHeader(w io.Writer, format int) error {
	return json.NewEncoder(w).Encode(exportLine{Version: format})
}

func (jsonLines) writeCheckpoint(w io.Writer, checkpoint string) error {
	return json.NewEncoder(w).Encode(exportLine{Checkpoint: checkpoint})
}

func (jsonLines) spellRecords(p *outgoing) ([]byte, error) {
	p.room = p.room[:0]
	for i, entry := range p.entries {
		text, err := jsonOf(entry.Data)
		if err != nil || record.Sum(entry.Data) != entry.ID {
			return nil, UnsoundError{entry}
		}
		p.room = appendFront(p.room, entry, p.leaves[i])
		p.room = append(append(append(p.room, recordKey...), text...), "}\n"...)
	}
	return p.room, nil
}

// jsonOf returns the JSON form of an encoded record.
func jsonOf(data []byte) ([]byte, error) {
	var f record.Forecast
	if record.KindOf(data) == record.KindForecast && record.DecodeAs(data, &f) == nil { // as below, with less garbage
		return f.MarshalJSON()
	}
	r, err := record.Decode(data)
	if err != nil {
		return nil, err
	}
	return r.MarshalJSON()
}

// appendFront appends the fields of an entry's line that come before the record. None needs an escape.
func appendFront(dst []byte, e Entry, leaf record.Hash) []byte {
	dst = strconv.AppendInt(append(dst, `{"position":`...), e.Position, 10)
	dst = hex.AppendEncode(append(dst, `,"id":"`...), e.ID[:])
	dst = e.Recorded.AppendFormat(append(dst, `","recorded":"`...), time.RFC3339Nano)
	dst = hex.AppendEncode(append(dst, `","leaf":"`...), leaf[:shortLeaf])
	return append(dst, '"')
}

// lastLine returns the checkpoint of an export in JSON Lines.
func lastLine(export *io.SectionReader) (string, error) {
	if !isLines(bufio.NewReader(io.NewSectionReader(export, 0, sniffSize))) {
		return "", errNoExport
	}
	end, err := io.ReadAll(io.NewSectionReader(export, max(export.Size()-sniffSize, 0), sniffSize))
	if err != nil {
		return "", err
	}
	end = bytes.TrimSpace(end)
	var last exportLine
	if json.Unmarshal(end[bytes.LastIndexByte(end, '\n')+1:], &last) != nil || last.Checkpoint == "" {
		return "", errCutShort
	}
	return last.Checkpoint, nil
}

// A lineDecoder reads an export in JSON Lines.
type lineDecoder struct {
	receiver
	lines        lineReader
	taken        int // how many lines
	begun, ended bool
}

func newLineDecoder(content io.Reader, log Log) *lineDecoder {
	text := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	return &lineDecoder{receiver: receiver{log: log}, lines: lineReader{bufio.NewReaderSize(text, shortLine)}}
}

func (d *lineDecoder) next(p *piece, _ *item) error {
	line, err := d.lines.next()
	p.text = append(p.text, line...)
	return err
}

// prepare drafts a line's record if the line is exactly what [jsonLines] would write for it.
// Any other line gets the position −1, and is left for [lineDecoder.takeAny], which is slower.
func (*lineDecoder) prepare(p *piece, it *item) {
	it.position = -1
	front, rest, _ := bytes.Cut(bytes.TrimSpace(p.textOf(it)), []byte(recordKey))
	body, isClosed := bytes.CutSuffix(rest, []byte("}"))
	position, errPosition := strconv.ParseInt(string(between(front, `"position":`, ",")), 10, 64)
	var recorded time.Time
	if !isClosed || errPosition != nil || recorded.UnmarshalText(between(front, `"recorded":"`, `"`)) != nil {
		return
	}
	r, err := record.ParseJSON(body)
	if err != nil {
		return
	}
	start := len(p.data)
	if p.data, err = record.Encode(p.data, r); err != nil {
		return
	}
	it.draft.Data = p.data[start:]
	it.draft.Describe(r)
	it.recorded = recorded.UnixMicro()
	entry := Entry{Position: position, ID: it.draft.ID, Recorded: time.UnixMicro(it.recorded).UTC()}
	var room [256]byte
	if bytes.Equal(front, appendFront(room[:0], entry, proof.Leaf(entry.ID, recorded))) {
		it.position = position
	}
}

func between(text []byte, before, after string) []byte {
	_, text, _ = bytes.Cut(text, []byte(before))
	text, _, _ = bytes.Cut(text, []byte(after))
	return text
}

func (d *lineDecoder) take(p *piece, it *item) (err error) {
	if d.begun && !d.ended && it.position == d.added {
		err = d.add(&it.draft, it.recorded)
	} else {
		err = d.takeAny(p.textOf(it))
	}
	if err != nil {
		return d.refuse(err)
	}
	d.taken++
	return nil
}

func (d *lineDecoder) finish(stop error) error {
	if errors.Is(stop, io.EOF) && d.ended {
		return nil
	}
	return d.refuse(ended(stop))
}

func (d *lineDecoder) refuse(err error) error { return blame(fmt.Sprintf("line %d", d.taken+1), err) }

// takeAny reads a line with any spacing and any order of keys, and says what is wrong with a bad one.
func (d *lineDecoder) takeAny(text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	var line exportLine
	reader := json.NewDecoder(bytes.NewReader(text))
	reader.DisallowUnknownFields()
	err := reader.Decode(&line)
	if err != nil {
		err = fmt.Errorf("edited or cut short: %w", err)
	}
	if !d.begun {
		err = cmp.Or(checkFormat(int64(line.Version)), err)
	}
	switch {
	case err != nil:
		return err
	case d.ended:
		return errAfterEnd
	case len(bytes.TrimSpace(text[reader.InputOffset():])) > 0:
		return errors.New("the line holds more than one JSON value: each must end in a line feed")
	case !d.begun:
		d.begun = true
		return nil
	case line.Position != nil:
		return d.takeRecord(line)
	}
	d.ended = true
	return d.end(line.Checkpoint)
}

func (d *lineDecoder) takeRecord(line exportLine) error {
	if *line.Position != d.added {
		return fmt.Errorf("position %d where %d belongs: lines were removed, added or moved", *line.Position, d.added)
	}
	r, err := record.ParseJSON(line.Record)
	if err != nil {
		return err
	}
	var own draft.Draft
	own.Set(r)
	leaf := proof.Leaf(line.ID, line.Recorded)
	switch {
	case own.Err != nil:
		return own.Err
	case own.ID != line.ID:
		return fmt.Errorf("edited: the record's ID is %s, not %s", own.ID.Short(), line.ID.Short())
	case hex.EncodeToString(leaf[:shortLeaf]) != line.Leaf || line.Recorded.Nanosecond()%1000 != 0:
		return errors.New("edited: the ID and the recorded time do not give the leaf")
	}
	return d.add(&own, line.Recorded.UnixMicro())
}
