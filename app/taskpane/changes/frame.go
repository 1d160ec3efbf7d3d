package changes

import (
	"cmp"
	"fmt"
	"path"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/words"
	"drover/app/theme"
	"drover/convoy/task"
)

const (
	splitName   = "files"
	sinceReview = "Since my last review"
)

// frame is the controls around the diff. When compact, the side column gives
// way to two drop-downs in the bar.
type frame struct {
	split           *kit.Split
	side, bar, main *fyne.Container
	// parts switches between the projects of a linked task, in partBar.
	parts, partBar *fyne.Container
	scopes         [2]*kit.Picker // In the side column, and in the bar.
	progress       *kit.Label
	finish, rewind *kit.Button
	foot           *fyne.Container

	chooser              *kit.Button
	title                *pathLabel
	counts               counts
	layout, viewed, more *kit.Button

	flags, leftOut, standing, whitespace *strip
	gallery                              gallery

	compact     bool
	lastFlag    placedFlag
	checkpoints session.Latest
}

func (t *Tab) build() {
	f := &t.frame
	for i := range f.scopes {
		f.scopes[i] = kit.NewPicker("", func(value string) {
			if attempt, err := strconv.Atoi(value); err == nil {
				t.SetScope(attempt)
			} else {
				t.showScope(task.Scope(value), 0)
			}
		})
		f.scopes[i].Width = 260
	}
	f.progress = kit.NewLabel("", kit.Secondary)
	f.finish = kit.NewButton("Finish review", kit.Link, t.finishReview)
	f.rewind = kit.NewButton("Rewind…", kit.Link, t.chooseCheckpoint)
	f.finish.Tip = "Start “" + sinceReview + "” from here"
	f.rewind.Tip = "Return the worktree to a checkpoint"
	f.foot = kit.Column(2, kit.Pad(f.progress, 0, 0, 0, 4), kit.Row(4, f.finish, f.rewind))
	f.side = kit.Column(0, kit.Pad(f.scopes[0], 8, 8, 4, 8), kit.Grow(t.files), kit.Pad(f.foot, 8, 4, 8, 12))

	t.buildBar()
	f.flags = newStrip(flagMark, kit.NewButton("List", kit.Link, t.listFlags), kit.NewButton("Next flag", kit.Link, t.nextFlag))
	f.flags.text.Style = kit.Secondary.Bold().In(theme.Warning)
	f.leftOut = newStrip(kit.MarkNote, kit.NewButton("List", kit.Link, t.listLeftOut))
	f.leftOut.text.MaxLines = 1
	f.standing = newStrip(kit.MarkCaution,
		kit.NewButton("Undo", kit.Link, func() { t.undo(t.task.ID) }), kit.NewButton("Rewind…", kit.Link, t.chooseCheckpoint))
	f.whitespace = newStrip(kit.MarkInfo, kit.NewButton("Show them", kit.Link, t.toggleWhitespace))
	top := kit.Stack(kit.NewBox(theme.Panel, theme.Clear, 0), kit.Pad(f.bar, 4, 8, 4, 16))
	f.main = kit.Column(0, f.standing.Container, f.flags.Container, f.leftOut.Container, top, kit.NewLine(), f.whitespace.Container, kit.Grow(t.Notice.Container))
	f.split = kit.NewSplit(f.side, f.main, cmp.Or(t.session.State().Splits[splitName], 208), 170, 480)
	f.split.OnDragged = func(width float32) {
		t.session.Remember(func(state *session.State) { state.Splits[splitName] = width })
	}
	f.parts = kit.Flow(4)
	f.partBar = kit.Column(0, kit.Pad(f.parts, 6, 8, 6, 8), kit.NewLine())
	t.Container = kit.Column(0, f.partBar, kit.Grow(f.split))
	t.SetCompact(false)
}

func (t *Tab) buildBar() {
	f := &t.frame
	f.chooser = kit.NewButton("", kit.Outlined, t.chooseFile)
	f.layout = kit.NewButton("", kit.Quiet, func() {
		var items []kit.MenuItem
		for _, c := range t.commands() {
			if c.key == 's' || c.key == 'w' {
				items = append(items, kit.MenuItem{Label: c.name, Action: c.run})
			}
		}
		kit.ShowMenu(f.layout, items...)
	})
	f.chooser.Trailing = theme.IconDown
	f.layout.Trailing = theme.IconDown
	f.viewed = kit.NewButton("Viewed", kit.Quiet, t.toggleFileViewed)
	f.viewed.Tip = "v marks a hunk and goes on; Shift+V a file"
	f.more = kit.NewIconButton(theme.IconMore, "Commands and keys (?)", kit.Quiet, t.showCommands)
	f.title = newPathLabel()
	f.counts = newCounts()
	f.bar = kit.Row(8, f.scopes[1], f.chooser, kit.Grow(f.title), f.counts.Container, kit.Row(0, f.layout, f.viewed, f.more))
}

// SetCompact turns the file list into a drop-down, for a narrow window.
func (t *Tab) SetCompact(compact bool) {
	f := &t.frame
	f.compact = compact
	f.standing.text.MaxLines = 2
	if compact {
		f.standing.text.MaxLines = 1
	}
	kit.SetVisible(f.side, !compact)
	kit.SetVisible(f.scopes[1], compact)
	kit.SetVisible(f.chooser, compact)
	t.render()
	f.split.Refresh()
}

func (t *Tab) chooseScope() {
	if t.frame.compact {
		t.frame.scopes[1].Open()
	} else {
		t.frame.scopes[0].Open()
	}
}

func (t *Tab) offerScopes() {
	since := kit.Option{Value: string(task.ScopeSinceReview), Label: sinceReview, Hint: "none yet"}
	if at := t.review.LastReview; !at.IsZero() {
		since.Hint = words.Moment(at, t.session.Now())
	}
	options := []kit.Option{{Value: string(task.ScopeAll), Label: "All changes"}, since}
	for _, a := range t.task.History {
		if len(a.Checkpoints) > 0 {
			options = append(options, kit.Option{Value: strconv.Itoa(a.Number), Label: fmt.Sprint("Attempt ", a.Number)})
		}
	}
	for _, picker := range t.frame.scopes {
		picker.SetOptions(options)
		picker.SetValue(either(t.query.Scope == task.ScopeAttempt, strconv.Itoa(t.query.Attempt), string(t.query.Scope)))
	}
}

// render brings everything around the diff up to date.
func (t *Tab) render() {
	f := &t.frame
	t.offerScopes()
	t.renderParts()
	t.files.set(t.review.Files, t.remarks())
	viewed := 0
	for _, file := range t.review.Files {
		if isViewed(file) {
			viewed++
		}
	}
	f.progress.Text = fmt.Sprintf("%d of %s viewed", viewed, task.Count(len(t.review.Files), "file"))
	f.progress.Hidden = len(t.review.Files) == 0
	f.finish.Hidden = f.progress.Hidden || !t.canFinish()
	f.rewind.Hidden = !t.canRollBack()
	f.foot.Refresh()
	t.renderBar(viewed)

	f.flags.say(flagSummary(t.flags()))
	f.leftOut.say(leftOutSummary(t.review.LeftOut))
	f.standing.first.Hidden = t.review.Undo == ""
	f.standing.say(t.standing())
	f.whitespace.say(either(t.query.IgnoreWhitespace, "Changes in white space are hidden.", ""))
	// A container's Refresh would lay out all of the diff's text again.
	for _, c := range []*fyne.Container{t.Container, f.side, f.main} {
		c.Layout.Layout(c.Objects, c.Size())
	}
}

func (t *Tab) renderBar(viewed int) {
	f := &t.frame
	var file task.ReviewFile
	if i := t.index(t.path); i >= 0 {
		file = t.review.Files[i]
	}
	name := either(t.overview, overviewName, file.Path)
	f.chooser.Text = tail(either(name == "", "Files", path.Base(name)), kit.Secondary, 150)
	f.chooser.Tip = task.OneLine(name, 120)
	f.title.text = name
	f.title.style = kit.Secondary.Bold().In(theme.Text)
	if f.compact {
		// The drop-down has the name.
		f.title.text = either(name == "", "", fmt.Sprintf("%d/%d viewed", viewed, len(t.review.Files)))
		f.title.style = kit.Secondary
	}
	f.counts.set(file)
	f.layout.Text = either(t.session.State().SideBySide, "Side by side", "Unified")
	f.viewed.Icon = theme.IconBox
	if isViewed(file) {
		f.viewed.Icon = theme.IconBoxTicked
	}
	none := file.Path == ""
	f.counts.Hidden = none
	f.layout.Hidden = none || f.compact
	f.viewed.Hidden = none
	f.bar.Refresh()
}

// strip is a sentence across the top of the diff, with its buttons.
type strip struct {
	*fyne.Container
	text  *kit.Paragraph
	first *kit.Button
}

func newStrip(mark kit.Mark, buttons ...*kit.Button) *strip {
	s := &strip{text: kit.NewParagraph("", kit.Secondary.In(theme.Text)), first: buttons[0]}
	s.text.MaxLines = 2
	row := kit.Row(8, kit.NewIcon(mark.Icon, mark.Color), s.text)
	for _, button := range buttons {
		row.Add(button)
	}
	s.Container = kit.Column(0, kit.Pad(row, 6, 12, 6, 14), kit.NewLine())
	return s
}

// say hides the strip when there is no text.
func (s *strip) say(text string) {
	s.text.Text = text
	kit.SetVisible(s.Container, text != "")
	if text != "" {
		s.Refresh()
	}
}

// pathLabel is a path that gives up its start when it does not fit.
type pathLabel struct {
	widget.BaseWidget
	text  string
	style kit.Style
}

func newPathLabel() *pathLabel {
	l := &pathLabel{style: kit.Secondary}
	l.ExtendBaseWidget(l)
	return l
}

func (l *pathLabel) CreateRenderer() fyne.WidgetRenderer {
	label := kit.NewLabel("", l.style)
	return kit.Drawing{
		Widget: l, Parts: []fyne.CanvasObject{label}, Min: label.MinSize,
		Draw: func(size fyne.Size) {
			label.Style = l.style
			label.SetText(tail(l.text, l.style, size.Width))
			label.Resize(size)
		},
	}.Renderer()
}
