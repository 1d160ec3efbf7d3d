package landing

import (
	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/task"
)

// WaysOut are the user's answers to a refusal over secrets or weakened checks.
type WaysOut struct {
	// Accept is given the ids of what the user lets through.
	Accept func(id string)
	// Show leads to a file of the task's changes, where it can be read or reverted.
	Show   func(path string)
	Squash func()
}

// HasFindings reports whether a refusal is one that [WaysOut] can answer.
func HasFindings(refusal *task.Refusal) bool {
	return refusal != nil && len(refusal.Held)+len(refusal.Secrets) > 0
}

// findingRows lists what a refusal has found, each with its ways out.
func findingRows(refusal task.Refusal, ways WaysOut) (rows []fyne.CanvasObject) {
	add := func(mark kit.Mark, sentence, path, accept, id string) {
		buttons := kit.Row(4, kit.NewButton(accept, kit.Link, func() { ways.Accept(id) }))
		if path != "" {
			buttons.Add(kit.NewButton("Show the file", kit.Link, func() { ways.Show(path) }))
		}
		rows = append(rows, kit.Column(0, remark(mark, sentence), kit.Pad(buttons, 0, 0, 0, 20)))
	}
	for _, held := range refusal.Held[:min(len(refusal.Held), task.NamedFindings)] {
		add(kit.MarkHeld, held.Sentence(), held.Path, "I have looked at this", held.ID)
	}
	for _, secret := range refusal.Secrets[:min(len(refusal.Secrets), task.NamedFindings)] {
		path := secret.Path
		if refusal.SquashHelps {
			path = "" // Only a commit holds it, and the changes do not.
		}
		add(kit.MarkProblem, secret.Sentence(), path, "This is no secret", secret.ID)
	}
	if more := len(refusal.Held) + len(refusal.Secrets) - len(rows); more > 0 {
		rows = append(rows, remark(kit.MarkInfo, task.Count(more, "more finding")+" will be shown after these."))
	}
	if refusal.SquashHelps {
		rows = append(rows, kit.Row(8, remark(kit.MarkInfo, "The files no longer hold it, so one commit of them would not."), kit.NewButton("Squash instead", kit.Plain, ways.Squash)))
	}
	return rows
}

// ShowFindings says why a push was refused, and offers the ways out. Each closes it.
func ShowFindings(c fyne.Canvas, refusal task.Refusal, ways WaysOut) {
	var popup *kit.Popup
	closing := WaysOut{
		Accept: func(id string) {
			popup.Close()
			ways.Accept(id)
		},
		Show: func(path string) {
			popup.Close()
			ways.Show(path)
		},
		Squash: func() {
			popup.Close()
			ways.Squash()
		},
	}
	title := "A likely secret would be pushed"
	if refusal.Code == task.CodeHeld {
		title = "This work may weaken its checks"
	}
	popup = kit.ShowDialog(c, title, kit.Column(6, findingRows(refusal, closing)...))
}
