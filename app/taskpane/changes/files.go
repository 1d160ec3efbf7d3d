package changes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// byFolder sorts files so that those of one folder stand together, before its sub-folders.
func byFolder(files []task.ReviewFile) {
	slices.SortFunc(files, func(a, b task.ReviewFile) int {
		folderA, nameA := path.Split(a.Path)
		folderB, nameB := path.Split(b.Path)
		return cmp.Or(cmp.Compare(folderA, folderB), cmp.Compare(nameA, nameB))
	})
}

// fileList is the tree of changed files. It is one stop for Tab, and the arrows move in it.
type fileList struct {
	kit.Control
	tab *Tab

	nodes []node
	// closed holds the folders whose contents are hidden.
	closed map[string]bool
	list   *kit.List[*fileRow]
}

// node is a line of the tree. A folder's file sums up those in it.
type node struct {
	kind  nodeKind
	file  task.ReviewFile
	label string
	depth int
}

type nodeKind uint8

const (
	fileNode nodeKind = iota
	folderNode
	overviewNode
)

func newFileList(t *Tab) *fileList {
	l := &fileList{tab: t, closed: map[string]bool{}, list: kit.NewList[*fileRow]()}
	l.Extend(l)
	l.list.Length = func() int { return len(l.nodes) }
	l.list.Height = func(int) float32 { return theme.Scale(28) }
	l.list.Create = func() *fileRow {
		row := &fileRow{list: l}
		row.ExtendBaseWidget(row)
		return row
	}
	l.list.Update = func(i int, row *fileRow) { row.show(l.nodes[i]) }
	return l
}

// set shows files that are sorted [byFolder]. A folder with no changed file of
// its own is joined to the names of those in it.
func (l *fileList) set(files []task.ReviewFile, comments int) {
	l.nodes = l.nodes[:0]
	if comments > 0 || l.tab.overview {
		l.nodes = append(l.nodes, node{kind: overviewNode, label: overviewName, file: task.ReviewFile{Comments: comments}})
	}
	var open []int // The nodes of the folders around the file.
	innermost := func() string {
		if len(open) == 0 {
			return ""
		}
		return l.nodes[open[len(open)-1]].file.Path
	}
	for _, file := range files {
		folder, name := path.Split(file.Path)
		for !strings.HasPrefix(folder, innermost()) {
			open = open[:len(open)-1]
		}
		if around := innermost(); folder != around && !l.closed[around] {
			l.nodes = append(l.nodes, node{kind: folderNode, label: folder[len(around):], depth: len(open)})
			open = append(open, len(l.nodes)-1)
			l.nodes[len(l.nodes)-1].file.Path = folder
		}
		if !l.closed[innermost()] {
			l.nodes = append(l.nodes, node{file: file, label: name, depth: len(open)})
			continue
		}
		sum := &l.nodes[open[len(open)-1]].file
		sum.Added = sum.Added + file.Added
		sum.Removed = sum.Removed + file.Removed
		sum.Comments = sum.Comments + file.Comments
		sum.Hunks = sum.Hunks + file.Hunks
		sum.Viewed = sum.Viewed + file.Viewed
		sum.Flags = append(sum.Flags, file.Flags...)
	}
	l.list.Reload()
}

// selected reports whether a node is what is on screen, or a closed folder around it.
func (l *fileList) selected(n node) bool {
	switch n.kind {
	case overviewNode:
		return l.tab.overview
	case folderNode:
		return l.closed[n.file.Path] && strings.HasPrefix(l.tab.path, n.file.Path)
	}
	return n.file.Path == l.tab.path
}

func (l *fileList) reveal() {
	at := slices.IndexFunc(l.nodes, l.selected)
	l.list.Reveal(at - 1)
	l.list.Reveal(at)
}

func (l *fileList) setClosed(folder string, closed bool) {
	if folder != "" {
		l.closed[folder] = closed
		l.tab.render()
	}
}

// step shows the neighbouring file, or the first one in a closed folder.
func (l *fileList) step(by int) {
	for i := slices.IndexFunc(l.nodes, l.selected) + by; i >= 0 && i < len(l.nodes); i += by {
		if n := l.nodes[i]; n.kind != folderNode || l.closed[n.file.Path] {
			l.open(n)
			return
		}
	}
}

func (l *fileList) open(n node) {
	switch t := l.tab; n.kind {
	case overviewNode:
		t.showOverview()
	case folderNode:
		t.pick(slices.IndexFunc(t.review.Files, func(f task.ReviewFile) bool { return strings.HasPrefix(f.Path, n.file.Path) }))
	default:
		t.pick(t.index(n.file.Path))
	}
}

// TypedKey implements fyne.Focusable.
func (l *fileList) TypedKey(key *fyne.KeyEvent) {
	switch key.Name {
	case fyne.KeyUp:
		l.step(-1)
	case fyne.KeyDown:
		l.step(1)
	case fyne.KeyHome:
		l.tab.pick(0)
	case fyne.KeyEnd:
		l.tab.pick(len(l.tab.review.Files) - 1)
	case fyne.KeyLeft, fyne.KeyRight:
		if at := slices.IndexFunc(l.nodes, l.selected); at >= 0 {
			folder, _ := path.Split(l.nodes[at].file.Path)
			l.setClosed(folder, key.Name == fyne.KeyLeft)
		}
	case fyne.KeySpace:
		l.tab.toggleFileViewed()
	case fyne.KeyReturn, fyne.KeyEnter:
		kit.Focus(l.tab.View)
	default:
		kit.PassKey(l, key)
	}
}

// CreateRenderer implements fyne.Widget.
func (l *fileList) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(l.list) }
