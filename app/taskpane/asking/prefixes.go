package asking

import (
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/task"
)

// prefix is the start of the commands that a lasting permission would cover, as suggested or as the user changed it.
type prefix struct{ draftKey, text string }

// editMark begins the draft of a prefix, since an empty draft is no draft.
const editMark = "="

func prefixDrafts(id task.ID) string { return "prefix/" + string(id) + "/" }

// prefixesOf returns one for each field that a request has.
func (c *Card) prefixesOf(id task.ID, r task.Petition) (prefixes []prefix) {
	suggested := r.Prefixes
	if r.TakesPrefix && len(suggested) == 0 {
		suggested = []string{""}
	}
	for i, text := range suggested {
		key := prefixDrafts(id) + strconv.Itoa(r.Number) + "/" + strconv.Itoa(i)
		if typed, edited := strings.CutPrefix(c.session.Draft(key), editMark); edited {
			text = typed
		}
		prefixes = append(prefixes, prefix{key, text})
	}
	return prefixes
}

// showPrefixes makes the fields of an ask that has just come on the card.
func (c *Card) showPrefixes(prefixes []prefix) {
	c.Prefixes = nil
	var fields []fyne.CanvasObject
	for _, p := range prefixes {
		field := kit.NewField("empty: only this exact command")
		field.TextStyle.Monospace = true
		field.SetText(p.text)
		field.OnChanged = func(text string) { c.session.SetDraft(p.draftKey, editMark+text) }
		c.Prefixes = append(c.Prefixes, field)
		fields = append(fields, kit.Grow(field))
	}
	label := kit.NewLabel("For the task or project, allow commands that start with", kit.Secondary)
	c.prefixRow.Objects = []fyne.CanvasObject{label, kit.Row(8, fields...)}
}

// forgetPrefixes drops what was typed for the requests that have gone.
func (c *Card) forgetPrefixes() {
	id := c.task.ID
	var kept, gone []string
	for _, r := range c.task.Requests {
		for _, p := range c.prefixesOf(id, r) {
			kept = append(kept, p.draftKey)
		}
	}
	for key := range c.session.State().Drafts {
		if strings.HasPrefix(key, prefixDrafts(id)) && !slices.Contains(kept, key) {
			gone = append(gone, key)
		}
	}
	for _, key := range gone {
		c.session.SetDraft(key, "")
	}
}
