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
	// Show leads to a file in the changes of an earlier task or, for "", of this one.
	Show   func(of task.ID, path string)
	Revert func(path string)
	Squash func()
}

// HasFindings reports whether a refusal is one that [WaysOut] can answer.
func HasFindings(refusal *task.Refusal) bool {
	return refusal != nil && len(refusal.Held)+len(refusal.Secrets) > 0
}

// findingRows lists what a refusal has found, each with its ways out.
func findingRows(refusal task.Refusal, ways WaysOut) (rows []fyne.CanvasObject) {
	add := func(mark kit.Mark, sentence string, buttons ...fyne.CanvasObject) {
		rows = append(rows, kit.Column(0, remark(mark, sentence), kit.Pad(kit.Row(4, buttons...), 0, 0, 0, 20)))
	}
	for _, held := range refusal.Held[:min(len(refusal.Held), task.NamedFindings)] {
		accept := kit.NewButton("I have looked at this", kit.Link, func() { ways.Accept(held.ID) })
		show := kit.NewButton("Show the file", kit.Link, func() { ways.Show(held.Task, held.Path) })
		add(kit.MarkHeld, held.Sentence(), accept, show)
	}
	for _, secret := range refusal.Secrets[:min(len(refusal.Secrets), task.NamedFindings)] {
		accept := kit.NewButton("This is no secret", kit.Link, func() { ways.Accept(secret.ID) })
		// If a squash helps, only a commit holds it, and the changes do not.
		if refusal.SquashHelps || !secret.Revertible() {
			add(kit.MarkProblem, secret.Sentence(), accept)
			continue
		}
		revert := kit.NewButton("Revert the file", kit.Link, func() { ways.Revert(secret.Path) })
		show := kit.NewButton("Show the file", kit.Link, func() { ways.Show("", secret.Path) })
		add(kit.MarkProblem, secret.Sentence(), revert, show, accept)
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
		Show: func(of task.ID, path string) {
			popup.Close()
			ways.Show(of, path)
		},
		Revert: func(path string) {
			popup.Close()
			ways.Revert(path)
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
