// Package queueform holds the controls that say when a task may run: its
// predecessor, its budget, its autopilot, and the queue's own settings.
package queueform

import (
	"math"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/task"
)

// amount is a picker of a number, chosen or typed. Zero is none.
type amount struct {
	*kit.Picker
	number float64
	name   func(float64) string
}

// newAmount calls picked after each choice, with the refusal of what was typed, if any.
func newAmount(none string, name func(float64) string, picked func(refusal string), presets ...float64) *amount {
	a := &amount{name: name}
	a.Picker = kit.NewPicker(none, func(typed string) {
		number, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(typed), "$"), 64)
		if err != nil || math.IsNaN(number) || number < 0 || number > 1e15 {
			a.set(a.number)
			picked("“" + task.OneLine(typed, 20) + "” is not a number of 0 or more; type digits only.")
			return
		}
		a.set(number)
		picked("")
	})
	a.Search = "Type a number"
	a.Typed = true
	a.Width = 220
	a.Options = []kit.Option{{Value: "0", Label: none}}
	for _, preset := range presets {
		a.Options = append(a.Options, kit.Option{Value: digits(preset), Label: name(preset)})
	}
	a.set(0)
	return a
}

func digits(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func (a *amount) set(number float64) {
	a.number = number
	a.SetValue(digits(number))
	if number > 0 {
		a.SetText(a.name(number))
	}
}

// whole rounds up, so that a small bound does not become none.
func (a *amount) whole() int { return int(math.Ceil(a.number)) }

// Budget is a bound in tokens beside one in dollars.
type Budget struct {
	*fyne.Container
	tokens, cost *amount
}

// NewBudget calls picked after each choice, with the refusal of what was typed, if any.
func NewBudget(picked func(refusal string)) *Budget {
	b := &Budget{
		tokens: newAmount("Any tokens", func(n float64) string { return task.Budget{Tokens: int64(math.Ceil(n))}.String() }, picked, 1e5, 1e6, 5e6, 2e7),
		cost:   newAmount("Any cost", func(n float64) string { return task.Cost(&n) }, picked, 1, 5, 20, 100),
	}
	b.Container = kit.Row(8, kit.Width(140, b.tokens.Picker), kit.Width(112, b.cost.Picker))
	return b
}

// Set shows a budget.
func (b *Budget) Set(budget task.Budget) {
	b.tokens.set(float64(budget.Tokens))
	b.cost.set(budget.CostUSD)
}

// Value returns the budget that is shown.
func (b *Budget) Value() task.Budget {
	return task.Budget{Tokens: int64(b.tokens.whole()), CostUSD: b.cost.number}
}
