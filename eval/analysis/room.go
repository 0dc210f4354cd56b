package analysis

import (
	"fmt"

	"github.com/scorebook/scorebook/eval/internal/saved"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

const howToFit = "choose fewer forecasts, group by family, or save only the evaluation, from which anyone can compute the figures"

// checkRoom refuses, before the work is done, a result to be saved that has too
// many groups: it is one record. Blank is the least that a group's figures hold.
func checkRoom[Stored, Public any](a *analyser, t *table.Table, blank Public) error {
	if !a.isSaving || a.isWhatIf {
		return nil
	}
	body, err := saved.As[Stored](blank)
	if each := encodedSize(body); err == nil && len(t.Groups)*each > record.MaxSize {
		return fmt.Errorf("the figures of %d groups cannot be saved: a result is limited to %d MiB, which holds at most %d of these; %s",
			len(t.Groups), record.MaxSize>>20, record.MaxSize/each, howToFit)
	}
	return err
}

// checkSize refuses figures that [checkRoom] could not tell would be too large.
func checkSize(figures record.Body) error {
	if size := encodedSize(figures); size > record.MaxSize {
		return fmt.Errorf("the figures cannot be saved: they take %.1f MiB, and a result is limited to %d MiB; %s", float64(size)/(1<<20), record.MaxSize>>20, howToFit)
	}
	return nil
}

func encodedSize(body record.Body) int {
	data, _ := body.MarshalCBOR() // A body holds its own encoding.
	return len(data)
}
