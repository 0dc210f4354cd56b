// Package release says which release of Scorebook is running.
package release

import (
	"regexp"
	"runtime/debug"
	"slices"
)

// Module is the path of Scorebook's Go module.
const Module = "github.com/scorebook/scorebook"

// Unknown is the version of a build that recorded none, as Go spells it.
const Unknown = "(devel)"

// A Release identifies a build of Scorebook.
type Release struct {
	Version string `json:"version"`          // the module's version, or [Unknown]
	Commit  string `json:"commit,omitempty"` // empty unless it was built in a checkout
}

// Current returns the release that is linked into this program, whether that is the command or someone's own.
func Current() Release {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Release{Version: Unknown}
	}
	return of(info)
}

func of(info *debug.BuildInfo) (r Release) {
	if info.Main.Path == Module {
		r.Version = info.Main.Version
		if i := slices.IndexFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "vcs.revision" }); i >= 0 {
			r.Commit = info.Settings[i].Value
		}
	}
	for _, module := range info.Deps {
		if module.Path == Module && module.Replace == nil {
			r.Version = module.Version
		}
	}
	if !r.IsValid() {
		return Release{Version: Unknown}
	}
	return r
}

var (
	versionPattern = regexp.MustCompile(`^v\d{1,4}\.\d{1,4}\.\d{1,4}(-[0-9A-Za-z.-]{1,48})?(\+dirty)?$`)
	commitPattern  = regexp.MustCompile(`^([0-9a-f]{7,64})?$`)
)

// IsValid reports whether the fields hold a version and a commit, and no other text.
func (r Release) IsValid() bool {
	return (r.Version == Unknown || versionPattern.MatchString(r.Version)) && commitPattern.MatchString(r.Commit)
}

// String gives the version, and the start of the commit if that is known.
func (r Release) String() string {
	if r.Commit == "" {
		return r.Version
	}
	return r.Version + " (commit " + r.Commit[:min(len(r.Commit), 12)] + ")"
}
