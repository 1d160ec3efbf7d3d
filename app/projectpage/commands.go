package projectpage

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/kit"
	"drover/app/textview"
	"drover/app/theme"
	"drover/convoy/task"
)

// commandList shows commands whole, however long: an approval must never cover
// text that is out of sight.
type commandList struct {
	widget.BaseWidget
	view *textview.View
}

func newCommandList() *commandList {
	l := &commandList{view: textview.New()}
	l.view.Inset = fyne.NewSize(0, 0)
	l.view.OnKey = func(key *fyne.KeyEvent) { kit.PassKey(l, key) }
	l.ExtendBaseWidget(l)
	return l
}

func (l *commandList) show(commands []task.Command) {
	var rows []textview.Row
	for _, command := range commands {
		rows = append(rows, textview.Row{Above: 4, Spans: []textview.Span{{Text: command.Purpose.Label(), Style: textview.Style{Color: theme.Dim, Size: textview.Small}}}})
		rows = append(rows, textview.Row{Wrap: true, Indent: 12, Rails: []float32{0}}.Lines(command.Text, textview.Style{Mono: true})...)
	}
	l.view.SetRows(rows)
}

func (l *commandList) CreateRenderer() fyne.WidgetRenderer {
	const unlimited = 1e6
	return kit.Drawing{
		Widget: l, Parts: []fyne.CanvasObject{l.view},
		Min:  func() fyne.Size { return fyne.NewSize(0, l.view.HeightFor(max(l.Size().Width, 200), unlimited)) },
		Draw: func(size fyne.Size) { l.view.Resize(size) },
	}.Renderer()
}
