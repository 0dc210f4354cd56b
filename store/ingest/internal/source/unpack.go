package source

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/internal/expansion"
)

// Limits on packed files.
const (
	maxPacking    = 2    // as when a zip holds gzip files
	maxMembers    = 1000 // each of which is held open
	maxZstdWindow = 128 << 20
)

// mostUnpacked returns the most bytes to which the file may expand.
func (f *File) mostUnpacked() int64 { return min(expansion.Limit(f.size), maxCopy) }

// An unpacker calls take with each file that f holds.
type unpacker func(o *Opener, f *File, take func(name string, content io.Reader) error) error

// unpackerOf returns the unpacker of a file that begins so, or nil.
func unpackerOf(start []byte) unpacker {
	switch s := string(start); {
	case strings.HasPrefix(s, "\x1f\x8b"):
		return (*Opener).unpackGzip
	case new(zstd.Header).Decode(start) == nil: // That may be a skippable frame, with the data after it.
		return (*Opener).unpackZstd
	case strings.HasPrefix(s, "PK\x03\x04"), strings.HasPrefix(s, "PK\x05\x06"):
		return (*Opener).unpackZip
	}
	return nil
}

// unpack returns f, or else what it holds, and takes over closing it. Room is
// how many more bytes the source that f came from may unpack to.
func (o *Opener) unpack(f *File, depth int, room *int64) (files []*File, err error) {
	eachMember := unpackerOf(f.signature())
	if eachMember == nil || f.isWorkbook() {
		o.open = append(o.open, f)
		return []*File{f}, f.sniff()
	}
	defer f.Close()
	if depth == maxPacking {
		return nil, f.Faultf("it has compressed files within compressed files, deeper than the limit of %d", maxPacking)
	}
	err = eachMember(o, f, func(name string, content io.Reader) error {
		member := o.newFile(name)
		if err := member.spool(content, *room); err != nil {
			return err
		}
		*room -= member.size
		inside, err := o.unpack(member, depth+1, room)
		files = append(files, inside...)
		return err
	})
	switch _, isFault := errors.AsType[report.Fault](err); {
	case err == nil || isFault || o.Context.Err() != nil:
		return files, err
	case errors.Is(err, errTooLarge):
		return nil, f.Faultf("it expands to over the limit of %d times its size, or of %d GiB: unpack it first", expansion.MaxRatio, maxCopy>>30)
	}
	return nil, f.Faultf("it cannot be unpacked: %v", err)
}

func (*Opener) unpackGzip(f *File, take func(string, io.Reader) error) error {
	content, err := gzip.NewReader(f.Bytes())
	if err != nil {
		return err
	}
	return take(f.Name, content)
}

func (*Opener) unpackZstd(f *File, take func(string, io.Reader) error) error {
	content, err := zstd.NewReader(f.Bytes(), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer content.Close()
	return take(f.Name, content)
}

var dataExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".arrow", ".xlsx", ".gz", ".zst"}

// unpackZip takes an archive's only file, or else those with the extension of a format.
func (o *Opener) unpackZip(f *File, take func(string, io.Reader) error) error {
	archive, err := zip.NewReader(f.Bytes(), f.size)
	if err != nil {
		return err
	}
	members := slices.DeleteFunc(archive.File, func(m *zip.File) bool {
		return m.FileInfo().IsDir() || strings.HasPrefix(path.Base(m.Name), ".") // macOS adds hidden twins.
	})
	var others []string
	if len(members) > 1 {
		members = slices.DeleteFunc(members, func(m *zip.File) bool {
			isData := slices.Contains(dataExtensions, strings.ToLower(path.Ext(m.Name)))
			if !isData {
				others = append(others, m.Name)
			}
			return !isData
		})
	}
	if len(members) == 0 || len(members)+len(o.open) > maxMembers {
		return f.Faultf("it holds %d files that end in one of %v, and an import takes from 1 to %d", len(members), dataExtensions, maxMembers)
	}
	if others != nil {
		o.Report.Notef("%s: files not read: %.500s", f.Name, strings.Join(others, ", "))
	}
	for _, m := range members {
		content, err := m.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(take(f.Name+"/"+m.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
