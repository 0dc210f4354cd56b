package release

import (
	"runtime/debug"
	"testing"
)

func TestTheReleaseIsScorebooksOwn(t *testing.T) {
	revision := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef0123"}}
	theirs := debug.Module{Path: "example.org/theirs", Version: "v9.9.9"}
	for want, info := range map[string]debug.BuildInfo{
		"v1.2.0 (commit 0123456789ab)": {Main: debug.Module{Path: Module, Version: "v1.2.0"}, Settings: revision},
		"v1.3.0":                       {Main: theirs, Settings: revision, Deps: []*debug.Module{{Path: Module, Version: "v1.3.0"}}},
		Unknown:                        {Main: theirs, Deps: []*debug.Module{{Path: Module, Version: "v1.3.0", Replace: &theirs}}},
	} {
		if got := of(&info).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
