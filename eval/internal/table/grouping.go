package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/rules"
)

// A Unit is whose rows are taken together.
type Unit string

// The units. Forecaster is the zero value.
const (
	Forecaster Unit = ""
	Family     Unit = "family"
	Pooled     Unit = "pooled" // everyone's, but for aggregates
	Whole      Unit = "whole"  // every row of the set
	Entity     Unit = "entity" // a forecaster of one type, which is the group's tag
)

// A Spec says how to make a table.
type Spec struct {
	Unit Unit
	Tags []string // the names of the tags that split each unit
	Pick Pick
}

// separator stands between the values of a key's tags.
const separator = "\x00"

// A Key names a group. Its Tag holds the group's value of each of the spec's tags.
type Key struct{ Name, Tag string }

// Label returns the values of the key's tags, as people read them.
func (k Key) Label() string { return strings.ReplaceAll(k.Tag, separator, " / ") }

// Split returns a key's value of each tag, by the tag's name. It is nil if there are no tags.
func (s Spec) Split(k Key) map[string]string {
	if len(s.Tags) == 0 {
		return nil
	}
	split := map[string]string{}
	for i, value := range strings.SplitN(k.Tag, separator, len(s.Tags)) {
		split[s.Tags[i]] = value
	}
	return split
}

// TagOf returns the Tag of the key of a row's group.
func (s Spec) TagOf(rows *rowset.Set, row *rowset.Row) string {
	if len(s.Tags) == 1 {
		return rows.Tag(row, s.Tags[0])
	}
	values := make([]string, 0, 8)
	for _, name := range s.Tags {
		values = append(values, rows.Tag(row, name))
	}
	return strings.Join(values, separator)
}

// Compare orders groups by name, then tag.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Name, other.Name), cmp.Compare(k.Tag, other.Tag))
}

// A grouper numbers the groups as their rows come.
type grouper struct {
	table    *Table
	groups   []*Group
	numbers  map[Key]int32
	byAuthor []int32 // one more than the group's number, where no tag splits it
}

func (g *grouper) number(row *rowset.Row) int32 {
	if known := g.byAuthor[row.Author]; known > 0 {
		return known - 1
	}
	key := g.table.Spec.Unit.Of(&g.table.Authors[row.Author])
	isSplit := len(g.table.Spec.Tags) > 0
	if isSplit {
		key.Tag = g.table.Spec.TagOf(g.table.Set, row)
	}
	number, known := g.numbers[key]
	if !known {
		number = int32(len(g.groups))
		g.numbers[key] = number
		g.groups = append(g.groups, &Group{Key: key})
	}
	if !isSplit {
		g.byAuthor[row.Author] = number + 1
	}
	return number
}

// Of returns the key of an author's unit.
func (u Unit) Of(a *rowset.Author) Key {
	switch u {
	case Family:
		return Key{Name: a.Family()}
	case Pooled, Whole:
		return Key{Name: "pooled"}
	case Entity:
		return Key{Name: a.Forecaster, Tag: string(a.Type)}
	}
	return Key{Name: a.Forecaster}
}

// Names returns, in order, the names of a unit among a set's rows.
func Names(rows *rowset.Set, unit Unit) []string {
	seen := make([]bool, len(rows.Authors))
	names := map[string]bool{}
	for i := range rows.Rows {
		if author := rows.Rows[i].Author; !seen[author] {
			seen[author] = true
			names[unit.Of(&rows.Authors[author]).Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// IsBaseline reports whether a name has "baseline" in it, which is how hubs name theirs.
func IsBaseline(name string) bool { return strings.Contains(strings.ToLower(name), "baseline") }

// BaselineOf returns the name of a unit for which [IsBaseline] holds. Among several it takes the one with the most scored rows.
func BaselineOf(rows *rowset.Set, unit Unit) (baseline string) {
	byAuthor := make([]int, len(rows.Authors))
	for i := range rows.Rows {
		Count(&byAuthor[rows.Rows[i].Author], rows.Status(&rows.Rows[i]) == rules.Scored)
	}
	scored := map[string]int{}
	for i, n := range byAuthor {
		scored[unit.Of(&rows.Authors[i]).Name] += n
	}
	for _, name := range slices.Sorted(maps.Keys(scored)) {
		if IsBaseline(name) && scored[name] > scored[baseline] {
			baseline = name
		}
	}
	return baseline
}
