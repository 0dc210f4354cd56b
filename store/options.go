package store

import (
	"io/fs"
	"time"
)

// An Option changes how a book is opened.
type Option func(*options)

type options struct {
	readOnly  bool
	temporary bool
	mode      fs.FileMode // of a file that is created, if it is not the default
	clock     func() time.Time
	timeout   time.Duration
}

func newOptions(given []Option) options {
	o := options{clock: time.Now, timeout: 3 * time.Second}
	for _, set := range given {
		set(&o)
	}
	return o
}

// ReadOnly opens a book that must exist, and shares it with other readers.
func ReadOnly() Option { return func(o *options) { o.readOnly = true } }

// WithClock sets where recorded-at times come from, for tests and replays.
// Whatever it says, each write is recorded later than the one before.
func WithClock(now func() time.Time) Option { return func(o *options) { o.clock = now } }

// WithTimeout sets how long to wait for another process to let go of the file
// before failing with [ErrLocked]. The default is three seconds.
func WithTimeout(wait time.Duration) Option {
	return func(o *options) { o.timeout = max(wait, 1) } // to bbolt, zero is for ever
}
