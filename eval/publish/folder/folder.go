// Package folder holds the parts of a published folder that every release can check:
// the log, its results, and the two files of numbers.
//
// It reads from an [fs.FS], builds for WebAssembly, and links nothing that draws. So it cannot
// check the tables, the page or the pictures, and it names them as unchecked. Package
// publish checks those too. doc/format.md describes the files.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The files that have the same name and form in every layout. The first layout had no manifest.
const (
	LogFile        = "log.cbor.gz"
	CheckpointFile = "log.checkpoint"
	MacrosFile     = "numbers.tex"
	NumbersFile    = "numbers.json"
	ManifestFile   = "manifest.json"
	ReadmeFile     = "README.md"
)

// largestFile bounds any file but the log.
const largestFile = 256 << 20

// open refuses a pipe or a device, on which a reader could wait for ever.
func open(files fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	if name != LogFile && info.Size() > largestFile {
		return nil, fmt.Errorf("it is over the limit of %d MiB", largestFile>>20)
	}
	return files.Open(name)
}

// IsText reports whether a folder's file of that name is text.
func IsText(name string) bool { return name != LogFile && path.Ext(name) != ".pdf" }

// Read returns the content of one of a folder's files. For a text, it undoes what git and
// editors do on Windows: it drops a byte order mark, and the carriage return before a line's end.
func Read(files fs.FS, name string) ([]byte, error) {
	file, err := open(files, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !IsText(name) {
		return io.ReadAll(file)
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), err
}

// mostFaults is how many faults are named in one file.
const mostFaults = 10

// differences names the first few lines in which a text is not what the log gives.
func differences(name, got, want string) (problems []string) {
	gots, wants := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := 0; i < max(len(gots), len(wants)) && len(problems) < mostFaults; i++ {
		has, should := lineAt(gots, i), lineAt(wants, i)
		if has == should && i < min(len(gots), len(wants)) {
			continue
		}
		problems = append(problems, wrongLine(name, i+1, has, should))
		if len(gots) != len(wants) {
			break // The lines after it are out of step.
		}
	}
	return problems
}

func wrongLine(name string, number int, has, should string) string {
	return fmt.Sprintf("%s, line %d, has\n  %s\nand the log gives\n  %s", name, number, excerpt(has, should), excerpt(should, has))
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return "(no such line)"
}

// excerpt returns a line, or of a long one the part where it first differs from another.
func excerpt(line, other string) string {
	const room = 300
	same := 0
	for same < min(len(line), len(other)) && line[same] == other[same] {
		same++
	}
	start := max(min(same-2*room/3, len(line)-room), 0)
	return strings.ToValidUTF8(line[start:min(start+room, len(line))], "")
}
