package reconcile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// A Source is a file that the import reads.
type Source struct {
	Name string // for the log, which is not to learn where the user keeps it
	// Digest is called only if the file is to be recorded.
	Digest func() (string, error)
	// IsTargetData says that the file gives a hub's outcomes, so that it is recorded even with no correction.
	IsTargetData bool
	Layout       []string // see [imported.File]
	// IfCorrecting is set for one of very many files, such as a hub's forecasts. It is the file's
	// name in messages. The file is then recorded only if one of its rows makes a correction.
	IfCorrecting string
}

// Source adds a file to those that the log names if the import makes corrections, or has a source date.
func (s *Sink) Source(source Source) { s.sources = append(s.sources, source) }

func (s *Sink) addSources() error {
	const filesPerDocument = 10_000
	date := s.policy.SourceDate
	// A date may be a local one, and so be tomorrow's in UTC.
	if date.Earliest().After(s.batch.Recorded().AddDate(0, 0, 1)) {
		return report.Place{}.Faultf("%w is in the future", option.SourceDate.To(date.String()))
	}
	hasTargetData := slices.ContainsFunc(s.sources, func(source Source) bool { return source.IsTargetData })
	if s.report.Changed() == 0 || (s.report.Corrected+s.report.Withdrawn == 0 && date.IsZero() && !hasTargetData) {
		return nil
	}
	var files []imported.File
	for _, source := range s.sources {
		if source.IfCorrecting != "" && !s.correcting[source.IfCorrecting] {
			continue
		}
		digest, err := source.Digest()
		if err != nil {
			return err
		}
		files = append(files, imported.File{Name: strings.ToValidUTF8(source.Name, "?"), Digest: digest, IsTargetData: source.IsTargetData, Layout: source.Layout})
	}
	for i, some := range slices.Collect(slices.Chunk(files, filesPerDocument)) {
		s.Origin(imported.SourcesType, fmt.Sprintf("%d/%d", s.Before().Size(), i), imported.Sources{Files: some, Date: date, Vintage: s.policy.Vintage})
	}
	return nil
}

// checkNotOlder refuses to change a record that came from a newer file than this one, as a stale download would.
func (s *Sink) checkNotOlder(stored store.State, q *Question, at report.Place) error {
	theirs, err := s.storedSourceDate(stored)
	if !theirs.IsZero() && theirs.Earliest().After(s.policy.SourceDate.Latest()) {
		return at.Faultf("this would change the %v of %q, which came from a newer file, of %v: this file seems to be an old copy, "+
			"so get the newest one, or if it is the newest, give its true date in %w", stored.Value.Kind(), q.key, theirs, option.SourceDate)
	}
	return err
}

// storedSourceDate returns the date of the file that a stored record came from. It
// is zero unless both that import and this one were given their sources' dates.
func (s *Sink) storedSourceDate(stored store.State) (date record.Time, err error) {
	if s.policy.SourceDate.IsZero() {
		return date, nil
	}
	if s.storedSources == nil {
		if s.storedSources, err = imported.ReadSources(s.ctx, s.Before()); err != nil {
			return date, err
		}
	}
	entry, err := s.Before().Get(stored.Newest)
	if errors.Is(err, store.ErrNotFound) { // This import wrote it.
		return date, nil
	}
	return s.storedSources.Of(entry.ID, entry.Recorded).Date, err
}
