package benchmark

import (
	"crypto/sha256"
	"fmt"

	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/store/record"
)

// An Entrant is a forecaster who may submit. Its JSON names are those of the file of entrants.
type Entrant struct {
	Name   string                `json:"name"`
	Type   record.ForecasterType `json:"type"`
	Family string                `json:"family,omitempty"` // for entrants that one person or team runs
	// TokenHash is the SHA-256 of the entrant's bearer token, so that the file holds no secret.
	TokenHash record.Hash `json:"token_sha256"`
}

// ReadEntrants reads a YAML file with a list under "entrants". An error gives the file, the line and the field.
func ReadEntrants(path string) ([]Entrant, error) {
	type file struct {
		Entrants []Entrant `json:"entrants"`
	}
	read, err := strict.Load(path, func(f *file) error { return checkEntrants(f.Entrants) })
	return read.Entrants, err
}

func checkEntrants(entrants []Entrant) error {
	var c strict.Checker
	c.Need(len(entrants) > 0, "entrants", "must list at least one")
	names, hashes := map[string]bool{}, map[record.Hash]bool{}
	for i, e := range entrants {
		at := fmt.Sprintf("entrants[%d].", i)
		_, unstorable := record.Encode(nil, record.Forecast{Question: record.ID{1}, Forecaster: e.Name, Family: e.Family})
		c.Need(e.Name != "" && !names[e.Name], at+"name", "is required, and must be no other entrant's")
		c.Need(unstorable == nil, at+"name", "%v", unstorable)
		c.Need(e.Type == record.Human || e.Type == record.Agent, at+"type", "must be human or agent")
		c.Need(e.TokenHash != record.Hash{}, at+"token_sha256", "must be the SHA-256 of the token, in 64 hexadecimal digits, and not the token itself")
		c.Need(e.TokenHash != sha256.Sum256(nil), at+"token_sha256", "is the hash of an empty token")
		c.Need(!hashes[e.TokenHash], at+"token_sha256", "is another entrant's too")
		names[e.Name], hashes[e.TokenHash] = true, true
	}
	return c.Err
}
