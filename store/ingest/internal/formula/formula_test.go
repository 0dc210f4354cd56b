package formula

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

var (
	header = []string{"id", "p", "side", "ten", "nine", "blank", "na", "My Header", "in", "count", "share", "big", "big2", "a.b.0", "won", "both", "long", "day", "noon"}
	row    = []string{"007", "0.25", "NO", "10", "9", "", "NA", "x", "y", "3", "25%", "12345678901234567890", "12345678901234567891", "4", "1", "1,234", "9007199254740993", "20 Jan 2025", "2025-01-20T12:00:00Z"}
	table  = Table{
		Cell: func(name string) func([]string) string {
			return func(row []string) string { return row[slices.Index(header, name)] }
		},
		Number: func(s string) (float64, error) {
			if strings.Contains(s, ",") {
				return cell.Number(s, 0)
			}
			return cell.Number(s, cell.Point)
		},
		Time: func(s string) (record.Time, error) { return cell.Time(s, cell.AnyOrder, time.UTC) },
		Zone: time.UTC,
	}
)

func evaluate(source string) (string, error) {
	f, err := Value(source, table)
	if err != nil {
		return "", err
	}
	value, _, err := f.Text(row)
	return value, err
}

func TestValues(t *testing.T) {
	for source, want := range map[string]string{
		`id`:              "007",
		`id == "007"`:     "true",
		`id == "7"`:       "false",
		`id + 1`:          "8",
		`id + "-" + ten`:  "007-10",
		`ten > nine`:      "true", // as text it would be false
		`ten + nine`:      "19",
		`ten * 100000`:    "1000000",
		`ten % 4 + p % 1`: "2.25",
		`long % 10`:       "3",
		`long == 9007199254740992 || long < 9007199254740993`: "false",
		`long in [9007199254740993]`:                          "true",
		`day > "3 Jan 2025" && day == noon && !(noon > day)`:  "true",
		`noon < "2025-01-20T08:00:00-05:00"`:                  "true",
		`noon >= "2025" && noon < "2025-02"`:                  "true",
		`side < "YES" && side != day`:                         "true",
		`1 / p`:                                               "4",
		`share * 2`:                                           "0.5",
		`side == -999`:                                        "false",
		`lower(side) == "no" ? 1 - p : p`:                     "0.75",
		`ten in [9, 10] && id in ["007"]`:                     "true",
		`{"NO": "away", "YES": "home"}[side]`:                 "away",
		"`My Header` + $env[\"in\"] + \"!\"":                  "xy!",
		"\"é\" + `My Header`":                                 "éx",
		`count + a.b[0]`:                                      "7",
		`big == big2`:                                         "false",
		`won == true && !(side && won)`:                       "true",
		`side matches "^N" ? id[:2] : ""`:                     "00",
		`split("a b", " ")`:                                   `["a","b"]`,
		`min(max(ten, 0), 1)`:                                 "1",
		`round(100 / (1 + exp(-log(3)))) / 100`:               "0.75",
		`unix(1736154000)`:                                    "2025-01-06T09:00:00Z",
		`unixMilli(1736154000250)`:                            "2025-01-06T09:00:00.25Z",
		`ten > blank`:                                         "", // what is computed from a missing value is missing
		`na == "churn"`:                                       "",
		`side + blank`:                                        "",
		`ten > 1 ? p : blank`:                                 "0.25",
		`blank ?? na ?? 5`:                                    "5",
		`na == nil ? "none" : "some"`:                         "none",
		`blank == "" ? "none" : "some"`:                       "none",
		`na == "" ? "none" : "some"`:                          "", // it tests for another spelling
		`na in ["NA", "?"] ? "none" : "some"`:                 "none",
		`if ten > 1 { "yes" } else { "no" }`:                  "yes",
		`side startsWith "N" and not (p > .5)`:                "true",
	} {
		if got, err := evaluate(source); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for source, want := range map[string]bool{
		`won`: true, `blank`: false, `blank >= 0`: false, `blank != -999`: true, `!(na < 0 || na > 1)`: true,
		`blank != ""`: false, `na != nil`: false, `id != nil`: true,
	} {
		f, err := Condition(source, table)
		if err != nil {
			t.Fatal(source, err)
		}
		if got, err := f.Holds(row); got != want || err != nil {
			t.Errorf("%s: got %v, %v", source, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := strings.Repeat("replace(", 40) + "side" + strings.Repeat(`, "N", "NNNN")`, 40)
	for source, want := range map[string]string{
		`now()`:                          "not a function",
		`date("2025-01-01")`:             "not a function",
		`timezone("Europe/Paris")`:       "not a function",
		`repeat("a", 1000)`:              "not a function",
		`map([1, 2], # * 2)`:             "not a function",
		`side.Len()`:                     "not a function",
		`1..1000000`:                     "not allowed",
		`let x = side + side; x + x`:     "no variables",
		`side matches id`:                "written out",
		`side * 2`:                       `side is "NO": it is not a number`,
		`both > 1`:                       "Options.Decimal",
		`ten ? 1 : 2`:                    "not true or false",
		`1 / (ten - 10)`:                 "+Inf",
		`unix(1736154000250)`:            "unixMilli",
		`exp(1, 2)`:                      "one number",
		`ten % 0`:                        "by zero",
		`big % 2`:                        "too many digits",
		`day < side`:                     "only one",
		`day < "03/04/2025"`:             "ambiguous",
		`p +`:                            "unexpected token",
		doubling:                         "memory budget",
		strings.Repeat("1+", 3000) + "1": "nodes",
		strings.Repeat(" ", 1<<20):       "limit of 16 KiB",
	} {
		if got, err := evaluate(source); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.60s: got %.60q, %v; want %q", source, got, err, want)
		}
	}
}

func TestEveryHeaderHasAName(t *testing.T) {
	for _, header := range []string{"p", "in", "nil", "P(win)", "a`b", "two\nlines", "2024", "Zoë", `say "x"`, "len"} {
		if got, err := Headers(Name(header) + " + 1"); err != nil || !slices.Equal(got, []string{header}) {
			t.Errorf("%q as %s: got %q, %v", header, Name(header), got, err)
		}
	}
}
