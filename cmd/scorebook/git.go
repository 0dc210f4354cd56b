package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest"
)

// historyFromGit returns when the present content of each file under a folder reached the main branch,
// and the versions of the hub's tasks that the branch has had. A file whose content is not on that branch has no time.
func historyFromGit(ctx context.Context, folder string) (history ingest.HubHistory, err error) {
	tip, err := mainTip(ctx, folder)
	if err != nil {
		return history, err
	}
	log, err := runGit(ctx, folder, "log", "--first-parent", "--diff-merges=first-parent", "--root", "--reverse", "--no-show-signature",
		"--format=%ct", "--raw", "--no-abbrev", "--find-renames=100%", "--relative", "-z", tip, "--")
	if err != nil {
		return history, err
	}
	var tasks map[time.Time]string
	if history.IssueTimes, tasks, err = readLog(strings.Split(log, "\x00")); err != nil {
		return history, err
	}
	history.Tasks = map[time.Time][]byte{}
	for since, hash := range tasks {
		content, err := runGit(ctx, folder, "cat-file", "blob", hash)
		if err != nil {
			return history, err
		}
		history.Tasks[since] = []byte(content)
	}
	changed, err := changedSince(ctx, folder, tip)
	for _, name := range changed {
		delete(history.IssueTimes, name)
	}
	return history, err
}

// mainTip returns the newest commit of the main branch that the checkout includes.
func mainTip(ctx context.Context, folder string) (string, error) {
	isShallow, err := runGit(ctx, folder, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	if isShallow != "false" {
		return "", errors.New("this is a shallow clone, in which old files seem new: fetch its history with 'git fetch --unshallow'")
	}
	for _, branch := range []string{"refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"} {
		if base, err := runGit(ctx, folder, "merge-base", "HEAD", branch); err == nil {
			return base, nil
		}
	}
	return "HEAD", nil
}

// runGit returns what a git command prints in a folder.
func runGit(ctx context.Context, folder string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, "git", append([]string{"-C", folder, "-c", "core.fsmonitor=false"}, args...)...).Output()
	if failure, isFailure := errors.AsType[*exec.ExitError](err); isFailure {
		err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failure.Stderr))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

// changedSince returns the files in a folder whose content is not what a commit has.
//
// Git calls a file deleted if its index lacks it, as in a clone made with --no-checkout
// whose files were unpacked by other means. So if such a file is there, its content is hashed.
func changedSince(ctx context.Context, folder, commit string) (changed []string, err error) {
	diff, err := runGit(ctx, folder, "diff", "--raw", "--no-abbrev", "--no-renames", "--relative", "-z", commit, "--")
	if err != nil {
		return nil, err
	}
	committed := map[string]string{} // the hashes of those files
	for pair := range slices.Chunk(strings.Split(diff, "\x00"), 2) {
		change := strings.Fields(pair[0]) // two modes, two hashes and a status
		if len(pair) < 2 || len(change) < 5 {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, pair[1])); change[4] == "D" && err == nil && info.Mode().IsRegular() {
			committed[pair[1]] = change[2]
		} else {
			changed = append(changed, pair[1])
		}
	}
	const namesPerCommand = 200 // A command line has a limited length.
	for names := range slices.Chunk(slices.Sorted(maps.Keys(committed)), namesPerCommand) {
		hashes, err := runGit(ctx, folder, append([]string{"hash-object", "--"}, names...)...)
		if err != nil {
			return nil, err
		}
		for i, hash := range strings.Fields(hashes) {
			if hash != committed[names[i]] {
				changed = append(changed, names[i])
			}
		}
	}
	return changed, nil
}

// readLog reads the fields of git's raw log, oldest first. It returns the time of each file, and the hash of
// each version of the hub's tasks. A file keeps its time when only its name or its mode changes.
func readLog(fields []string) (times map[string]time.Time, tasks map[time.Time]string, _ error) {
	times, tasks = map[string]time.Time{}, map[time.Time]string{}
	var committed int64
	for i := 0; i < len(fields); i++ {
		// A change is two modes, two hashes and a status, followed by one path, or two for a rename.
		switch change := strings.Fields(fields[i]); {
		case len(change) == 0:
		case len(change) == 1:
			seconds, err := strconv.ParseInt(change[0], 10, 64)
			if err != nil {
				return nil, nil, fmt.Errorf("git's log has a bad time: %w", err)
			}
			committed = max(committed, seconds) // No commit reached the branch before its parent did.
		case len(change) == 5 && change[4] == "R100" && i+2 < len(fields):
			if times[fields[i+2]] = times[fields[i+1]]; change[2] != change[3] {
				times[fields[i+2]] = time.Unix(committed, 0)
			}
			delete(times, fields[i+1])
			i += 2
		case len(change) == 5 && i+1 < len(fields):
			i++
			if change[4] == "D" {
				delete(times, fields[i])
			} else if change[2] != change[3] {
				times[fields[i]] = time.Unix(committed, 0)
			}
			if fields[i] == "hub-config/tasks.json" && change[4] != "D" {
				tasks[time.Unix(committed, 0)] = change[3]
			}
		default:
			return nil, nil, fmt.Errorf("git's log has a line that cannot be read: %.100q", fields[i])
		}
	}
	return times, tasks, nil
}
