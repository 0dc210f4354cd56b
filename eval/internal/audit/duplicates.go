package audit

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

func duplicateFinding(members []Member, originalOf map[int32]int32) []Finding {
	if len(originalOf) == 0 {
		return nil
	}
	copies := map[int32]bool{}
	var example [2]int32
	for _, m := range members {
		firstSeen := map[int32]int32{} // by the original, the first of its kind that the group has
		for _, p := range m.Group.Points {
			original, hasTwin := originalOf[p.Question]
			if !hasTwin {
				continue
			}
			if first, seen := firstSeen[original]; !seen {
				firstSeen[original] = p.Question
			} else if first != p.Question {
				copies[p.Question] = true
				example = [2]int32{first, p.Question}
			}
		}
	}
	if len(copies) == 0 {
		return nil
	}
	rows := members[0].Table
	return []Finding{{"duplicate_questions", fmt.Sprintf("the wording, dates and outcome of other questions are repeated under %s, as %s repeats %s",
		words.Plural(len(copies), "new key"), rows.Ledger.Key(example[1]), rows.Ledger.Key(example[0]))}}
}

// FindDuplicates returns, for each scored question that has a twin, the first of
// its kind. Twins differ in nothing but key and cluster. A text that is empty, or
// that most of the questions share, does not say what is asked, and makes no twins.
func FindDuplicates(rows *rowset.Set) map[int32]int32 {
	l := rows.Ledger
	if !hasText(l) {
		return nil
	}
	seed := maphash.MakeSeed()
	worded := slices.DeleteFunc(rows.ScoredQuestions(), func(question int32) bool { return l.Text(question) == "" })
	texts := make([]uint64, len(worded))
	uses := make(map[uint64]int32, len(worded))
	for i, question := range worded {
		texts[i] = maphash.String(seed, l.Text(question))
		uses[texts[i]]++
	}
	originalOf := map[int32]int32{}
	firsts := map[record.ID]int32{}
	for i, question := range worded {
		if n := int(uses[texts[i]]); n == 1 || (n > 2 && 2*n > len(worded)) {
			continue
		}
		content := contentOf(rows, question)
		first, seen := firsts[content]
		switch {
		case !seen:
			firsts[content] = question
		case l.Key(first) != l.Key(question) && sameAnswer(rows, first, question):
			originalOf[first], originalOf[question] = first, first
		}
	}
	return originalOf
}

// contentOf returns the ID that a question would have under one key, and in no cluster.
func contentOf(rows *rowset.Set, question int32) record.ID {
	var q ledger.Question
	rows.Ledger.Read(question, &q)
	q.Fields.Key, q.Fields.Cluster = "-", ""
	return q.Fields.ID()
}

func sameAnswer(rows *rowset.Set, first, second int32) bool {
	var x, y ledger.Question
	rows.Ledger.Read(first, &x)
	rows.Ledger.Read(second, &y)
	return reflect.DeepEqual(x.Outcome.Answer, y.Outcome.Answer) && x.Outcome.KnownAt == y.Outcome.KnownAt
}

// hasText reports whether any question has a text. That is quicker to tell than which questions are scored.
func hasText(l *ledger.Ledger) bool {
	for question := range int32(l.Len()) {
		if l.Text(question) != "" {
			return true
		}
	}
	return false
}
