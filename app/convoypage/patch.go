package convoypage

import (
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/textview"
	"drover/app/theme"
)

// maxPatch is the largest patch that is shown here. A task's own Changes tab pages through any.
const maxPatch = 2 << 20

// bounded collects a patch of at most maxPatch bytes.
type bounded struct{ text strings.Builder }

func (b *bounded) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > maxPatch {
		return 0, errors.New("This patch is too large to show here. Open the task, and review it in the Changes tab.")
	}
	return b.text.Write(data)
}

// patchRows colours a patch, and leaves out what only `git apply` needs.
func patchRows(patch string) (rows []textview.Row) {
	inHunk := false
	for text := range strings.Lines(patch) {
		text = strings.TrimSuffix(text, "\n")
		row := textview.Row{Wrap: true, Hangs: true}
		style := textview.Style{Mono: true}
		switch {
		case strings.HasPrefix(text, "diff --git "):
			text = strings.TrimPrefix(text, "diff --git ")
			if half := len(text) / 2; strings.HasPrefix(text, "a/") && " b/"+text[2:half] == text[half:] {
				text = text[2:half]
			}
			inHunk = false
			row.Background = theme.Raised
			row.Pad = 4
			row.Indent = 8
			style.Bold = true
		case strings.HasPrefix(text, "@@"), inHunk && strings.HasPrefix(text, `\`):
			inHunk = true
			style.Color = theme.Dim
		case inHunk && text != "":
			row.Gutter = []textview.Span{{Text: text[:1] + " ", Style: style}}
			row.Background = map[byte]fyne.ThemeColorName{'+': theme.AddedLine, '-': theme.RemovedLine}[text[0]]
			text = text[1:]
		case text == "GIT binary patch":
			text = "A binary file changed."
			style.Color = theme.Dim
		case strings.Contains(text, " mode ") && !strings.HasPrefix(text, "+++") && !strings.HasPrefix(text, "---"), strings.HasPrefix(text, "rename "):
			style.Color = theme.Dim
		default:
			continue
		}
		row.Spans = []textview.Span{{Text: text, Style: style}}
		rows = append(rows, row.Chunks()...)
	}
	return rows
}
