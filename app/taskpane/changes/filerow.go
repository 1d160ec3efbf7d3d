package changes

import (
	"fmt"
	"sort"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// fileRow draws a node of the tree.
type fileRow struct {
	widget.BaseWidget
	list *fileList
	node node
	look look
}

// look is all that a row's drawing depends on, so that an unchanged row is left alone.
type look struct {
	label          string
	style          kit.Style
	depth          int
	mark           kit.Mark
	commented      bool
	added, removed string
	fill, border   fyne.ThemeColorName
}

// markOf returns what a reviewer most needs to know of a file, if anything.
func markOf(file task.ReviewFile) kit.Mark {
	switch {
	case len(file.Flags) > 0:
		return flagMark
	case isViewed(file):
		return kit.MarkOK
	case file.Viewed > 0:
		return kit.Mark{Icon: theme.IconWorking, Color: theme.Dim}
	}
	return kit.Mark{}
}

func (r *fileRow) show(n node) {
	l := look{label: n.label, style: kit.Secondary.In(theme.Text), depth: min(n.depth, 4), mark: markOf(n.file), commented: n.file.Comments > 0}
	l.added, l.removed = countsOf(n.file)
	switch closed := r.list.closed[n.file.Path]; {
	case n.kind == overviewNode:
		l.mark = commentMark
		l.commented = false
		l.added = fmt.Sprint(n.file.Comments)
		l.removed = ""
	case n.kind == folderNode && !closed:
		l.style = kit.Heading
		l.mark = kit.Mark{Icon: theme.IconDown, Color: theme.Dim}
		l.added = ""
	case n.kind == folderNode:
		l.style = kit.Heading
		if l.mark != flagMark {
			l.mark = kit.Mark{Icon: theme.IconRight, Color: theme.Dim}
		}
	case isViewed(n.file) || n.file.Fold != "":
		l.style.Color = theme.Dim
	}
	if l.mark == (kit.Mark{}) {
		l.mark = kit.Mark{Icon: theme.IconFile, Color: theme.Dim}
	}
	if r.list.selected(n) {
		l.fill = theme.Selected
		if r.list.Focused {
			l.border = theme.Accent
		}
	}
	r.node = n
	if l != r.look {
		r.look = l
		r.Refresh()
	}
}

func (r *fileRow) Tapped(*fyne.PointEvent) {
	if folder := r.node.file.Path; r.node.kind == folderNode {
		r.list.setClosed(folder, !r.list.closed[folder])
	} else {
		r.list.open(r.node)
	}
	kit.Focus(r.list)
}

func (r *fileRow) CreateRenderer() fyne.WidgetRenderer {
	box := kit.NewBox(theme.Clear, theme.Clear, theme.ControlRadius)
	name := kit.NewLabel("", kit.Body)
	counts := newCounts()
	icon := kit.NewIcon("", theme.Dim)
	comment := kit.NewIcon(commentMark.Icon, commentMark.Color)
	content := kit.Row(4, icon, name, comment, counts.Container)
	return kit.Drawing{
		Widget: r, Parts: []fyne.CanvasObject{box, content}, Min: func() fyne.Size { return fyne.Size{} },
		Draw: func(size fyne.Size) {
			l := r.look
			if l.label == "" {
				return
			}
			left := 12 + 8*float32(l.depth)
			box.Fill = l.fill
			box.Border = l.border
			icon.Name = l.mark.Icon
			icon.Color = l.mark.Color
			comment.Hidden = !l.commented
			counts.say(l.added, l.removed)
			shorten := bothEnds
			if r.node.kind == folderNode {
				shorten = tail
			}
			name.Text = shorten(l.label, l.style, size.Width-left-14-content.MinSize().Width)
			name.Style = l.style
			kit.Place(box, 8, 0, size.Width-16, size.Height)
			kit.Place(content, left, 0, size.Width-left-14, size.Height)
		},
	}.Renderer()
}

// tail shortens a path from its start, since its end says the most.
func tail(text string, style kit.Style, width float32) string {
	const most = 160
	runes := []rune(task.OneLine(text, len(text)))
	if len(runes) <= most && style.Measure(string(runes)).Width <= width {
		return string(runes)
	}
	runes = runes[max(len(runes)-most, 0):]
	start := sort.Search(len(runes), func(i int) bool { return style.Measure("…"+string(runes[i:])).Width <= width })
	return "…" + string(runes[start:])
}

// bothEnds shortens a file's name in the middle, since a file and its test differ only at the end.
func bothEnds(name string, style kit.Style, width float32) string {
	name = task.OneLine(name, 255)
	if style.Measure(name).Width <= width {
		return name
	}
	end := tail(name, style, width/2)
	return strings.TrimSuffix(style.Ellipsise(name, width-style.Measure(strings.TrimPrefix(end, "…")).Width-1), "…") + end
}

// counts is a file's "+8 −1".
type counts struct {
	*fyne.Container
	added, removed *kit.Label
}

func newCounts() counts {
	c := counts{added: kit.NewWord("", kit.Secondary), removed: kit.NewWord("", kit.Secondary.In(theme.Error))}
	c.Container = kit.Row(6, c.added, c.removed)
	return c
}

func (c counts) set(file task.ReviewFile) { c.say(countsOf(file)) }

// say shows two counts, or one plain word.
func (c counts) say(added, removed string) {
	c.added.Text = added
	c.removed.Text = removed
	c.removed.Hidden = removed == ""
	c.added.Style.Color = theme.OK
	if removed == "" {
		c.added.Style.Color = theme.Dim
	}
}

func countsOf(file task.ReviewFile) (added, removed string) {
	if word := uncounted(file); word != "" || file.Added+file.Removed == 0 {
		return word, ""
	}
	return fmt.Sprint("+", file.Added), fmt.Sprint("−", file.Removed)
}

// uncounted names a change that lines do not measure.
func uncounted(file task.ReviewFile) string {
	switch {
	case file.Fold != "":
		return string(file.Fold)
	case file.Binary:
		return either(file.Image, "image", "binary")
	case file.Mode == task.ModeSymlink:
		return "link"
	case file.Mode == task.ModeSubmodule:
		return "submodule"
	case file.Kind == task.FileDeleted, file.Added+file.Removed == 0 && file.Kind != task.FileModified:
		return string(file.Kind)
	case file.Added+file.Removed == 0:
		return "mode"
	}
	return ""
}
