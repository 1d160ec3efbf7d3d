package fakecli

import "drover/tests/fakecli/wire"

// BashInside is [Turn.Bash] for a command that the fake runs itself, and so in its sandbox.
func (t *Turn) BashInside(command string) (ran wire.Ran) {
	t.cli.world.T.Helper()
	t.reportBash(command, func() wire.Ran {
		ran = t.do(wire.Order{Run: command}).Ran
		return ran
	})
	return ran
}
