package workspace

import (
	"context"

	"drover/agents/hosts"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// blockedHosts returns the hosts in the context's log of refusals, as a project would list them.
func blockedHosts(ctx context.Context) (blocks []task.Blocked) {
	for _, host := range hosts.Of(hosts.Refused(ctx)...) {
		blocks = append(blocks, task.Blocked{Need: task.NeedHost, Target: host})
	}
	return blocks
}

// awaitServer names each host as it is refused, because a server goes on running without it.
func (b PreparedWorktree) awaitServer(ctx context.Context, run *shell.Run) task.Execution {
	ended := make(chan task.Execution)
	go func() { ended <- run.Wait() }()
	source := b.blockSource(task.ForRun, run.Now().Command)
	for {
		b.service.NoteBlocks(b.id, source, blockedHosts(ctx))
		select {
		case <-hosts.NewRefusal(ctx):
		case execution := <-ended:
			return execution
		}
	}
}
