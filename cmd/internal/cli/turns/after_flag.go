package turns

import (
	"strings"

	"drover/convoy/api"
	"drover/convoy/task"
)

// afterFlag adds to the tasks that a request follows each time that it is given.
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
