package usagepage

import (
	"fmt"
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// maxRows is how many agents or projects a table names. The rest share its last row.
const maxRows = 12

func totals(sum api.UsageSum) []fyne.CanvasObject {
	tile := func(name, figure, remark string) fyne.CanvasObject {
		return kit.NewCard(kit.Column(3, kit.NewLabel(name, kit.Heading), kit.NewLabel(figure, kit.Title), kit.NewLabel(remark, kit.Secondary))).Container
	}
	reported := func(without int) string {
		return fmt.Sprintf("reported by %d of %s", sum.Attempts-without, task.Count(sum.Attempts, "attempt"))
	}
	input := task.Tokens(sum.Input) + " in"
	if sum.Cached != nil {
		input += " (" + task.Tokens(sum.Cached) + " cached)"
	}
	split := input + ", " + task.Tokens(sum.Output) + " out"
	if tokens.of(sum) == nil {
		split = reported(sum.WithoutTokens)
	}
	return []fyne.CanvasObject{
		tile(tokens.name, tokens.say(sum), split),
		tile(cost.name, cost.say(sum), reported(sum.WithoutCost)),
		tile("Attempts", strconv.Itoa(sum.Attempts), "tokens "+reported(sum.WithoutTokens)),
	}
}

// table sets shares against each other. A bar stands for tokens, and an unknown count has none.
func table(title string, shares []share) fyne.CanvasObject {
	if len(shares) > maxRows {
		rest := share{name: fmt.Sprintf("%d others", len(shares)-maxRows+1)}
		for _, s := range shares[maxRows-1:] {
			rest.UsageSum = rest.Plus(s.UsageSum)
		}
		shares = append(shares[:maxRows-1:maxRows-1], rest)
	}
	line := func(name *kit.Label, bar fyne.CanvasObject, style kit.Style, count, price string) fyne.CanvasObject {
		figure := func(width float32, text string) fyne.CanvasObject {
			return kit.Width(width, kit.FlushRight(kit.NewLabel(text, style)))
		}
		return kit.Row(8, kit.Width(168, name), kit.Grow(bar), figure(60, count), figure(80, price))
	}
	rows := kit.Column(8, line(kit.NewLabel(title, kit.Subtitle), kit.Grow(), kit.Heading, "Tokens", "Cost"))
	most := 1.0
	for _, s := range shares {
		most = max(most, tokens.amount(s.UsageSum))
	}
	for _, s := range shares {
		bar := kit.NewMeter(float32(tokens.amount(s.UsageSum) / most))
		bar.Hidden = tokens.of(s.UsageSum) == nil
		rows.Add(line(kit.NewLabel(s.name, kit.Body), bar, kit.Secondary.In(theme.Text), tokens.say(s.UsageSum), cost.say(s.UsageSum)))
	}
	return kit.NewCard(rows).Container
}
