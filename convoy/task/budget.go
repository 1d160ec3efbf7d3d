package task

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// Budget bounds what turns may use. Once it is spent no further turn starts; a
// turn under way is never cut short. A zero field sets no bound.
type Budget struct {
	// Tokens counts input and output together.
	Tokens  int64   `json:"tokens,omitempty"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// Check refuses a budget that makes no sense.
func (b Budget) Check() error {
	if b.Tokens < 0 || b.CostUSD < 0 || math.IsNaN(b.CostUSD) || math.IsInf(b.CostUSD, 0) {
		return Refuse(CodeInvalid, "A budget must be a number above zero, or 0 for none.")
	}
	return nil
}

func (b Budget) String() string {
	var bounds []string
	if b.Tokens > 0 {
		bounds = append(bounds, Tokens(&b.Tokens)+" tokens")
	}
	if b.CostUSD > 0 {
		bounds = append(bounds, Cost(&b.CostUSD))
	}
	return cmp.Or(strings.Join(bounds, " or "), "none")
}

// Allowance is a budget with what has been used of it.
type Allowance struct {
	Budget Budget `json:"budget"`
	Used   Usage  `json:"used"`
	// Unknown counts the turns that did not report something that the budget bounds.
	Unknown int `json:"unknown_turns"`
}

// Against sums what some turns used.
func (b Budget) Against(spends []Spend) Allowance {
	a := Allowance{Budget: b}
	for _, s := range spends {
		a.Used = a.Used.Plus(s.Usage)
		if b.Tokens > 0 && (s.Input == nil || s.Output == nil) || b.CostUSD > 0 && s.CostUSD == nil {
			a.Unknown++
		}
	}
	return a
}

// Spent reports whether what is known to be used has reached a bound.
func (a Allowance) Spent() bool {
	tokens := sum(a.Used.Input, a.Used.Output)
	cost := a.Used.CostUSD
	// Sums of cents are not exact in binary.
	return a.Budget.Tokens > 0 && tokens != nil && *tokens >= a.Budget.Tokens || a.Budget.CostUSD > 0 && cost != nil && *cost+1e-9 >= a.Budget.CostUSD
}

// String returns "1.2k of 50.0k tokens, $0.31 of $2.00", and says what is unknown.
func (a Allowance) String() string {
	var parts []string
	none := a.Unknown == 0
	if tokens := sum(a.Used.Input, a.Used.Output); a.Budget.Tokens > 0 {
		if tokens == nil && none {
			tokens = new(int64)
		}
		parts = append(parts, fmt.Sprintf("%s of %s tokens", Tokens(tokens), Tokens(&a.Budget.Tokens)))
	}
	if cost := a.Used.CostUSD; a.Budget.CostUSD > 0 {
		if cost == nil && none {
			cost = new(float64)
		}
		parts = append(parts, Cost(cost)+" of "+Cost(&a.Budget.CostUSD))
	}
	text := strings.Join(parts, ", ")
	if !none {
		text += "; usage unknown for " + Count(a.Unknown, "turn")
	}
	return text
}

// Allowance returns a task's budget and its use, counting further turns too.
func (s QueueSettings) Allowance(t *Task, further ...Spend) Allowance {
	return cmp.Or(t.Budget, s.TaskBudget).Against(append(t.Spends(), further...))
}

// Spends returns what each of the task's judged turns used, second opinions included.
func (t *Task) Spends() (spends []Spend) {
	count := func(a *Attempt) {
		if spend, ran := t.Spend(a); ran {
			spends = append(spends, spend)
		}
	}
	for i := range t.Attempts {
		count(&t.Attempts[i])
	}
	for i := range t.Opinions {
		count(&t.Opinions[i].Attempt)
	}
	return spends
}
