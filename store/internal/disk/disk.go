// Package disk keeps a log in one bbolt file. No other package uses bbolt.
//
// bbolt maps the file into memory, so a damaged page can fault or panic in any
// call here. The caller must turn that into an error.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/scorebook/scorebook/store/internal/storage"
)

// Options say how a file is opened.
type Options struct {
	ReadOnly  bool
	Temporary bool          // it is never synced, and its folder is removed when it is closed
	Timeout   time.Duration // of the wait for another process to let go of it; zero is for ever
	Mode      fs.FileMode   // of a file that is created; zero leaves it to the umask
}

// A File is an open store. It implements [storage.Log].
type File struct {
	db      *bolt.DB
	file    *os.File // the one that db holds
	options Options
	created bool         // by this Open
	scanned atomic.Int64 // bytes of the file read since its pages were last released
	buffer  []byte       // for the blocks of the write that is under way
}

// minSize is that of bbolt's two meta pages. It would call a shorter file damaged, whatever that holds.
const minSize = 8 << 10

var errRemoved = errors.New("the file was removed while waiting for it")

// Open opens the store at path. Unless it is read-only, it creates one if there is no file.
// Reading the head then says whether the file is a store that this release can use.
func Open(path string, options Options) (*File, error) {
	for {
		f := &File{options: options}
		err := f.attach(path)
		if err == nil {
			return f, nil
		}
		if !errors.Is(err, errRemoved) {
			return nil, err
		}
	}
}

// attach opens the file, and lets go of it again after an error or a panic.
func (f *File) attach(path string) error {
	attached := false
	defer func() {
		switch {
		case attached:
		case f.db != nil:
			_ = f.db.Close()
		case f.file != nil:
			unlock(f.file) // a panic inside bolt.Open leaves the lock held
		}
	}()
	if err := f.lock(path); err != nil {
		return err
	}
	if !f.options.ReadOnly { // A reader may still find what is left of a short file.
		if err := f.prepareToWrite(path); err != nil {
			return err
		}
	}
	attached = true
	return nil
}

// lock opens and locks the file that has the name path.
func (f *File) lock(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !f.options.ReadOnly:
		f.created, err = create(path, f.options)
	case err == nil && (!info.Mode().IsRegular() || info.Size() == 0):
		err = fmt.Errorf("%w: it is empty, or not a regular file", storage.ErrNotStore)
	case err == nil && info.Size() < minSize:
		err = storage.ErrNotStore
	}
	if err == nil {
		f.db, err = bolt.Open(path, 0, f.boltOptions())
	}
	if err != nil {
		return openError(err)
	}
	f.db.AllocSize = 64 << 10 // or the file would grow by 16 MiB at its first write
	held, err := f.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(path); err != nil || !os.SameFile(held, named) {
		return errRemoved
	}
	return nil
}

// prepareToWrite syncs the file that a writer is about to build on, and its name.
// The process before may have been killed ahead of its last sync, which leaves
// its work only in the page cache. A repeat of its write would then be
// acknowledged without being on the disk, and a new write would reuse pages
// that the disk's last commit needs.
func (f *File) prepareToWrite(path string) error {
	if err := f.db.View(f.checkLength); err != nil || f.options.Temporary {
		return err
	}
	if err := f.db.Sync(); err != nil {
		return err
	}
	return syncDirectory(filepath.Dir(path))
}

func (f *File) checkLength(tx *bolt.Tx) error {
	info, err := f.file.Stat()
	if err == nil && info.Size() < tx.Size() {
		return storage.Damaged(0, "the file is cut short: it has %d of %d bytes", info.Size(), tx.Size())
	}
	return err
}

func (f *File) boltOptions() *bolt.Options {
	// Room to grow spares a large write the copying that each remap costs.
	// Windows would make the file itself that large.
	room := 0
	if !f.options.ReadOnly && runtime.GOOS != "windows" && bits.UintSize == 64 {
		room = 256 << 20
	}
	return &bolt.Options{
		InitialMmapSize: room,
		Timeout:         f.options.Timeout,
		ReadOnly:        f.options.ReadOnly,
		NoSync:          f.options.Temporary,
		NoGrowSync:      f.options.Temporary,
		FreelistType:    bolt.FreelistArrayType,
		OpenFile: func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
			f.file, err = os.OpenFile(name, flag&^os.O_CREATE, mode)
			if errors.Is(err, fs.ErrNotExist) && !f.options.ReadOnly {
				err = errRemoved
			}
			return f.file, err
		},
	}
}

func openError(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err // the caller names the path
	}
	_, isSystemError := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return storage.ErrLocked
	case errors.Is(err, bolterrors.ErrInvalid), errors.Is(err, bolterrors.ErrVersionMismatch):
		return storage.ErrNotStore
	case errors.Is(err, storage.ErrNotStore), errors.Is(err, errRemoved), isSystemError:
		return err
	}
	return storage.Damaged(0, "%v", err)
}

// create makes an empty store under another name and then links it into place,
// so that a full disk or a crash leaves no half-made file at path. It reports
// false if another process got there first.
func create(path string, options Options) (created bool, err error) {
	draft := fmt.Sprintf("%s.%d-%d.new", path, os.Getpid(), time.Now().UnixNano())
	defer os.Remove(draft)
	db, err := bolt.Open(draft, cmp.Or(options.Mode, 0o666), &bolt.Options{NoSync: options.Temporary, NoGrowSync: options.Temporary})
	if err != nil {
		return false, err
	}
	if err := errors.Join(db.Update(initialize), db.Close()); err != nil {
		return false, err
	}
	if options.Mode != 0 {
		_ = os.Chmod(draft, options.Mode) // This undoes the umask, where the file system has modes.
	}
	if err := os.Link(draft, path); err != nil {
		if _, err := os.Lstat(path); err == nil {
			return false, nil
		}
		if err := os.Rename(draft, path); err != nil { // FAT and some network drives have no links
			return false, err
		}
	}
	return true, nil
}

// Discard implements [storage.Log]. It removes the file while that is still
// locked. Where the system forbids that, an empty store stays.
func (f *File) Discard() {
	if f.created {
		_ = os.Remove(f.file.Name())
	}
}

// Close lets go of the file.
func (f *File) Close() error {
	f.created = false
	err := f.db.Close()
	if f.options.Temporary {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(f.file.Name())))
	}
	return err
}

// closedError explains a transaction that could not begin because the file is closed.
func closedError(err error) error {
	if errors.Is(err, bolterrors.ErrDatabaseNotOpen) {
		return storage.ErrClosed
	}
	return err
}
