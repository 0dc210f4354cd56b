package rowset

import (
	"cmp"
	"sync"

	"github.com/scorebook/scorebook/store/record"
)

// An Author is what many forecasts have in common.
type Author struct {
	Forecaster, Run, Sample string
	Type                    record.ForecasterType

	family string
}

// Family returns the author's family, which by default is the forecaster.
func (a *Author) Family() string { return cmp.Or(a.family, a.Forecaster) }

// An authorIndex numbers authors as several goroutines come upon them. The
// numbers differ from run to run, so no figure may depend on them.
type authorIndex struct {
	mu      sync.Mutex
	list    []Author
	numbers map[Author]int32
}

func (x *authorIndex) number(a Author) int32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	number, known := x.numbers[a]
	if !known {
		number = int32(len(x.list))
		x.list = append(x.list, a)
		x.numbers[a] = number
	}
	return number
}

// An authorCache spares one goroutine most of its trips to the shared index.
// Files repeat their order of authors, so it first tries the one that came next last time.
type authorCache struct {
	shared *authorIndex
	known  map[Author]*cachedAuthor
	last   *cachedAuthor
}

type cachedAuthor struct {
	Author
	number int32
	next   *cachedAuthor
}

const maxCachedAuthors = 4096

func newAuthorCache(shared *authorIndex) *authorCache {
	return &authorCache{shared: shared, known: map[Author]*cachedAuthor{}, last: new(cachedAuthor)}
}

func (c *authorCache) number(f *record.Forecast) int32 {
	a := Author{Forecaster: f.Forecaster, Run: f.Run, Sample: f.Sample, Type: f.ForecasterType, family: f.Family}
	found := c.last.next
	if found == nil || found.Author != a {
		found = c.known[a]
	}
	if found == nil && len(c.known) == maxCachedAuthors {
		return c.shared.number(a)
	}
	if found == nil {
		found = &cachedAuthor{Author: a, number: c.shared.number(a)}
		c.known[a] = found
	}
	c.last.next, c.last = found, found
	return found.number
}
