package newbatch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"drover/app/kit"
	"drover/convoy/api"
	"drover/convoy/task"
)

// showDetails edits all of a line that its row has no room for. Each edit goes straight into the draft.
func (f *Form) showDetails(l *line) {
	var popup *kit.Popup
	edited := func() {
		l.edited()
		f.changed()
	}
	problem := kit.Problem()
	done := func() { popup.Close() }
	prompt := kit.NewPrompt("Describe what you want done…", 9, nil)
	prompt.SetText(l.Prompt)
	prompt.OnSend = done
	prompt.OnChanged = func(text string) {
		l.Prompt = text
		edited()
	}
	after := kit.NewField("The numbers of rows, such as 2, 5")
	after.Text = joinNumbers(l.After)
	after.OnChanged = func(text string) {
		numbers, err := splitNumbers(text)
		problem.Report(err)
		popup.Refresh()
		if err == nil {
			l.After = numbers
			edited()
		}
	}
	agent := kit.NewField("As for the batch, or such as codex or claude:opus")
	agent.Text = joinAgent(l.BatchItem)
	agent.OnChanged = func(text string) {
		id, model, _ := strings.Cut(strings.TrimSpace(text), ":")
		l.Agent = task.AgentID(id)
		l.Model = model
		edited()
	}
	popup = kit.ShowPanel(kit.CanvasOf(f), kit.Column(12,
		kit.NewLabel(fmt.Sprint("Row ", l.Number), kit.Subtitle), prompt,
		kit.Labelled("Waits for", 72, after), kit.Labelled("Agent", 72, agent), problem,
		kit.Row(8, kit.Grow(), kit.NewButton("Done", kit.Primary, done))))
	prompt.Focus()
}

func joinAgent(item api.BatchItem) string {
	return strings.TrimSuffix(string(item.Agent)+":"+item.Model, ":")
}

func joinNumbers(numbers []int) string {
	words := make([]string, len(numbers))
	for i, number := range numbers {
		words[i] = strconv.Itoa(number)
	}
	return strings.Join(words, ", ")
}

func splitNumbers(text string) (numbers []int, err error) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || r == '#' || unicode.IsSpace(r) }) {
		number, err := strconv.ParseUint(word, 10, 16)
		if err != nil || number == 0 {
			return nil, fmt.Errorf("“%s” is not the number of a row.", task.OneLine(word, 20))
		}
		numbers = append(numbers, int(number))
	}
	return numbers, nil
}
