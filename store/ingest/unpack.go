package ingest

import (
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// Limits on packed files. Tables of forecasts shrink between 3 and 50 times.
const (
	maxExpansion  = 500
	freeExpansion = 64 << 20 // bytes to which any file may expand
	maxPacking    = 2        // as when a zip holds gzip files
	maxMembers    = 1000     // each of which is held open
	maxZstdWindow = 128 << 20
)

// An expansion is how many more bytes a source may unpack to.
type expansion int64

func expansionOf(size int64) expansion {
	return expansion(min(max(size*maxExpansion, freeExpansion), maxCopy))
}

// unpack adds f to the import's files, or else what it holds. It takes over closing f.
func (im *importer) unpack(f *file, depth int, room *expansion) error {
	var unpackAs func(*file, func(name string, content io.Reader) error) error
	switch f.container() {
	case gzipped:
		unpackAs = unpackGzip
	case zstandard:
		unpackAs = unpackZstd
	case zipped:
		unpackAs = im.unpackZip
	default:
		im.files = append(im.files, f)
		return nil
	}
	defer f.close()
	whole := place{file: f}
	if depth == maxPacking {
		return im.conclude(f, whole.fault("it is packed more than the limit of %d times over", maxPacking))
	}
	err := unpackAs(f, func(name string, content io.Reader) error {
		member := &file{name: name, encoding: f.encoding}
		err := member.spool(im.ctx, content, int64(*room))
		if _, isFault := errors.AsType[*text.Error](err); isFault {
			return im.conclude(member, err)
		}
		if err != nil {
			return err
		}
		*room -= expansion(member.size)
		return im.unpack(member, depth+1, room)
	})
	switch _, refused := errors.AsType[*RefusedError](err); {
	case err == nil || refused || im.ctx.Err() != nil:
		return err
	case errors.Is(err, errTooLarge):
		return im.conclude(f, whole.fault("it expands to over the limit of %d times its size, or of %d GiB: unpack it first", maxExpansion, maxCopy>>30))
	}
	return im.conclude(f, whole.fault("it cannot be unpacked: %v", err))
}

func unpackGzip(f *file, take func(string, io.Reader) error) error {
	content, err := gzip.NewReader(f.bytes())
	if err != nil {
		return err
	}
	return take(f.name, content)
}

func unpackZstd(f *file, take func(string, io.Reader) error) error {
	content, err := zstd.NewReader(f.bytes(), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer content.Close()
	return take(f.name, content)
}

var dataExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz", ".zst"}

// unpackZip takes an archive's only file, or else those with the extension of a format.
func (im *importer) unpackZip(f *file, take func(string, io.Reader) error) error {
	archive, err := zip.NewReader(f.bytes(), f.size)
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
	if len(members) == 0 || len(members)+len(im.files) > maxMembers {
		return im.conclude(f, place{file: f}.fault("it holds %d files that end in one of %v, and an import takes from 1 to %d",
			len(members), dataExtensions, maxMembers))
	}
	if others != nil {
		im.notef(f, "files not read: %.500s", strings.Join(others, ", "))
	}
	for _, m := range members {
		content, err := m.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(take(f.name+"/"+m.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
