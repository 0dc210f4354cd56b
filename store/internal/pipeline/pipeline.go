// Package pipeline does the costly part of many jobs on all cores, and then
// finishes them one at a time, in the order in which they came.
package pipeline

import (
	"runtime"
	"sync"
)

const (
	maxDepth = 16       // jobs under way; past this the one finisher is the bound
	maxBytes = 16 << 20 // that those hold, unless one job alone is larger
)

// A Line takes jobs from one goroutine, which also finishes them. Its jobs are
// reused, so that they keep their buffers.
type Line[J any] struct {
	work   func(*J)
	finish func(*J) error

	ring           []slot[J]
	sent, finished int
	bytes          int
	failure        error
}

type slot[J any] struct {
	job     J
	bytes   int
	working sync.WaitGroup
}

// New returns a line on which work runs concurrently, and finish in order.
// Unless [Line.Send] has failed, its user must end with [Line.Flush].
func New[J any](work func(*J), finish func(*J) error) *Line[J] {
	return &Line[J]{work: work, finish: finish, ring: make([]slot[J], depth()+1)}
}

// depth returns the most jobs that a line has under way.
func depth() int { return min(2*runtime.GOMAXPROCS(0)+2, maxDepth) }

// Job returns the job that is being filled. It is as finish last left it, or
// zero if it was too large to keep.
func (l *Line[J]) Job() *J { return &l.ring[l.sent%len(l.ring)].job }

// Send starts work on [Line.Job], which holds the given number of bytes, and
// finishes earlier jobs until there is room for another.
func (l *Line[J]) Send(bytes int) error {
	if l.failure != nil {
		return l.failure
	}
	s := &l.ring[l.sent%len(l.ring)]
	s.bytes = bytes
	s.working.Go(func() { l.work(&s.job) })
	l.sent++
	l.bytes += bytes
	for l.failure == nil && (l.sent-l.finished == len(l.ring) || l.bytes > maxBytes) {
		l.finishOldest()
	}
	if l.failure != nil {
		return l.Flush()
	}
	return nil
}

// Flush finishes every job that was sent. After the first error it only waits for their work.
func (l *Line[J]) Flush() error {
	for l.finished < l.sent {
		l.finishOldest()
	}
	return l.failure
}

func (l *Line[J]) finishOldest() {
	s := &l.ring[l.finished%len(l.ring)]
	s.working.Wait()
	l.finished++
	l.bytes -= s.bytes
	if l.failure == nil {
		l.failure = l.finish(&s.job)
	}
	if s.bytes > maxBytes/maxDepth {
		s.job = *new(J)
	}
}
