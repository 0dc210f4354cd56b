package audit

import (
	"fmt"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/internal/words"
)

// Origins returns the findings about where a log's records and its time-stamps came from.
func Origins(l *ledger.Ledger, signers []ledger.Signer) (findings []Finding) {
	for _, other := range l.Merged {
		if other.Corrections > 0 {
			findings = append(findings, Finding{"merged_log", fmt.Sprintf(
				"records came from %s, another log, which had %s; only that log shows when each record was first written",
				other.File, words.Plural(other.Corrections, "correction"))})
		}
	}
	for _, signer := range signers {
		if signer.SelfSigned {
			findings = append(findings, Finding{"stamp_self_signed", fmt.Sprintf(
				"a time-stamp is signed by %s, for whom no other authority vouches; anyone can make such a stamp", signer.Name)})
		}
	}
	return findings
}
