package sidebar

import (
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/theme"
)

// item is one line of the sidebar, or only its icon while the sidebar is folded.
type item struct {
	kit.Control
	icon             theme.Icon
	name             string
	count            int
	urgent, dim      bool
	selected, folded bool
	// initial, the start of a name, stands for the icon while folded, to tell projects apart.
	initial string
	menu    []kit.MenuItem
}

func newItem(icon theme.Icon, name string, tapped func()) *item {
	it := &item{icon: icon, name: name}
	it.OnTapped = tapped
	it.Extend(it)
	return it
}

func (it *item) TappedSecondary(*fyne.PointEvent) {
	if len(it.menu) > 0 {
		kit.ShowMenu(it, it.menu...)
	}
}

func (it *item) CreateRenderer() fyne.WidgetRenderer {
	box := kit.NewBox(theme.Clear, theme.Clear, theme.ControlRadius)
	icon := kit.NewIcon(it.icon, theme.Dim)
	name := kit.NewLabel("", kit.Body)
	count := kit.NewWord("", kit.Secondary)
	initial := kit.NewWord("", kit.Strong)
	return kit.Drawing{
		Widget: it, Parts: []fyne.CanvasObject{box, icon, name, initial, count},
		Min: func() fyne.Size { return fyne.NewSize(0, theme.Size(theme.SizeControl)) },
		Draw: func(size fyne.Size) {
			box.Fill = theme.Clear
			box.Border = theme.Clear
			icon.Color = theme.Dim
			name.Style = kit.Body
			count.Style = kit.Secondary
			switch {
			case it.selected:
				box.Fill = theme.Selected
				icon.Color = theme.Accent
			case it.Hovered:
				box.Fill = theme.Hover
			}
			if it.Focused {
				box.Border = theme.Accent
			}
			if it.dim {
				name.Style.Color = theme.Dim
			}
			if it.urgent {
				count.Style = kit.Secondary.Bold().In(theme.Warning)
			}
			name.Text = it.name
			count.Text = strconv.Itoa(it.count)
			initial.Text = it.initial
			initial.Style.Color = icon.Color
			name.Hidden = it.folded
			count.Hidden = it.count == 0 || it.folded && !it.urgent
			icon.Hidden = it.folded && it.initial != ""
			initial.Hidden = !icon.Hidden
			box.Resize(size)

			side := theme.Size(theme.SizeIcon)
			figure := count.MinSize()
			if it.folded {
				kit.Place(icon, 0, 0, size.Width, size.Height)
				kit.Place(initial, (size.Width-initial.MinSize().Width)/2, 0, initial.MinSize().Width, size.Height)
				kit.Place(count, size.Width-figure.Width-2, 0, figure.Width, figure.Height)
				return
			}
			kit.Place(icon, 8, 0, side, size.Height)
			kit.Place(name, side+16, 0, size.Width-side-28-figure.Width, size.Height)
			kit.Place(count, size.Width-8-figure.Width, 0, figure.Width, size.Height)
		},
	}.Renderer()
}
