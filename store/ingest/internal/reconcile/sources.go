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
func (s *Sink) checkNotOlder(stored store.State, q *Question, at report.Place) (err error) {
	date := s.policy.SourceDate
	if date.IsZero() {
		return nil
	}
	if s.storedSources == nil {
		if s.storedSources, err = imported.ReadSources(s.ctx, s.Before()); err != nil {
			return err
		}
	}
	entry, err := s.Before().Get(stored.Newest)
	if errors.Is(err, store.ErrNotFound) { // This import wrote it.
		return nil
	} else if err != nil {
		return err
	}
	if theirs := s.storedSources.Of(entry.ID, entry.Recorded).Date; !theirs.IsZero() && theirs.Earliest().After(date.Latest()) {
		return at.Faultf("this would change the %v of %q, which came from a newer file, of %v: import files in the order of their dates, or leave out %w",
			stored.Value.Kind(), q.key, theirs, option.SourceDate)
	}
	return nil
}
