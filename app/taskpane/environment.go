package taskpane

import (
	"context"
	"errors"

	"drover/convoy/api"
	"drover/convoy/task"
)

// withoutVariablesStep is the way on for a task that lacks variables of the shell which started it.
func (p *Pane) withoutVariablesStep(id task.ID) step {
	use := func(c *api.Client, ctx context.Context, id task.ID) (api.Task, error) {
		return c.UseEnvironment(ctx, id, api.FromWhatIsLeft)
	}
	return step{label: "Go on without them", do: func() { p.request(id, use, "Saving…", "Not changed") }}
}

// offerToGoOnWithoutVariables shows that step if it is what a refused request needs.
func (p *Pane) offerToGoOnWithoutVariables(id task.ID, err error) {
	if refusal, ok := errors.AsType[*task.Refusal](err); ok && refusal.Code == task.CodeEnvironment {
		m := problem("Variables are missing", err)
		m.offer = p.withoutVariablesStep(id)
		p.tell(id, m)
	}
}
