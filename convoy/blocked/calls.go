package blocked

import (
	"slices"
	"strings"

	"drover/convoy/task"
)

// Limits on what is kept of a turn.
const (
	mostFailures = 20
	keptOutput   = 4 << 10
)

// FailedCalls collects the tool calls of a turn that failed, and were not repeated with success. The zero value is ready.
type FailedCalls struct{ calls []task.Tool }

// Add takes a turn's events, in order.
func (f *FailedCalls) Add(events []task.Event) {
	for _, event := range events {
		if event.Kind != task.EventTool || event.Tool == nil || event.Tool.Status != task.ToolDone && event.Tool.Status != task.ToolFailed {
			continue
		}
		call := *event.Tool
		f.calls = slices.DeleteFunc(f.calls, func(earlier task.Tool) bool { return earlier.Name == call.Name && earlier.Target == call.Target })
		if call.Status == task.ToolFailed {
			call.Output = strings.Clone(call.Output[max(0, len(call.Output)-keptOutput):])
			f.calls = append(f.calls[max(0, len(f.calls)+1-mostFailures):], call)
		}
	}
}

// Output returns what the calls said. A tool that reads or edits may leave the path out of that, so it is added.
func (f *FailedCalls) Output() string {
	var output strings.Builder
	for _, call := range f.calls {
		if call.Operation == task.OpRead || call.Operation == task.OpEdit {
			output.WriteString(call.Target + ": ")
		}
		output.WriteString(call.Output + "\n")
	}
	return output.String()
}
