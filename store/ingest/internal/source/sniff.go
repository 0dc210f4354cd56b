package source

import (
	"archive/zip"
	"bytes"
	"io"
	"regexp"
	"slices"
)

const (
	signatureSize = 64
	sampleSize    = 64 << 10
)

func (f *File) signature() []byte {
	start := make([]byte, signatureSize)
	n, _ := f.Bytes().ReadAt(start, 0) // A short file has a short signature.
	return start[:n]
}

func isParquet(start []byte) bool { return bytes.HasPrefix(start, []byte("PAR1")) }

func isArrow(start []byte) bool { return bytes.HasPrefix(start, []byte("ARROW1")) }

func (f *File) isWorkbook() bool {
	if !f.BeginsWith("PK") {
		return false
	}
	archive, err := zip.NewReader(f.Bytes(), f.size)
	return err == nil && slices.ContainsFunc(archive.File, func(m *zip.File) bool { return m.Name == "xl/workbook.xml" })
}

// unreadable lists files that people bring by mistake, with the way out of each.
var unreadable = []struct {
	offset    int
	signature string
	advice    string
}{
	{0, "version https://git-lfs", "this is a Git LFS pointer, and not the data: fetch that with 'git lfs pull'"},
	{16, "\xed\xda\x0c\xed", "this is a store: name it with --store, or import its export"},
	{0, "\xd0\xcf\x11\xe0", "this is an old or encrypted workbook: save it as xlsx with no password, or as CSV"},
	{0, "%PDF", "this is a PDF: import the table that it was made from"},
	{0, "SQLite format 3", "this is an SQLite database: write its table as CSV"},
	{4, "1AY&SY", "this is packed with bzip2: unpack it, or use gzip, zstd or zip"},
	{0, "\xfd7zXZ", "this is packed with xz: unpack it, or use gzip, zstd or zip"},
}

var (
	startsJSON    = regexp.MustCompile(`^\s*(\[\s*[\[{\]]|\{)`)
	startsWrapped = regexp.MustCompile("^\\s*(```|//|#).*\\s+(\\[\\s*)?\\{\\s*\"")
)

// sniff tells the file's syntax from its start.
func (f *File) sniff() (err error) {
	signature := f.signature()
	for _, kind := range unreadable {
		if bytes.HasPrefix(signature[min(kind.offset, len(signature)):], []byte(kind.signature)) {
			return f.Faultf("%s", kind.advice)
		}
	}
	if f.start, err = io.ReadAll(io.LimitReader(f.Text(), sampleSize)); err != nil {
		return err
	}
	f.oldMac = bytes.ContainsRune(f.start, '\r') && !bytes.ContainsRune(f.start, '\n')
	switch {
	case isParquet(signature):
		f.Syntax = Parquet
	case isArrow(signature):
		f.Syntax = Arrow
	case f.isWorkbook():
		f.Syntax = Workbook
	case bytes.ContainsRune(f.start, 0):
		f.Syntax = Binary
	case len(bytes.TrimSpace(f.start)) == 0:
		return f.Faultf("the file is empty")
	case startsWrapped.Match(f.start):
		return f.Line(1).Faultf("JSON cannot have a comment or a code fence around it: remove that")
	case startsJSON.Match(f.start):
		f.Syntax = JSON
	default:
		f.Syntax = CSV
	}
	return nil
}
