package turns

import (
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// afterFlag adds to the tasks that a request follows each time that it is given. It is a [pflag.SliceValue],
// which lets it be repeated.
type afterFlag struct{ request *api.NewTask }

func (f afterFlag) Set(text string) error {
	for _, name := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		if f.request.After == "" {
			f.request.After = task.ID(name)
		} else {
			f.request.AfterAlso = append(f.request.AfterAlso, task.ID(name))
		}
	}
	return nil
}

func (afterFlag) String() string { return "" }

func (afterFlag) Type() string { return "tasks" }

func (f afterFlag) Append(text string) error { return f.Set(text) }

func (f afterFlag) Replace(names []string) error {
	f.request.After = ""
	f.request.AfterAlso = nil
	return f.Set(strings.Join(names, ","))
}

func (f afterFlag) GetSlice() (names []string) {
	for _, id := range f.request.Following().Tasks() {
		names = append(names, string(id))
	}
	return names
}
