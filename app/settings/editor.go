package settings

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
)

// editorChoice is the setting, and what it comes to.
type editorChoice struct {
	setting string
	api.Editor
}

// editor is the row that chooses the user's editor.
type editor struct {
	*fyne.Container
	// load looks for the editor anew.
	load func()
}

func newEditor(s *session.Session, h host.Host, refresh func()) *editor {
	e := &editor{}
	picker := kit.NewPicker("Detect", nil)
	remark := kit.NewParagraph("", kit.Secondary)
	problem := kit.Problem()
	picker.Search = "Type a program, such as code -n"
	picker.Typed = true
	picker.Width = 320
	picker.Options = []kit.Option{{Label: "Detect"}}
	for _, usual := range [][2]string{{"code", "VS Code"}, {"cursor", "Cursor"}, {"zed", "Zed"}, {"subl", "Sublime Text"}, {"idea", "IntelliJ IDEA"}, {"nvim", "Neovim"}, {"emacs", "Emacs"}} {
		picker.Options = append(picker.Options, kit.Option{Value: usual[0], Label: usual[1], Hint: usual[0]})
	}
	var loading session.Latest
	e.load = func() {
		session.Call(s, &loading, func(ctx context.Context, c *api.Client) (choice editorChoice, err error) {
			settings, err := c.Settings(ctx)
			if err == nil && settings.Editor != nil {
				choice.setting = *settings.Editor
				choice.Editor, err = c.Editor(ctx)
			}
			return choice, err
		}, func(choice editorChoice, err error) {
			picker.SetValue(choice.setting)
			switch {
			case err != nil:
				remark.SetText(err.Error())
			case choice.Name == "" && choice.setting == "":
				remark.SetText("None was found. Choose yours, or type its path.")
			case choice.Name == "":
				remark.SetText("It is no longer there. Choose another.")
			default:
				remark.SetText(choice.Name + ", at " + h.Short(choice.Path))
			}
			refresh()
		})
	}
	picker.OnPicked = func(program string) {
		session.Do(s, nil, func(ctx context.Context, c *api.Client) error { return c.SetEditor(ctx, program) }, func(err error) {
			problem.Report(err)
			e.load()
		})
	}
	e.Container = kit.Column(10, kit.Setting("Editor", kit.Width(180, picker), remark), problem)
	return e
}
