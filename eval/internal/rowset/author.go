package rowset

import (
	"cmp"
	"encoding/binary"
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
	numbers map[string]int32
}

func (x *authorIndex) number(key []byte, f *record.Forecast) int32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	number, known := x.numbers[string(key)]
	if !known {
		number = int32(len(x.list))
		x.list = append(x.list, Author{Forecaster: f.Forecaster, Run: f.Run, Sample: f.Sample, Type: f.ForecasterType, family: f.Family})
		x.numbers[string(key)] = number
	}
	return number
}

// An authorCache spares one goroutine most of its trips to the shared index.
type authorCache struct {
	shared  *authorIndex
	numbers map[string]int32
	key     []byte
}

const maxCachedAuthors = 512

func newAuthorCache(shared *authorIndex) *authorCache {
	return &authorCache{shared: shared, numbers: map[string]int32{}}
}

func (c *authorCache) number(f *record.Forecast) int32 {
	c.key = c.key[:0]
	for _, name := range [...]string{f.Forecaster, f.Family, f.Run, f.Sample, string(f.ForecasterType)} {
		c.key = binary.AppendUvarint(c.key, uint64(len(name)))
		c.key = append(c.key, name...)
	}
	number, known := c.numbers[string(c.key)]
	if known {
		return number
	}
	number = c.shared.number(c.key, f)
	if len(c.numbers) < maxCachedAuthors {
		c.numbers[string(c.key)] = number
	}
	return number
}
