package benchmark

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/store/record"
)

const maxEntrantsFile = 8 << 20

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
	text, err := strict.ReadFile(os.Open, path, maxEntrantsFile)
	if err != nil {
		return nil, err
	}
	var file struct {
		Entrants []struct {
			Name   string                `json:"name"`
			Type   record.ForecasterType `json:"type"`
			Family string                `json:"family"`
			Hash   string                `json:"token_sha256"`
		} `json:"entrants"`
	}
	lines, faults := strict.Decode(text, &file)
	if len(faults) > 0 {
		return nil, faults[0].In(path)
	}
	entrants := make([]Entrant, len(file.Entrants))
	for i, e := range file.Entrants {
		entrants[i] = Entrant{Name: e.Name, Type: e.Type, Family: e.Family}
		// The library's error would quote the value, which may be the token itself.
		if entrants[i].TokenHash.UnmarshalText([]byte(e.Hash)) != nil {
			entrants[i].TokenHash = record.Hash{}
		}
	}
	if fault := checkEntrants(entrants); fault != nil {
		fault.Line = lines.Of(fault.Field)
		return nil, fault.In(path)
	}
	return entrants, nil
}

func checkEntrants(entrants []Entrant) *strict.Fault {
	if len(entrants) == 0 {
		return &strict.Fault{Field: "entrants", Problem: "must list at least one"}
	}
	names, hashes := map[string]bool{}, map[record.Hash]bool{}
	for i, e := range entrants {
		fault := func(field, problem string) *strict.Fault {
			return &strict.Fault{Field: fmt.Sprintf("entrants[%d].%s", i, field), Problem: problem}
		}
		_, unstorable := record.Encode(nil, record.Forecast{Question: record.ID{1}, Forecaster: e.Name, Family: e.Family})
		switch {
		case e.Name == "" || names[e.Name]:
			return fault("name", "is required, and must be no other entrant's")
		case unstorable != nil:
			return fault("name", unstorable.Error())
		case e.Type != record.Human && e.Type != record.Agent:
			return fault("type", "must be human or agent")
		case e.TokenHash == record.Hash{}:
			return fault("token_sha256", "must be the SHA-256 of the token, in 64 hexadecimal digits, and not the token itself")
		case e.TokenHash == sha256.Sum256(nil):
			return fault("token_sha256", "is the hash of an empty token")
		case hashes[e.TokenHash]:
			return fault("token_sha256", "is another entrant's too")
		}
		names[e.Name], hashes[e.TokenHash] = true, true
	}
	return nil
}
