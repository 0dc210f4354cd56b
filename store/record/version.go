package record

// A Version is where a chain of corrections stands after one of its records.
// The zero Version is a chain that has not begun.
//
// [Version.Next] is the one definition of what a correction does. It applies
// every correction, however late. An evaluation decides for itself which ones count.
type Version struct {
	// ID names the record that made this version: the original, or a correction.
	ID ID
	// Value is the question, forecast, outcome or document. A withdrawal keeps
	// the value that it withdrew.
	Value     Record
	Withdrawn bool
	// Meaning names the record that began this version's meaning: the original,
	// or the last correction with NewMeaning. Forecasts and outcomes name it.
	Meaning ID
}

// Next returns the version that follows v when r, whose ID is id, joins the chain.
//
// To learn what one record brings without reading its chain, call Next on the
// zero Version. Value is then nil for a withdrawal, and Meaning is zero unless
// the record begins a meaning.
func (v Version) Next(id ID, r Record) Version {
	correction, isCorrection := r.(Correction)
	if !isCorrection {
		return Version{ID: id, Value: r, Meaning: id}
	}
	v.ID = id
	v.Withdrawn = correction.Replacement == nil
	if !v.Withdrawn {
		v.Value = correction.Replacement
	}
	if correction.NewMeaning {
		v.Meaning = id
	}
	return v
}
