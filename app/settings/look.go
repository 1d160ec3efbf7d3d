package settings

import (
	"strconv"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/task"
)

func restyle(s *session.Session, change func(*theme.Theme)) {
	s.Remember(func(state *session.State) { change(&state.Theme) })
	fyne.CurrentApp().Settings().SetTheme(s.State().Theme)
}

func appearance(s *session.Session) *kit.Picker {
	picker := kit.NewPicker("", func(value string) {
		restyle(s, func(t *theme.Theme) { t.Appearance = theme.Appearance(value) })
	})
	picker.Options = []kit.Option{
		{Value: string(theme.System), Label: "Same as the system"},
		{Value: string(theme.Light), Label: "Light"},
		{Value: string(theme.Dark), Label: "Dark"},
	}
	picker.SetValue(string(s.State().Theme.Appearance))
	return picker
}

func textSize(s *session.Session) *kit.Picker {
	picker := kit.NewPicker("", func(value string) {
		size, _ := strconv.Atoi(value)
		restyle(s, func(t *theme.Theme) { t.TextSize = float32(size) })
	})
	for size := theme.MinTextSize; size <= theme.MaxTextSize; size++ {
		option := kit.Option{Value: strconv.Itoa(size), Label: task.Count(size, "point")}
		if size == theme.UsualTextSize {
			option.Hint = "usual"
		}
		picker.Options = append(picker.Options, option)
	}
	picker.SetValue(strconv.Itoa(int(s.State().Theme.Size(theme.SizeText))))
	return picker
}
