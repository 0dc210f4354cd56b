package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const defaultWait = 3 * time.Second

// now is the clock by which writes are recorded. Only tests change it.
var now = time.Now

func (a *app) storePath() string {
	return cmp.Or(a.storeFlag, os.Getenv("SCOREBOOK_STORE"), "scorebook.book")
}

// An access is how a command opens the store.
type access int

const (
	reading   access = iota // a store or an export
	appending               // to a store that exists
	creating
	scratch // a temporary store in its place
)

func appendingIf(save bool) access {
	if save {
		return appending
	}
	return reading
}

func (a *app) requireStore() error {
	info, err := os.Stat(a.storePath())
	if errors.Is(err, fs.ErrNotExist) && a.storeFlag != "" {
		return fmt.Errorf("there is no store, export or published folder at %s", a.storeFlag)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s: import something first, or name one with --store", a.storePath())
	}
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: if it was published, 'reproduce --all' checks it, and other commands take the log.cbor.gz in it", a.storePath())
	}
	return nil
}

// withBook calls use with the store open. What use prints is held back if need
// be, so that a slow reader of the output never keeps others from the store.
func (a *app) withBook(ctx context.Context, how access, use func(*store.Book) error) error {
	book, err := a.open(ctx, how)
	if err != nil {
		return err
	}
	isWriter := how == appending || how == creating
	if isWriter {
		a.warnIfAhead(book)
	}
	sizeBefore := fileSize(a.storePath())
	out := newSpool(a.stdout)
	a.stdout = out
	err = use(book)
	errClose := book.Close()
	a.stdout = out.to
	if grown := fileSize(a.storePath()) - sizeBefore; isWriter && err != nil && grown > 1<<20 {
		a.warn("note: the store's file has grown by %d MB; what a refused write leaves is no part of the log, and later writes reuse the room", grown/1e6)
	}
	return cmp.Or(out.drain(ctx), err, errClose)
}

func (a *app) withLog(ctx context.Context, use func(store.Snapshot) error) error {
	return a.withBook(ctx, reading, func(book *store.Book) error { return use(book.Snapshot()) })
}

// open waits for the store in short turns, so that Ctrl-C ends the wait.
func (a *app) open(ctx context.Context, how access) (*store.Book, error) {
	if how == scratch {
		return store.OpenTemp()
	}
	if how != creating {
		if err := a.requireStore(); err != nil {
			return nil, err
		}
	}
	deadline := time.Now().Add(a.waitOr(defaultWait))
	for {
		turn := store.WithTimeout(min(time.Until(deadline), time.Second/2))
		var book *store.Book
		var err error
		if how == reading {
			book, err = store.Read(ctx, a.storePath(), turn, store.WithClock(now))
		} else {
			book, err = store.Open(a.storePath(), turn, store.WithClock(now))
		}
		switch {
		case !errors.Is(err, store.ErrLocked):
			return book, err
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !time.Now().Before(deadline):
			return nil, fmt.Errorf("%w: --wait DURATION waits longer for it", err)
		}
	}
}

// waitOr returns what --wait gave, or else a command's own default.
func (a *app) waitOr(standard time.Duration) time.Duration { return cmp.Or(a.wait, standard) }

// lender is for a command that runs for long, and leaves the store free in between.
func (a *app) lender(wait time.Duration, opts ...store.Option) store.Lender {
	return store.OnDemand(a.storePath(), append([]store.Option{store.WithTimeout(a.waitOr(wait)), store.WithClock(now)}, opts...)...)
}

func (a *app) warnIfAhead(book *store.Book) {
	// A log that cannot be read is reported by whatever reads it next.
	if ahead, err := book.AheadOfClock(); err == nil && ahead > time.Minute {
		until := record.At(now().Add(ahead).Truncate(time.Second))
		a.warn("warning: the log is ahead of the clock: its last write is dated %v. The log's time never goes back, so until then every write "+
			"is dated that late, and timely forecasts and corrections may count as hindsight. If that write's clock was wrong, "+
			"'log --writes' finds it, and 'fork NEW --before WRITE' leaves it behind", until)
	}
}

// checkClock is warnIfAhead for a command that writes through a lender.
func (a *app) checkClock() {
	if book, err := store.Open(a.storePath(), store.ReadOnly(), store.WithClock(now), store.WithTimeout(time.Second/10)); err == nil {
		a.warnIfAhead(book)
		book.Close()
	}
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
