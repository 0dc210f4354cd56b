package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval/llm"
	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
)

// A servedArm is the flags that choose what serve forecasts with.
type servedArm struct {
	flags       *pflag.FlagSet // those that describe a model
	model       study.Model
	calibration []float64
	protocol    string
	name        string
}

func (s *servedArm) addFlags(to *pflag.FlagSet) {
	s.flags = newFlagSet()
	s.flags.StringVar(&s.model.Name, "model", "", "the model's `NAME` at the provider")
	s.flags.StringVar(&s.model.URL, "url", "", "the base `URL` of an OpenAI-compatible API")
	s.flags.StringVar(&s.model.KeyEnv, "key-env", "", "the environment `VARIABLE` that holds the provider's key")
	asking := newFlagSet()
	asking.BoolVar(&s.model.Search, "search", false, "let the model search the web (OpenRouter only)")
	asking.BoolVar(&s.model.Harness, "harness", false, "make four calls: research queries, a case for, a case against, and a judge")
	asking.BoolVar(&s.model.Plain, "plain", false, "leave out the field that turns OpenRouter's search off")
	asking.IntVar(&s.model.MaxTokens, "max-tokens", 0, "let a reply have at most `N` tokens")
	asking.Float64SliceVar(&s.calibration, "calibration", nil, "move forecasts towards uniform by `BASE,SLOPE`, which 'study tune' fits")
	asking.Lookup("calibration").DefValue = "" // The help would otherwise give an empty list as the default.
	addGroup(s.flags, modelGroup, asking)
	to.AddFlagSet(s.flags)
	to.StringVar(&s.protocol, "protocol", "", "serve an arm of the protocol in this `FILE`; --name says which")
	to.StringVar(&s.name, "name", "", "the forecaster's `NAME` in the log (default served)")
}

func (s *servedArm) arm() (arm study.Arm, err error) {
	if s.protocol != "" {
		return s.fromProtocol()
	}
	arm = study.Arm{Name: cmp.Or(s.name, "served"), Model: &s.model}
	switch {
	case s.model.Name == "" || s.model.URL == "":
		return arm, misuse("give --model and --url, or --protocol and --name")
	case len(s.calibration) == 2:
		arm.Calibration = &study.Calibration{Base: s.calibration[0], Slope: s.calibration[1]}
	case s.calibration != nil:
		return arm, misuse("--calibration takes two numbers, as in 0.05,0.2")
	}
	if err := arm.Validate(); err != nil {
		return arm, misuse("%w", err)
	}
	return arm, nil
}

func (s *servedArm) fromProtocol() (arm study.Arm, err error) {
	s.flags.VisitAll(func(f *pflag.Flag) {
		if f.Changed {
			err = misuse("--%s cannot go with --protocol, since the protocol holds the model's settings", f.Name)
		}
	})
	if err != nil {
		return arm, err
	}
	protocol, err := study.ReadProtocol(s.protocol)
	if err != nil {
		return arm, err
	}
	i := slices.IndexFunc(protocol.Arms, func(arm study.Arm) bool { return arm.Name == s.name })
	if i < 0 {
		return arm, misuse("--name must be one of the arms in %s, such as %s", s.protocol, protocol.Arms[0].Name)
	}
	return protocol.Arms[i], nil
}

func (a *app) serve() *cobra.Command {
	var choice servedArm
	var server llm.Server
	var address, tokenEnv string
	var isOpen bool
	c := a.command("serve", "Serve a model's forecasts to Prophet Arena's grader, and log them if --store is given",
		`  scorebook serve --model llama3.2 --url http://localhost:11434/v1 --store answers.book
  scorebook serve --protocol protocol.yaml --name harness --listen :8000 --token-env GRADER_TOKEN`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			arm, err := choice.arm()
			if err == nil {
				server.Forecaster, err = llm.Build(arm)
			}
			if err != nil {
				return err
			}
			server.Token = strings.TrimSpace(os.Getenv(tokenEnv))
			if tokenEnv != "" && server.Token == "" {
				return errors.New("the environment variable that --token-env names is not set")
			}
			if server.Token == "" && !isOpen {
				if err := checkPrivate(address); err != nil {
					return err
				}
			}
			server.Name = arm.Name
			return a.serveForecasts(ctx, server, address)
		})
	flags := c.Flags()
	choice.addFlags(flags)
	flags.StringVar(&address, "listen", "127.0.0.1:8000", "the `ADDRESS` to listen on")
	flags.StringVar(&tokenEnv, "token-env", "", "the environment `VARIABLE` that holds the bearer token which callers must send")
	flags.BoolVar(&isOpen, "no-token", false, "serve a public address with no token, so that anyone who can reach it can spend your key")
	c.MarkFlagsMutuallyExclusive("token-env", "no-token")
	limits := newFlagSet()
	limits.DurationVar(&server.Deadline, "deadline", 25*time.Second, "answer with a uniform forecast if the model takes longer than this `DURATION`")
	limits.Int64Var(&server.MaxBody, "max-body", 1<<20, "read at most this many `BYTES` of a request")
	limits.IntVar(&server.Concurrency, "concurrency", 8, "make at most `N` forecasts at once")
	addGroup(flags, limitGroup, limits)
	return c
}

// checkPrivate refuses an address that another machine could reach.
func checkPrivate(address string) error {
	if public, err := isPublic(address); !public {
		return err
	}
	return misuse("anyone who can reach %s could spend your key: require a token with --token-env VARIABLE, or give --no-token if you mean it", address)
}

func (a *app) serveForecasts(ctx context.Context, server llm.Server, address string) error {
	server.Warn = func(err error) { a.warn("%v", err) }
	if a.storeFlag != "" {
		server.Log = a.lender(time.Minute)
	}
	routes, err := server.Handler()
	if err != nil {
		return misuse("%w", err)
	}
	if server.Log == nil {
		a.warnOfUnused("without --store", "wait")
	} else if err := a.withBook(ctx, creating, func(*store.Book) error { return nil }); err != nil {
		return err
	}
	return a.listenAndServe(ctx, address, "/predict", routes, server.Deadline)
}
