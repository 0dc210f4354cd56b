package tournament

import (
	"cmp"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/superseded"
)

// A sweep goes once through the beginnings and ends of a question's plays, and
// keeps running integrals from which each play's peer score follows.
//
// While n peers stand whose logarithms add up to L, a forecast scores
// (n ln p − L) / (n − 1), which is linear in ln p. In tournament-v1, a forecast that
// does not count as a peer scores ln p − L / n instead.
type sweep struct {
	changes []change
	at      []integrals // by change's ID
}

// A change's ID is twice its play's place, and one more for the play's end.
type change struct {
	time int64
	id   int32
}

// A line is slope · ln p − offset.
type line struct{ slope, offset float64 }

type integrals struct{ forPeer, forOther line }

func (s *sweep) run(plays []play) {
	s.changes = s.changes[:0]
	for i, p := range plays {
		s.changes = append(s.changes, change{p.from, int32(2 * i)}, change{p.to, int32(2*i + 1)})
	}
	slices.SortFunc(s.changes, func(a, b change) int { return cmp.Compare(a.time, b.time) })
	s.at = slices.Grow(s.at[:0], len(s.changes))[:len(s.changes)]
	var sofar integrals
	var peers, logs float64
	for i, c := range s.changes {
		if i > 0 {
			sofar.add(float64(c.time-s.changes[i-1].time), peers, logs)
		}
		s.at[c.id] = sofar
		if p := &plays[c.id/2]; p.isPeer {
			sign := float64(1 - 2*(c.id%2))
			peers += sign
			logs += sign * p.logP
		}
	}
}

func (sofar *integrals) add(duration, peers, logs float64) {
	if peers > 0 {
		sofar.forOther.slope += duration
		sofar.forOther.offset += duration * logs / peers
	}
	if peers > 1 {
		sofar.forPeer.slope += duration * peers / (peers - 1)
		sofar.forPeer.offset += duration * logs / (peers - 1)
	}
}

// integral returns the i-th play's lead over its peers in ln p, summed over its microseconds.
func (s *sweep) integral(i int, p play, release superseded.Release) float64 {
	from, to := s.at[2*i].forOther, s.at[2*i+1].forOther
	if p.isPeer || !release.IsPast() {
		from, to = s.at[2*i].forPeer, s.at[2*i+1].forPeer
	}
	if to.slope == from.slope {
		return 0 // Nobody else stood, which holds even if ln p is infinite.
	}
	return p.logP*(to.slope-from.slope) - (to.offset - from.offset)
}
