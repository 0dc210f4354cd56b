// Package study puts the same questions to several forecasters, under a protocol
// that goes into the log before any of them is called.
//
// As in a clinical trial, each forecaster is an arm. One arm's work on one question
// is a cell, and one try at a cell is an attempt.
//
// Describe the study in a [Protocol], or read one with [ReadProtocol]. Then [Register]
// it and [Run] it. Each forecast has the study's name as its run, so package analysis
// can select the study's forecasts by that.
//
// Every arm gets the same question, evidence and cutoff, and never an outcome. Every
// attempt is written to the log before it is made. A crash can therefore neither hide
// an attempt nor repeat a finished cell.
//
// The runner controls what an arm is given, but not what it already knows. A historical
// study takes the arms' training cutoffs on trust. doc/studies.md is the manual.
package study

import (
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Protocol says everything that a study will do. The protocol file uses the same names as
// the JSON form, except that a duration's name has no "_ns", and its value is written like 30s.
type Protocol struct {
	Name string `json:"name"` // also the run of its forecasts
	Mode Mode   `json:"mode"`
	// Cutoff is the time of the newest information that the arms are given. In
	// a prospective study, the default is the time of registration.
	Cutoff record.Time `json:"cutoff,omitzero"`
	// IssuedAt is a historical study's simulated issue time. The default is Cutoff.
	IssuedAt  record.Time `json:"issued_at,omitzero"`
	Questions Selection   `json:"questions"`
	Evidence  []Exhibit   `json:"evidence,omitempty"`
	Arms      []Arm       `json:"arms"`
	Baseline  string      `json:"baseline"` // the arm that the others are to beat
	Limits    Limits      `json:"limits"`
}

// Mode says whether a study's answers were still unknown when it ran.
type Mode string

// The modes.
const (
	Prospective Mode = "prospective" // on open questions
	Historical  Mode = "historical"  // on questions whose outcome the log already holds
)

// A Selection takes the questions that meet every field that is set. The zero
// value takes all of them.
type Selection struct {
	Keys []string    `json:"keys,omitempty"`
	Tags record.Tags `json:"tags,omitempty"`
	// DeadlineFrom and DeadlineTo are inclusive. An unknown deadline meets neither.
	DeadlineFrom record.Time `json:"deadline_from,omitzero"`
	DeadlineTo   record.Time `json:"deadline_to,omitzero"`
}

// An Exhibit is a text that every arm is given with one question.
type Exhibit struct {
	Question    string      `json:"question"` // its key
	Text        string      `json:"text,omitempty"`
	File        string      `json:"file,omitempty"` // where [ReadProtocol] is to find the text
	Source      string      `json:"source,omitempty"`
	RetrievedAt record.Time `json:"retrieved_at,omitzero"`
}

func (e Exhibit) record() record.Evidence {
	return record.Evidence{Content: []byte(e.Text), MediaType: "text/plain", Source: e.Source, RetrievedAt: e.RetrievedAt}
}

// An Arm is a forecaster's name and settings. Exactly one of Model, Ensemble,
// Endpoint, Constant, Uniform and Custom is set.
type Arm struct {
	Name   string `json:"name"` // the forecaster of its forecasts
	Family string `json:"family,omitempty"`

	Model    *Model    `json:"model,omitempty"`
	Ensemble []Model   `json:"ensemble,omitempty"`
	Endpoint *Endpoint `json:"endpoint,omitempty"`
	Constant *float64  `json:"constant,omitempty"` // a probability of yes; it abstains on categorical questions
	Uniform  bool      `json:"uniform,omitzero"`
	// Custom holds the settings of a forecaster that your own [Builder] makes,
	// such as its version.
	Custom map[string]string `json:"custom,omitempty"`

	// Calibration is applied once, to a model's answer or an ensemble's mean.
	Calibration *Calibration `json:"calibration,omitempty"`
	// TrainingCutoff is the time of the newest data behind the arm, and
	// TrainingSource is where that is documented. A historical study needs both
	// of every arm that is not constant or uniform.
	TrainingCutoff record.Time `json:"training_cutoff,omitzero"`
	TrainingSource string      `json:"training_source,omitempty"`
}

// A Model is a language model behind an OpenAI-compatible API.
type Model struct {
	Name   string `json:"name"`
	URL    string `json:"url"`               // the API's base, such as https://openrouter.ai/api/v1
	KeyEnv string `json:"key_env,omitempty"` // the environment variable that holds the key, if one is needed
	Search bool   `json:"search,omitzero"`   // OpenRouter's web search; a historical study turns it off
	// Harness asks in four steps: queries, a case for, a case against, a judge.
	Harness bool `json:"harness,omitzero"`
	// Dialect is needed only for a proxy. By default it follows from the URL's host.
	Dialect Dialect `json:"dialect,omitempty"`
	// Price is for a provider that reports tokens and no cost.
	Price *Price `json:"price_per_million,omitempty"`
	// Plain leaves out the field that turns OpenRouter's search off. No other provider is sent it.
	Plain       bool     `json:"plain,omitzero"`
	MaxTokens   int      `json:"max_tokens,omitzero"`
	Temperature *float64 `json:"temperature,omitempty"`
	Weight      *float64 `json:"weight,omitempty"` // in an ensemble; the default is 1
}

// A Dialect names the fields that a provider takes beyond those that all do.
type Dialect string

// The dialects. A provider that is neither is sent only the fields that all take.
const (
	OpenAI     Dialect = "openai"     // takes max_completion_tokens in place of max_tokens
	OpenRouter Dialect = "openrouter" // takes the fields that turn its web search on and off
)

// A Price is what a million tokens cost, in US dollars.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// An Endpoint is a server that speaks the Prophet Arena contract.
type Endpoint struct {
	URL      string `json:"url"`
	TokenEnv string `json:"token_env,omitempty"` // the environment variable that holds a bearer token
}

// A Calibration moves a forecast towards uniform by the share Base + Slope·d,
// where d runs from 0 for a uniform forecast to 1 for a certain one. Base +
// 2·Slope is at most 1, so that the more confident of two forecasts stays so. A forecast
// with ten or more labels, and a top probability under 0.20, becomes exactly uniform.
type Calibration struct {
	Base  float64 `json:"base"`
	Slope float64 `json:"slope"`
	// Categories holds other values for questions with these "category" tags.
	Categories map[string]Calibration `json:"categories,omitempty"`
}

// Limits are a study's budget, retries and stop rules. [Register] fills in the
// defaults. A fault of the account or the settings always stops a run.
type Limits struct {
	Budget float64 `json:"budget_usd"` // over all runs of the study
	// Reserve is set aside from the budget before each attempt. If the attempt's
	// cost is never known, the whole reserve is charged.
	Reserve     float64       `json:"reserve_usd"`
	Concurrency int           `json:"concurrency"`         // how many cells are worked on at once; the default is 4
	PerMinute   int           `json:"per_minute,omitzero"` // how many attempts begin in a minute; the default is no limit
	Timeout     time.Duration `json:"timeout_ns"`          // of one attempt; the default is two minutes
	Retries     int           `json:"retries"`             // further attempts after a temporary failure
	Backoff     time.Duration `json:"backoff_ns"`          // before the first retry, then doubled; the default is a second
	// TransportErrors is how many transport errors in a row, from one arm, stop the run. It also
	// stops once that many of an arm's cells in a row have failed with status 5xx. The default is 3.
	TransportErrors int `json:"transport_errors"`
}

// free reports whether the arm is a baseline, which calls nothing and knows nothing.
func (a Arm) free() bool { return a.Uniform || a.Constant != nil }
