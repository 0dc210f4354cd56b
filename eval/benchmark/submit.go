package benchmark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/internal/web"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// ErrUnavailable means that a benchmark's server could not be reached, or was busy.
// The forecast may be in its log all the same, and it is safe to submit again.
var ErrUnavailable = errors.New("the benchmark is unavailable")

// Submit sends a forecast to the benchmark at a base URL, and returns its receipt,
// having checked that it proves that forecast. If keys are given, one must have signed it.
func Submit(ctx context.Context, url, token string, s Submission, keys ...proof.PublicKey) (proof.Receipt, error) {
	if !web.ValidSecret(token) {
		return proof.Receipt{}, fmt.Errorf("a token has at least %d ASCII characters, and no space", web.MinSecret)
	}
	if !isPlainURL(url) {
		return proof.Receipt{}, errors.New("the benchmark's URL must be http or https, with no password or query")
	}
	body, err := json.Marshal(s)
	if err != nil {
		return proof.Receipt{}, err
	}
	// Only errors are redacted. A receipt is signed, so none of its bytes may change.
	client, redactor := web.Client{Timeout: 2 * time.Minute, MaxBody: 1 << 20}, web.NewRedactor(token, "[token]")
	response, err := client.Do(ctx, web.Request{
		URL:    strings.TrimSuffix(strings.TrimRight(url, "/"), "/forecasts") + "/forecasts",
		Header: http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}},
		Body:   body,
	})
	if err != nil {
		return proof.Receipt{}, fmt.Errorf("%w: %s", ErrUnavailable, redactor.String(err.Error()))
	}
	if response.Status != http.StatusOK && response.Status != http.StatusCreated {
		return proof.Receipt{}, refusalIn(response, redactor)
	}
	var receipt proof.Receipt
	if err := json.Unmarshal(response.Body, &receipt); err != nil {
		return proof.Receipt{}, fmt.Errorf("the reply is not a receipt: %s", redactor.String(err.Error()))
	}
	if err := s.provedBy(receipt, keys); err != nil {
		return proof.Receipt{}, fmt.Errorf("the receipt is not valid: %w", err)
	}
	return receipt, nil
}

func refusalIn(response web.Response, redactor web.Redactor) error {
	failure := struct{ Error string }{http.StatusText(response.Status)}
	_ = json.Unmarshal(response.Body, &failure) // A proxy's page leaves the status's own words.
	err := fmt.Errorf("HTTP %d: %.500q", response.Status, redactor.String(failure.Error))
	if response.Status >= 500 || response.RetryAfter(time.Now()) > 0 {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (s Submission) provedBy(receipt proof.Receipt, keys []proof.PublicKey) error {
	if _, err := receipt.Check(keys...); err != nil {
		return err
	}
	f, _ := receipt.Proof.Record.(record.Forecast)
	asked := receipt.Asked()
	switch {
	case asked.Key != s.Question || f.Output != record.Probability(s.Probability) || (s.Forecaster != "" && f.Forecaster != s.Forecaster):
		return errors.New("it is for another forecast")
	case asked.Closed(receipt.Proof.Recorded):
		return errors.New("it dates the forecast after the deadline")
	}
	return nil
}
