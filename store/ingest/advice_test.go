package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// give returns the options with a setting, as a user would add its flag. A setting
// that is there already is one that the advice replaces, and is taken away.
func give(opts ingest.Options, s ingest.Setting) ingest.Options {
	switch field := reflect.ValueOf(&opts).Elem().FieldByName(s.Option); field.Kind() {
	case reflect.Bool:
		field.SetBool(true)
	case reflect.String:
		field.SetString(s.Value)
	case reflect.Slice:
		list, _ := reflect.TypeAssert[[]string](field)
		switch {
		case s.Value == "":
			list = nil
		case slices.Contains(list, s.Value):
			list = slices.DeleteFunc(list, func(own string) bool { return own == s.Value })
		case s.Option == "ForecasterColumns":
			list = strings.Split(s.Value, ",")
		default:
			list = append(list, s.Value)
		}
		field.Set(reflect.ValueOf(list))
	default:
		if field.IsNil() {
			field.Set(reflect.MakeMap(field.Type()))
		}
		key, value := reflect.ValueOf(s.Key).Convert(field.Type().Key()), reflect.ValueOf(s.Value)
		if own := field.MapIndex(key); own.IsValid() && own.String() == s.Value {
			value = reflect.Value{}
		}
		field.SetMapIndex(key, value)
	}
	return opts
}

// An advised case is refused, and then scores rightly with what the refusal says to give.
type advised struct {
	scoring
	// Take picks, by their places among the settings in the message, those to give. Nil takes all.
	take []int
	// Chosen is the user's word for a placeholder, such as HEADER.
	chosen string
}

func (a advised) check(t *testing.T) {
	_, err := a.load(t, newBook(t))
	refusal, isRefused := errors.AsType[*ingest.RefusedError](err)
	if !isRefused {
		t.Fatalf("it was not refused: %v", err)
	}
	t.Log(err)
	for i, s := range refusal.Faults[0].Options {
		if slices.Contains([]string{"HEADER", "HEADER+HEADER", "PATTERN", "NAME"}, s.Value) {
			s.Value = a.chosen
		}
		if a.take == nil || slices.Contains(a.take, i) {
			a.opts = give(a.opts, s)
		}
	}
	a.scoring.check(t)
}

func TestAdviceGivesTheRightResult(t *testing.T) {
	const (
		draws     = "site,day,sample_id,predicted,observed,seed / x,1,1,10,12,901 / x,1,2,16,12,902 / x,2,1,4,5,901 / x,2,2,6,5,902"
		numbered  = "Unnamed: 0,site,sample_id,predicted,observed,seed / 0,x,1,10,12,7 / 1,x,2,16,12,8 / 2,z,1,4,5,9 / 3,z,2,6,5,6"
		sides     = "question,side,probability,outcome / q,YES,0.8,YES / r,NO,0.7,NO"
		summed    = "shop,point,y / a,11,10 / b,23,20 / Total,34,30"
		shares    = "site,quantile,predicted,y / x,0.25,0.1,0.14 / x,0.5,0.2,0.14 / x,0.75,0.3,0.14"
		classes   = "question,predicted_label,probability,y_true / a,1,1.0,1 / b,0,0.8,0"
		prices    = "day,actual,predicted / 1,0.08,0.05 / 2,0,0.03 / 3,0.07,0.04"
		quartiles = "0.25,0.5,0.75"
	)
	first, second := []int{0}, []int{1}
	two := func() ingest.Options { return ingest.Options{ForecasterColumns: []string{"a", "b"}} }
	brier := func(files, want string, take ...int) advised {
		return advised{scoring: scoring{files: files, want: want}, take: take}
	}
	by := func(rule rules.Rule, files string, opts ingest.Options, want string, take ...int) advised {
		return advised{scoring: scoring{files, opts, rule, want}, take: take}
	}
	none := ingest.Options{}
	for name, c := range map[string]advised{
		"percentages":            brier("question,p,y / a,80,1 / b,30,0", "t 0.065/2"),
		"decimal odds":           brier("question,P(yes),y / a,1.25,1 / b,4,0", "t 0.05125/2"),
		"American odds":          brier("question,p,y / a,-400,1 / b,+300,0", "t 0.05125/2"),
		"mapped odds":            by(rules.Rule{}, "question,odds,y / a,1.25,1 / b,4,0", mapping(columns{"probability": "odds"}), "t 0.05125/2"),
		"rounding":               brier("question,p,y / a,-0.0001,0 / b,0.5,1", "t 0.125/2"),
		"a code for none":        by(rules.Rule{}, "question,a,b,outcome / q,0.7,0.8,1 / r,-99,0.2,1", two(), "a 0.09/1, b 0.34/2, no_probability 1"),
		"a word for none":        brier("question,p,y / a,0.8,1 / b,#NULL!,0", "t 0.04/1, no_probability 1"),
		"a draw that is missing": by(rules.CRPSV1, "question,m1,m2,m3,y / a,10,16,?,12 / b,4,?,6,5", melt("m{draw}"), pairsCRPS),
		"no forecaster":          brier("question,model,p,y / a,m,0.8,1 / a,,0.5,1", "m 0.04/1"),
		"odds for labels":        by(rules.CategoricalBrierV1, "question,H,D,A,y / g,2,4,4,h", ingest.Options{Labels: map[string]string{"h": "H", "d": "D", "a": "A"}}, "t 0.375/1"),

		// The inverses of the odds add up to 1.25, and without that margin they are 0.5, 0.25 and 0.25.
		"odds with a margin": by(rules.CategoricalBrierV1, "home,FTR,HS,B365H,B365D,B365A / x,H,7,1.6,3.2,3.2 / z,D,9,3.2,1.6,3.2 / w,A,3,3.2,3.2,1.6", none, "t 0.375/3"),

		"outcomes coded 1 and 2": brier("question,p,y / a,0.3,1 / b,0.8,2", "t 0.065/2"),
		"a named class":          brier("question,p,y / a,0.8,churn / b,0.3,stay", "t 0.065/2"),
		"an odd outcome":         brier("question;p;y / a;0,8;1 / b;0,5;MKT / c;0,3;0", "t 0.065/2, ambiguous_outcome 1"),
		"Unix seconds":           brier("question,p,y,issued_at,deadline / a,0.8,1,1736155800,2025-01-06 / b,0.5,1,1736155800,2025-01-05", "t 0.04/1, issued_after_deadline 1"),
		"Unix milliseconds":      brier("question,p,y,issued_at,deadline / a,0.8,1,1736155800250,2025-01-06", "t 0.04/1"),
		"day first":              brier("question,p,y,issued_at,deadline / a,0.8,1,03/04/2025,2025-03-31", "issued_after_deadline 1", 0),
		"month first":            brier("question,p,y,issued_at,deadline / a,0.8,1,03/04/2025,2025-03-31", "t 0.04/1", 1),
		"year first":             brier("question,p,y,issued_at,deadline / a,0.8,1,25/03/04,2025-03-03", "issued_after_deadline 1", 2),
		"dates in a condition":   by(rules.Rule{}, "question,p,y,a,b / q,0.8,1,1/9/2025,2/1/2025", where("a < b"), "t 0.04/1", 2),
		"a decimal point":        by(rules.AbsoluteErrorV1, `question,point,y / a,"1,234",1230`, none, "t 4/1", 0),
		"a decimal comma":        by(rules.AbsoluteErrorV1, `question,point,y / a,"1,234",1`, none, "t 0.234/1", 1),
		"an encoding":            brier("question,model,p,y / a,Zo\xeb,0.8,1", "Zoë 0.04/1"),
		"a status of its own":    brier("question,p,y,status / a,0.8,1,ok / b,0.3,0,failed", "t 0.065/2"),
		"a missing weight":       by(rules.SquaredErrorV1, "question,point,y,w / a,10,13,0.2 / c,10,13,NaN", mapping(columns{"weight": "w"}), "t 9/2"),

		"each of its side":              brier(sides, "t 0.065/2", 0),
		"all of yes":                    brier(sides, "t 0.265/2", 1),
		"the first of two":              brier("question,p,prob,y / a,0.8,0.6,1", "t 0.04/1", 0),
		"the second of two":             brier("question,p,prob,y / a,0.8,0.6,1", "t 0.16/1", 1),
		"a classifier's scores":         brier("actual,predicted,risk / 1,1,0.8 / 0,1,0.3", "t 0.065/2", 0),
		"its classes":                   brier("actual,predicted,risk / 1,1,0.8 / 0,1,0.3", "t 0.5/2", 1),
		"a residual":                    brier("day,chance,actual,error / 1,0.8,1,0.2 / 2,0.3,0,-0.3", "t 0.065/2", 0),
		"a keyed residual":              brier("question,chance,actual,error / 1,0.8,1,0.2 / 2,0.3,0,-0.3", "t 0.065/2", 0),
		"only outcomes":                 brier("question,chance,actual / 1,0.8,1", "", 1),
		"R's quotes":                    by(rules.Rule{}, `"day","chance","result" / 1,0.8,1 / 2,0.3,0`, none, "t 0.065/2"),
		"a probability and its outcome": brier("prob1,prob1_outcome,prob2,prob2_outcome / 0.8,1,0.2,0", "t 0.04/1"),
		"a pair for each label": by(rules.CategoricalBrierV1, "home,prob1,prob1_outcome,probtie,probtie_outcome,prob2,prob2_outcome / "+
			"x,0.5,1,0.25,0,0.25,0 / z,0.25,0,0.25,0,0.5,1", none, "t 0.375/2"),
		"a pair for each question":  brier("team,rd1_win,rd1_win_outcome,rd2_win,rd2_win_outcome / x,0.8,1,0.3,0 / z,0.8,1,0.7,1", "t 0.065/4"),
		"pairs with no prefix":      brier("team,elo,playoffs,playoffs_outcome,title,title_outcome / x,1500.5,0.8,1,0.3,0", "t 0.065/2"),
		"ratings that are no draws": brier("elo1,elo2,elo_prob1,result1 / 1500,1300,0.8,1", "t 0.04/1"),
		"numbered models":           by(rules.AbsoluteErrorV1, "Real price,net 1,net 2,ar,ets / 20,21,22,23,24 / 30,31,32,33,34", none, "ar 3/2, ets 4/2, net 1 1/2, net 2 2/2"),
		"a survey with no names":    brier("1. Will it rain today?,2. Will it snow in 2025? / 0.8,0.3 / 0.6,0.4 | question,y / 1,1 / 2,0", "t:1 0.065/2, t:2 0.16/2"),
		"a column for each model":   brier("question,a,b,outcome / q,0.8,0.6,1", "a 0.04/1, b 0.16/1", 0),
		"a column for each label":   by(rules.CategoricalBrierV1, "game,p_home,p_away,outcome / g,0.7,0.3,home / h,0.3,0.7,away", none, "t 0.18/2", 0, 1),
		"numbered labels":           by(rules.CategoricalBrierV1, "game,class0,class1,outcome / g,0.7,0.3,0", none, "t 0.18/1", 0),
		"a list of forecasts":       brier(`{"question":"a","forecasts":[{"user_id":"ann","p":0.8}],"outcome":1}`, "ann 0.04/1", 0),
		"rows in a list":            brier(`{"questions":[{"question":"a","p":0.8,"y":1}]}`, "t 0.04/1"),

		"a model with one bad cell":  by(rules.AbsoluteErrorV1, "unique_id,ds,cutoff,y,A,B / s,2,1,5,6,7 / s,3,1,5,6,#DIV/0! / s,4,1,5,6,7", none, "A 1/3, B 2/2, no_probability 1"),
		"a predicted class":          brier(classes, "t 0.32/2", 0),
		"the confidence in that":     brier(classes, "t 0.02/2", 0, 1),
		"a class with no key":        brier("predicted_label,probability,y_true / 1,0.8,1 / 1,0.7,0", "t 0.265/2", 0),
		"a class and a ground truth": brier("customer,label,probability,groundtruth / a,Yes,0.8,Yes / b,No,0.3,No", "t 0.065/2", 0, 1),
		"a label that happened":      brier("id,label,probability / a,1,0.8 / b,0,0.3", "t 0.065/2"),
		"a class by name":            brier("question,label,p,y / a,cat,0.8,1 / b,dog,0.3,0", "t 0.065/2"),
		"small numbers":              by(rules.AbsoluteErrorV1, prices, none, "t 0.03/3", 0),
		"outcomes that are partial":  brier(prices, "t 0.0009/1, non_binary_outcome 2", 1),
		"three classes and the best": by(rules.CategoricalBrierV1, "day,y_true,y_pred,p_cut,p_hold,p_hike / 1,cut,0,0.5,0.25,0.25", none, "t 0.375/1"),

		"a side's probability and whether it won": brier("race,Rep_Chance,Dem_Chance,Dem_Won / a,0.2,0.8,1 / b,0.7,0.3,0", "t 0.065/2"),
		"a category of the forecast":              brier("question,model,p,category,y / a,m,0.6,Lean,1 / a,n,0.8,Likely,1", "m 0.16/1, n 0.04/1"),
		"labels under the other headers":          by(rules.CategoricalBrierV1, "site,day,method,label,p,y / g,1,m,a,0.7,a / g,1,m,b,0.3,a", none, "m 0.18/1"),
		"a share and its standard error":          by(rules.AbsoluteErrorV1, "state,pred,se,actual / x,0.4,0.05,0.39 / z,0.41,0.05,0.38", none, "t 0.02/2", 0),
		"models beside a height":                  by(rules.AbsoluteErrorV1, "site,a,b,obs,elevation / x,265,266,264,572 / z,267,269,268,130", none, "a 1/2, b 1.5/2"),
		"draws after a row with none":             by(rules.CRPSV1, "site,model,sample_id,predicted,y / w,NA,NA,NA,7 / x,t,1,10,12 / x,t,2,16,12 / z,t,1,4,5 / z,t,2,6,5", none, pairsCRPS),

		"a point":                     by(rules.AbsoluteErrorV1, "day,actual,forecast / 1,120,122 / 2,130,126", none, "t 3/2"),
		"a row of sums":               by(rules.AbsoluteErrorV1, summed, none, "t 2/2", 0),
		"a total that is forecast":    by(rules.AbsoluteErrorV1, summed, none, "t 2.667/3", 1),
		"a spreadsheet's error":       by(rules.AbsoluteErrorV1, "question,point,y / a,3,1 / b,3,#DIV/0!", none, "t 2/1, awaiting_outcome 1"),
		"a point under 1":             by(rules.AbsoluteErrorV1, "day,actual,forecast / 1,3,0.5", none, "t 2.5/1"),
		"a point by another name":     by(rules.AbsoluteErrorV1, "date,yhat,truth / 2025-01-02,122,120", none, "t 2/1"),
		"points of models":            by(rules.AbsoluteErrorV1, "day,y,a,b / 1,120,122,121 / 2,130,126,129", none, "a 3/2, b 1/2", 0),
		"points with no outcomes":     by(rules.AbsoluteErrorV1, "question,a,b / q,122,121 | question,y / q,120", two(), "a 2/1, b 1/1"),
		"melted points":               by(rules.AbsoluteErrorV1, "question,f_a,f_b / q,122,121 | question,y / q,120", melt("f_{forecaster}"), "a 2/1, b 1/1"),
		"quantiles":                   by(rules.WISV1, "question,"+quartiles+",outcome / a,10,20,30,14", none, quartileWIS, 0),
		"quantiles and a target":      by(rules.WISV1, "item,mean,"+quartiles+",target / a,19,10,20,30,14", none, quartileWIS),
		"percentiles":                 by(rules.WISV1, "day,p25,p50,p75,y / 1,10,20,30,14", none, quartileWIS, 0),
		"percentiles as levels":       by(rules.WISV1, "day,p25,p50,p75,y / 1,10,20,30,14", melt("p{quantile_level}"), quartileWIS),
		"models' quantiles":           by(rules.WISV1, "day,a_q0.25,a_q0.75,ba_q0.25,ba_q0.75,y / 1,10,30,14,14,14", none, "a 5/1, ba 0/1", 0),
		"quantiles in rows":           by(rules.WISV1, "site,tau,value,y / x,0.25,10,14 / x,0.5,20,14 / x,0.75,30,14", none, quartileWIS, 0, 1),
		"quantiles under 1":           by(rules.WISV1, shares, none, "t 0.05333/1", 0, 1),
		"a quantile that is no level": brier("question,quantile,p,y / a,0.9,0.8,1", "t 0.04/1", 2),
		"quantiles called points":     by(rules.WISV1, "question,quantile_level,point,y / x,0.25,10,14 / x,0.5,20,14 / x,0.75,30,14", none, quartileWIS, 0, 1),
		"levels are no forecaster":    by(rules.WISV1, "question,quantile,a,b,y / x,0.25,0.1,0.14,0.14 / x,0.75,0.3,0.14,0.14", none, "a 0.05/1, b 0/1", 0, 1),
		"a point among quantiles":     by(rules.WISV1, "site,type,quantile,value,y / x,point,NA,20,14 / x,q,0.25,10,14 / x,q,0.5,20,14 / x,q,0.75,30,14", none, quartileWIS),
		"a target that happened":      by(rules.WISV1, "item,target,"+quartiles+" / a,14,10,20,30", melt("{quantile_level}"), quartileWIS, 0),
		"a target that is a key":      by(rules.WISV1, "item,target,quantile_level,value / a,1,0.5,10 / a,2,0.5,20 | item,target,y / a,1,14 / a,2,14", none, "t 5/2", 1),
		"a point and its spread":      by(rules.AbsoluteErrorV1, "day,actual,pred,pred_lower,pred_upper,pred_std / 1,10,8,7,11,2", none, "t 2/1", 0),
		"a column of values":          by(rules.WISV1, "site,q,yhat,y / x,0.25,10,14 / x,0.5,20,14 / x,0.75,30,14", mapping(columns{"quantile_level": "q"}), quartileWIS),
		"draws":                       by(rules.CRPSV1, "question,m1,m2,outcome / a,10,16,12 / b,4,6,5", none, pairsCRPS, 0),
		"draws in rows":               by(rules.CRPSV1, "site,sample_id,predicted,y / x,1,10,12 / x,2,16,12 / z,1,4,5 / z,2,6,5", none, pairsCRPS),
		"draws in a list":             by(rules.CRPSV1, `{"question":"a","s":[10,16],"y":12} / {"question":"b","s":[4,6],"y":5}`, none, pairsCRPS, 0, 1, 2),
		"a seed":                      by(rules.CRPSV1, draws, mapping(columns{"draw": "sample_id"}), pairsCRPS, 0),
		"a seed that is a key":        by(rules.CRPSV1, draws, mapping(columns{"draw": "sample_id"}), "t 2/4", 1),
		"a seed and a row number":     by(rules.CRPSV1, numbered, mapping(columns{"draw": "sample_id"}), pairsCRPS, 0),
		"questions in columns":        brier("user_id,Q1,Q2 / ann,0.8,0.3 | question,y / 1,1 / 2,0", "ann 0.065/2"),

		"observations by another name": by(rules.WISV1, "site,"+quartiles+" / x,10,20,30 | site,cases / w,3 / x,14", melt("{quantile_level}"), quartileWIS),
		"observations with fewer keys": by(rules.WISV1, "site,horizon,"+quartiles+" / x,1,10,20,30 | site,y / w,3 / x,14", melt("{quantile_level}"), quartileWIS),
		"points and observations":      by(rules.AbsoluteErrorV1, "day,point / 2,10 | day,value / 1,3 / 2,14", none, "t 4/1"),

		"a header that nothing suggests":  {scoring{files: "question,model,x,y / a,m,1,1", want: "m 0/1"}, first, "x"},
		"a point that nothing suggests":   {scoring{"question,model,x,y / a,m,3,1", none, rules.AbsoluteErrorV1, "m 2/1"}, second, "x"},
		"labels with no key":              {scoring{"game,label,p,y / g,a,0.7,a / g,b,0.3,a", none, rules.CategoricalBrierV1, "t 0.18/1"}, nil, "game"},
		"a value of nothing":              {scoring{"question,k,v,y / a,1,10,12 / a,2,16,12 / b,1,4,5 / b,2,6,5", mapping(columns{"value": "v"}), rules.CRPSV1, pairsCRPS}, second, "k"},
		"a level of no interval":          {scoring{"question,k,predicted,y / a,0.25,10,14 / a,0.5,20,14 / a,0.75,30,14", mapping(columns{"level": "k"}), rules.WISV1, quartileWIS}, nil, "k"},
		"two runs of one forecast":        {scoring{"question,r,quantile_level,value,y / a,1,0.5,10,14 / a,2,0.5,12,14", none, rules.WISV1, "t 3/2"}, second, "r"},
		"the key of outcomes":             {scoring{files: "site,y / x,1"}, []int{3}, "site"},
		"a pattern that nothing suggests": {scoring{"question,model,lo_x,hi_x,y / a,m,1,0,hi", none, rules.CategoricalBrierV1, "m 2/1"}, []int{2}, "{label}_x"},
		"a field of a list":               {scoring{`{"question":"a","p":0.5,"y":1,"bets":[{"after":0.8}]}`, ingest.Options{Explode: []string{"bets"}}, rules.Rule{}, "t 0.04/1"}, second, "bets.after"},
		"the fields of one object":        {scoring{files: `{"team":"Rams","pts":24}`, rule: rules.AbsoluteErrorV1, want: "awaiting_outcome 1"}, nil, "pts"},
		"keys in another column":          {scoring{files: "question,name,p / 7,rain,0.8 | question,name,y / x,rain,1", want: "t 0.04/1"}, nil, "name"},
	} {
		t.Run(name, c.check)
	}
}

func TestAColumnThatRepeatsAnotherStaysInTheKey(t *testing.T) {
	_, err := scoring{files: "code,name,seed,draw,value / 1,x,7,1,10 / 1,x,8,2,16 / 2,z,7,1,4 / 2,z,8,2,6"}.load(t, newBook(t))
	wantRefusal(t, `"seed" changes from one draw of a forecast to the next, so it cannot be part of the key: give Options.Columns["question"] = "code+name"`, err)
}

func TestNoAdviceIsGivenThatDoesNotFit(t *testing.T) {
	for _, text := range []string{"question,p\na,0.2\nb,0.6\nc,65", "question,p\na,150\nb,-3\nc,0.5", "question,p,y\na,0.5,red\nb,0.5,green\nc,0.5,blue"} {
		_, err := load(t, newBook(t), ingest.Options{}, text)
		if refusal, isRefused := errors.AsType[*ingest.RefusedError](err); !isRefused || refusal.Faults[0].Options != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestOptionsAreSpelledAsTheCallerAsks(t *testing.T) {
	opts := ingest.Options{Spell: func(s ingest.Setting) string { return "<" + s.Option + ":" + s.Value + ">" }, NewMeaning: true}
	_, err := load(t, newBook(t), opts, "question,p\na,0.5\n")
	bad, _ := errors.AsType[*ingest.OptionError](err)
	if !errors.Is(err, ingest.ErrOptions) || bad.Message != "<NewMeaning:> needs <Correct:REASON>" || bad.Options[0].Option != "NewMeaning" {
		t.Errorf("%#v", err)
	}
}

func ExampleFault() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	const table = "question,q0.25,q0.5,q0.75,outcome\nsales,10,20,30,14\n"

	_, err := ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("wide.csv", strings.NewReader(table)))
	refusal, _ := errors.AsType[*ingest.RefusedError](err)
	advice := refusal.Faults[0].Options[0]
	fmt.Println(advice)

	account, err := ingest.Import(ctx, book, ingest.Options{Melt: []string{advice.Value}}, ingest.Reader("wide.csv", strings.NewReader(table)))
	fmt.Println(account.Appended, "appended, error:", err)
	// Output:
	// Options.Melt = "q{quantile_level}"
	// 3 appended, error: <nil>
}

func TestAnOutcomeIsSuggestedOnlyIfItNamesALabel(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	opts := ingest.Options{Labels: map[string]string{"h": "home", "a": "away"}}
	notes := fmt.Sprint(must(load(t, book, opts, "question,home,away,home_outcome,match_result\nq,0.6,0.4,1,h\n")).Notes)
	if _, advice, _ := strings.Cut(notes, "may be of use"); !strings.Contains(advice, "match_result") || strings.Contains(advice, "home_outcome") {
		t.Error(notes)
	}
}

func TestLabelsThatNoOutcomeSpellsAreRefused(t *testing.T) {
	const table = "question,a,b,y / q,0.75,0.25,up / r,0.25,0.75,down"
	_, err := scoring{files: table, opts: ingest.Options{Labels: map[string]string{"a": "a", "b": "b"}}}.load(t, newBook(t))
	wantRefusal(t, `the outcomes are like ["up" "down"], and the labels are ["a" "b"]`, err)
	scoring{table, ingest.Options{Labels: map[string]string{"Up": "a", "Down": "b"}}, rules.CategoricalBrierV1, "t 0.125/2"}.check(t)
}

func TestWhatOnlyResemblesAMisreadTableIsRead(t *testing.T) {
	checkAll(t, map[string]scoring{
		"one outcome that is no label": {"question,a,b,y / q,0.75,0.25,other", ingest.Options{Labels: map[string]string{"a": "a", "b": "b"}}, rules.CategoricalBrierV1, "unknown_label 1"},
		"lone labels that are mapped":  {"question,label,p,y / q,a,1,a / r,a,0.995,a", mapping(columns{"label": "label"}), rules.CategoricalBrierV1, "t 1.25e-05/2"},
		"probabilities by their name":  {files: "question,probability,y / a,0.8,1 / b,0.5,0.4 / c,0.5,0.7", want: "t 0.04/1, non_binary_outcome 2"},
	})
}

func TestALongTableMayBeSortedByItsLabels(t *testing.T) {
	const questions = 50_001
	var table strings.Builder
	table.WriteString("question,label,p,y\n")
	for i := range 2 * questions {
		fmt.Fprintf(&table, "q%d,%c,0.5,a\n", i%questions, 'a'+i/questions)
	}
	must(load(t, newBook(t), ingest.Options{DryRun: true}, table.String()))
}

// Prophet's intervals have no level in its table. At 80%, the interval from 10 to 16 scores its width.
func TestProphetsCrossValidation(t *testing.T) {
	const table = "ds,yhat,yhat_lower,yhat_upper,y,cutoff / 2025-01-02,13,10,16,12,2025-01-01 / 2025-01-03,15,10,16,12,2025-01-01"
	scoring{files: table, rule: rules.AbsoluteErrorV1, want: "yhat 2/2"}.check(t)
	book := newBook(t)
	notes := fmt.Sprint(must(scoring{files: table}.load(t, book)).Notes)
	if !strings.Contains(notes, `Options.Columns["upper"] = "yhat_upper" Options.Set["level"] = "80%" Options.Columns["question"] = "cutoff+ds" Options.Columns["cluster"] = "cutoff"`) {
		t.Error(notes)
	}
	for _, q := range recordsOf[record.Question](t, book) {
		if q.Cluster != "2025-01-01" {
			t.Errorf("%s is in the cluster %q", q.Key, q.Cluster)
		}
	}
	intervals := ingest.Options{Columns: columns{"lower": "yhat_lower", "upper": "yhat_upper", "question": "cutoff+ds", "cluster": "cutoff"}, Set: columns{"level": "80%"}}
	scoring{table, intervals, rules.IntervalV1, "t 6/2"}.check(t)
}

func TestATargetThatIsADateSplitsNoScores(t *testing.T) {
	for target, want := range map[string]string{"2025-01-02": "", "cases": "cases"} {
		book := newBook(t)
		must(scoring{files: "target,q25,q75,y / " + target + ",10,30,14", opts: melt("q{quantile_level%}")}.load(t, book))
		if tags := recordsOf[record.Question](t, book)[0].Tags; tags["target"] != want || len(tags) != 1 {
			t.Errorf("the tags are %v", tags)
		}
	}
}
