package store

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// NamingMethod is the method of the records that give results their names. They
// are results themselves, so that naming one adds no input and changes no evaluation.
const NamingMethod = "name-v1"

// A Naming gives a result a name, which leads to it until a later naming moves it.
type Naming struct {
	Name     string    `json:"name"`
	Result   record.ID `json:"result"`
	Recorded time.Time `json:"recorded"`

	id record.ID
}

type namingParameters struct {
	Name string `json:"name"`
}

var (
	namePattern = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	idPattern   = regexp.MustCompile(`^[0-9a-f]{4,}$`)
)

// CheckName refuses a name that could not be a file's on every system, or could be taken for an ID.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%.80q is not a name: give a small letter, and then up to 63 small letters, digits, - or _", name)
	}
	if idPattern.MatchString(name) {
		return fmt.Errorf("the name %q could be taken for an ID, since it is all hexadecimal digits: add a letter from g to z", name)
	}
	return nil
}

// Namings returns every naming, the oldest first.
func (s Snapshot) Namings(ctx context.Context) (namings []Naming, err error) {
	for entry, err := range s.Scan(ctx, Query{Kinds: []record.Kind{record.KindResult}}) {
		if err != nil {
			return nil, err
		}
		if record.TypeOf(entry.Data) != NamingMethod {
			continue
		}
		r, err := entry.Record()
		if err != nil {
			return nil, err
		}
		// A malformed naming is skipped. Anyone can append one, and it must not hide the valid names.
		result, _ := r.(record.Result)
		if p, err := record.ReadBody[namingParameters](result.Parameters); err == nil && CheckName(p.Name) == nil && len(result.References) > 0 {
			namings = append(namings, Naming{Name: p.Name, Result: result.References[0], Recorded: entry.Recorded, id: entry.ID})
		}
	}
	return namings, nil
}

func (s Snapshot) lastNaming(ctx context.Context, name string) (Naming, error) {
	namings, err := s.Namings(ctx)
	for _, naming := range slices.Backward(namings) {
		if naming.Name == name {
			return naming, nil
		}
	}
	return Naming{}, err
}

// Save appends the records of a report or an analysis, and in the same write gives
// the last of them a name, or moves the name to it. It returns that result's ID,
// which [Snapshot.Find] gives for the name. To save one with no name, use [Book.Append].
func (b *Book) Save(ctx context.Context, name string, records ...record.Record) (record.ID, error) {
	if err := CheckName(name); err != nil {
		return record.ID{}, err
	}
	var last record.Record
	if len(records) > 0 {
		last = records[len(records)-1]
	}
	result, isResult := last.(record.Result)
	if !isResult {
		return record.ID{}, errors.New("only a result can have a name, and the records do not end in one")
	}
	err := b.Write(ctx, func(batch *Batch) error {
		naming, err := batch.Before().naming(ctx, name, result)
		if err != nil {
			return err
		}
		_, err = batch.addAll(slices.Concat(records, naming))
		return err
	})
	if err != nil {
		return record.ID{}, err
	}
	return result.ID(), nil
}

// naming returns the record that gives a result a name, or no record if the name leads to it already.
func (s Snapshot) naming(ctx context.Context, name string, result record.Result) ([]record.Record, error) {
	last, err := s.lastNaming(ctx, name)
	if err != nil || last.Result == result.ID() {
		return nil, err
	}
	naming := record.Result{Method: NamingMethod, Descriptor: record.Sum([]byte(NamingMethod)), Prefix: result.Prefix, References: []record.ID{result.ID()}}
	if last.Name != "" {
		naming.References = append(naming.References, last.id) // Without this, moving a name back would repeat an old record.
	}
	naming.Parameters, err = record.NewBody(namingParameters{name})
	return []record.Record{naming}, err
}

func (s Snapshot) findName(name string) (record.ID, error) {
	last, err := s.lastNaming(context.Background(), name)
	if err == nil && last.Name == "" {
		err = fmt.Errorf("%q is neither a result's name nor 4 to 64 hexadecimal digits: %w", name, ErrNotFound)
	}
	return last.Result, err
}
